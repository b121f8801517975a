import * as z from 'zod';
import { FrameRect, type Size } from './geometry.ts';

export const SnapZone = z.enum([
  'full',
  'left',
  'right',
  'top-left',
  'top-right',
  'bottom-left',
  'bottom-right',
]);
export type SnapZone = z.infer<typeof SnapZone>;

export const SceneWindow = z.strictObject({
  appId: z.string(),
  /** The floating frame, used when the window is not snapped to a zone. */
  frame: FrameRect,
  zone: SnapZone.optional(),
  minimised: z.boolean(),
  /** The window was entirely inside the area, and is clamped to stay inside when the area shrinks. */
  staysInside: z.literal(true).optional(),
});
export type SceneWindow = Readonly<z.infer<typeof SceneWindow>>;

/** Plain data, so that any renderer can draw it. */
export interface Scene {
  readonly area: Size;
  /** Bottom to top. */
  readonly windows: readonly SceneWindow[];
  /** Overview mode: every window is displayed as a thumbnail in a grid. */
  readonly overview: boolean;
  /** Where the window that is being dragged would snap to. */
  readonly guide?: SnapZone | undefined;
}

export type WindowAction =
  /** Opens the window at `frame`, or raises it if it is open. */
  | { readonly type: 'open'; readonly appId: string; readonly frame: FrameRect }
  | {
      readonly type: 'place';
      readonly appId: string;
      readonly frame: FrameRect;
      readonly guide?: SnapZone | undefined;
    }
  /** Without `zone`, the window returns to its floating frame. `frame`, if given, replaces that frame. */
  | {
      readonly type: 'snap';
      readonly appId: string;
      readonly zone: SnapZone | undefined;
      readonly frame?: FrameRect;
    }
  | { readonly type: 'focus' | 'close' | 'minimise' | 'toggle-maximise'; readonly appId: string };

export type SceneAction =
  | WindowAction
  | { readonly type: 'area'; readonly area: Size }
  | { readonly type: 'overview'; readonly on: boolean }
  | { readonly type: 'tile' }
  | { readonly type: 'restore'; readonly windows: readonly SceneWindow[] };

export const EMPTY_SCENE: Scene = { area: { width: 0, height: 0 }, windows: [], overview: false };

export function getFocusedWindow({ windows }: Scene): SceneWindow | undefined {
  return windows.findLast(({ minimised }) => !minimised);
}

import * as z from 'zod';
import { defineSyscall } from '../../microkernel/index.ts';
import { FrameRect } from './geometry.ts';
import { MAX_LAYER_SIDE } from './limits.ts';
import { SnapZone } from './scene.ts';

export const toWindowTarget = (appId: string): string => `window:${appId}`;

const AppIdInput = z.strictObject({ appId: z.string().min(1).max(100) });
const getTargets = ({ appId }: { appId: string }): string[] => [toWindowTarget(appId)];
const windowSyscallDefaults = {
  domains: ['application'],
  dataClasses: ['operator'],
  effect: 'screen',
  risk: 'low',
} as const;

const WindowState = AppIdInput.extend({
  title: z.string(),
  state: z.enum(['closed', 'minimised', 'open', 'focused']),
  frame: FrameRect.optional(),
});
export type WindowState = z.infer<typeof WindowState>;

export const listWindows = defineSyscall({
  name: 'window.list',
  summary: 'List the apps, top window first, and the size of the desktop.',
  input: z.strictObject({}),
  output: z.strictObject({ width: z.number(), height: z.number(), apps: z.array(WindowState) }),
  ...windowSyscallDefaults,
  effect: 'read',
});

export const openWindow = defineSyscall({
  name: 'window.open',
  summary: 'Open an app, or bring it to the front. Only an open app can be inspected and patched.',
  input: AppIdInput,
  output: WindowState,
  ...windowSyscallDefaults,
  targets: getTargets,
});

export const arrangeWindow = defineSyscall({
  name: 'window.arrange',
  summary:
    'Move an open window "to" a part of the desktop, minimise or restore it, or give it a "frame" in pixels.',
  input: AppIdInput.extend({
    to: z.enum([...SnapZone.options, 'minimised', 'restored']).optional(),
    frame: FrameRect.optional(),
  }),
  output: WindowState,
  ...windowSyscallDefaults,
  targets: getTargets,
});

export const closeWindow = defineSyscall({
  name: 'window.close',
  summary: 'Close an app’s window.',
  input: AppIdInput,
  output: WindowState,
  ...windowSyscallDefaults,
  risk: 'medium',
  targets: getTargets,
});

/** Pixels that the compositor draws into the caller's window. */
export interface Layer {
  /** Draw on it with a 2D context, and lay it out like any element. It still receives pointer events. */
  readonly canvas: HTMLCanvasElement;
  /** Marks `area` as dirty. The default is the whole canvas. */
  changed(area?: FrameRect): void;
  release(): void;
}

const LayerSideLength = z.int().min(1).max(MAX_LAYER_SIDE);

export const createLayer = defineSyscall({
  name: 'window.layer',
  summary: 'Get a GPU layer for the caller’s own window, within its memory budget.',
  input: AppIdInput.extend({ width: LayerSideLength, height: LayerSideLength }),
  output: z.strictObject({ layer: z.custom<Layer>() }),
  ...windowSyscallDefaults,
  domains: ['device'],
  effect: 'draft',
  targets: getTargets,
});

import type { ComponentType } from 'preact';
import { defineManifest, defineToken } from '../../microkernel/index.ts';
import type { FrameRect, Size } from './geometry.ts';
import type { Scene, SceneAction } from './scene.ts';
import {
  arrangeWindow,
  closeWindow,
  createLayer,
  listWindows,
  openWindow,
  toWindowTarget,
} from './syscalls.ts';

export { MAX_LAYER_BYTES_PER_APP, MAX_LAYER_SIDE } from './limits.ts';
export { getFocusedWindow, SceneWindow, type SnapZone } from './scene.ts';
export * from './syscalls.ts';
export type { FrameRect, Scene, SceneAction, Size };

export interface WindowOptions {
  readonly icon: ComponentType<{ size?: number }>;
  readonly size: Size;
  /** The window supervises agents, so it is never a surface. */
  readonly locked?: boolean;
  /** Mounts the app into `content` when the window opens. Resolves to the unmount function. */
  readonly mount: (content: HTMLElement) => Promise<() => void>;
}

export interface WindowApp extends WindowOptions {
  readonly appId: string;
  readonly title: string;
  /** Installed by the operator. The app is listed last, and appears in the taskbar only while it is open. */
  readonly installed?: boolean;
}

/** Gives the consumer a window, under the id and title in its manifest. */
export const AppWindow = defineToken<{
  declare(options: WindowOptions): void;
  /** Subscribes to messages from other apps, starting with those queued while the window was opening. */
  onMessage(listener: (message: unknown) => void): () => void;
}>('compositor.app-window');

/** What the shell adds to each window. */
export interface WindowChrome {
  readonly Accessory: ComponentType<{ app: WindowApp }>;
  /** Runs after the app has mounted and before its content is displayed. Resolves to a cleanup function. */
  readonly onMount: (app: WindowApp, content: HTMLElement) => Promise<() => void>;
}

/**
 * Two elements that cover the same area. Elements that the shell stacks between them appear on the desktop.
 */
export interface ScreenElements {
  readonly wallpaper: HTMLElement;
  readonly layer: HTMLElement;
}

export interface RendererStatus {
  readonly kind: 'gpu' | 'dom';
  /** A sentence for the operator that explains why this renderer is in use. */
  readonly reason: string;
  readonly adapter?: string | undefined;
  /** The DOM renderer is a temporary fallback while a lost GPU device is replaced. */
  readonly recovering?: boolean;
}

export interface WindowManager {
  readonly getRendererStatus: () => RendererStatus;
  readonly listApps: () => readonly WindowApp[];
  /** Whether the app is enabled. An integrator can omit any app. */
  readonly has: (appId: string) => boolean;
  /** Registers an app's window. Returns a function that unregisters it. */
  readonly declare: (app: WindowApp) => () => void;
  readonly getScene: () => Scene;
  /** Opens or raises an app's window. Without `frame`, a new window opens near the centre. */
  readonly open: (appId: string, frame?: FrameRect) => void;
  /** Resolves once the app has mounted, or has failed to mount. */
  readonly waitUntilMounted: (appId: string) => Promise<void>;
  /** Highlights `elements`, replacing the previous highlights. */
  readonly highlight: (elements: readonly Element[]) => void;
  /** Opens an app's window and delivers `message`, whose format that app's contract defines. */
  readonly send: (appId: string, message: unknown, frame?: FrameRect) => void;
  readonly dispatch: (action: SceneAction) => void;
  readonly subscribe: (listener: () => void) => () => void;
  /** Draws the scene until the returned function is called. */
  readonly attach: (screen: ScreenElements, chrome: WindowChrome) => () => void;
}

export const Windows = defineToken<WindowManager>('compositor.windows');

export const manifest = defineManifest({
  id: 'webgpu-compositor',
  title: 'Compositor',
  domains: ['application', 'device'],
  dataClasses: ['operator'],
  provides: {
    services: [AppWindow, Windows],
    syscalls: [listWindows, openWindow, arrangeWindow, closeWindow, createLayer],
    faculties: [
      {
        name: 'windows',
        targets: [toWindowTarget('*')],
        allow: [listWindows, openWindow, arrangeWindow],
        ask: [closeWindow],
      },
    ],
  },
});

import {
  getFocusedWindow,
  type SceneAction,
  type WindowManager,
} from '../../plugins/webgpu-compositor/contract.ts';
import { focusFrontWindow } from './window-focus.ts';

type ActionFactory = (focusedAppId: string, windows: WindowManager) => SceneAction;

/**
 * Cycles in taskbar order: the z-order changes at each step, so it would only alternate between two windows.
 */
const createCycleCommand =
  (offset: number): ActionFactory =>
  (focusedAppId, windows) => {
    const openAppIds = windows
      .listApps()
      .map(({ appId }) => appId)
      .filter((appId) => windows.getScene().windows.some((window) => window.appId === appId));
    return {
      type: 'focus',
      appId: openAppIds.at((openAppIds.indexOf(focusedAppId) + offset) % openAppIds.length) ?? focusedAppId,
    };
  };

const COMMANDS = {
  next: createCycleCommand(1),
  previous: createCycleCommand(-1),
  left: (appId) => ({ type: 'snap', appId, zone: 'left' }),
  right: (appId) => ({ type: 'snap', appId, zone: 'right' }),
  maximise: (appId) => ({ type: 'toggle-maximise', appId }),
  minimise: (appId) => ({ type: 'minimise', appId }),
  close: (appId) => ({ type: 'close', appId }),
  tile: () => ({ type: 'tile' }),
  overview: (_, windows) => ({ type: 'overview', on: !windows.getScene().overview }),
} satisfies Record<string, ActionFactory>;

export type WindowCommand = keyof typeof COMMANDS;

export function runWindowCommand(windows: WindowManager, name: WindowCommand): void {
  const scene = windows.getScene();
  const targetWindow = getFocusedWindow(scene) ?? scene.windows[0];
  if (!targetWindow) return;
  windows.dispatch(COMMANDS[name](targetWindow.appId, windows));
  focusFrontWindow(windows);
}

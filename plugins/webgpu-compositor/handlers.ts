import {
  OsError,
  type Call,
  type SyscallInput,
  type Plan,
  type PluginContext,
} from '../../microkernel/index.ts';
import type { WindowApp } from './contract.ts';
import { getVisibleFrame } from './frames.ts';
import { getFocusedWindow, type SceneAction } from './scene.ts';
import {
  arrangeWindow,
  closeWindow,
  createLayer,
  listWindows,
  openWindow,
  toWindowTarget,
  type WindowState,
} from './syscalls.ts';
import type { SceneWindowManager } from './window-manager.ts';

type ArrangeInput = SyscallInput<typeof arrangeWindow>;

interface WindowChangeHandler<Input> {
  prepare(input: Input, call: Call): Plan;
  run(input: Input, call: Call): Promise<WindowState>;
  readback(output: WindowState, input: Input): boolean;
}

/**
 * Regardless of its manifest, an app controls only its own window. An agent cannot control a locked
 * (supervising) window.
 */
function canControl({ principal: { kind, id } }: Call, { appId, locked }: WindowApp): boolean {
  return kind === 'app' ? id === appId : kind !== 'agent' || !locked;
}

function toSceneAction({ appId, to, frame }: ArrangeInput, { state }: WindowState): SceneAction {
  if (frame && !to) return { type: 'place', appId, frame };
  if (frame || !to) throw new OsError('invalid-input', 'Give either "to" or "frame".');
  if (to === 'minimised') return { type: 'minimise', appId };
  if (to !== 'restored') return { type: 'snap', appId, zone: to };
  return state === 'minimised' ? { type: 'focus', appId } : { type: 'snap', appId, zone: undefined };
}

export function handleWindowSyscalls(context: PluginContext, windows: SceneWindowManager): void {
  const requireApp = (appId: string, call: Call): WindowApp => {
    const app = windows.listApps().find((candidate) => candidate.appId === appId);
    if (!app) throw new OsError('not-found', `No app has the id "${appId}". window.list gives them.`);
    if (!canControl(call, app))
      throw new OsError('protected', `You cannot control the window of ${app.title}.`);
    return app;
  };
  const getWindowState = ({ appId, title }: WindowApp): WindowState => {
    const scene = windows.getScene();
    const window = scene.windows.find((candidate) => candidate.appId === appId);
    if (!window || window.minimised) return { appId, title, state: window ? 'minimised' : 'closed' };
    const state = window === getFocusedWindow(scene) ? 'focused' : 'open';
    return { appId, title, state, frame: getVisibleFrame(window, scene.area) };
  };
  const requireOpenApp = (appId: string, call: Call): WindowApp => {
    const app = requireApp(appId, call);
    if (getWindowState(app).state === 'closed')
      throw new OsError('not-found', `${app.title} is not open. Open it first.`);
    return app;
  };
  /**
   * Only the operator may occlude a window that supervises agents, or one whose preview awaits a decision.
   */
  const withFrontWindowProtected = ({ principal }: Call, applyChange: () => void): void => {
    const frontAppId = getFocusedWindow(windows.getScene())?.appId;
    const frontApp = windows.listApps().find(({ appId }) => appId === frontAppId);
    applyChange();
    if (
      frontApp &&
      principal.kind !== 'operator' &&
      (frontApp.locked || windows.hasHighlights(frontApp.appId))
    )
      windows.dispatch({ type: 'focus', appId: frontApp.appId });
  };
  const createChangeHandler = <Input extends { appId: string }>(
    verb: 'Open' | 'Close' | 'Move',
    applyChange: (input: Input, call: Call) => unknown,
  ): WindowChangeHandler<Input> => ({
    // Opening counts as `isCallerOwned`: it modifies nothing, and is how an agent presents its output.
    prepare: ({ appId }, call) => ({
      summary: `${verb} ${requireApp(appId, call).title}`,
      isCallerOwned: verb === 'Open',
    }),
    run: async (input, call) => {
      await applyChange(input, call);
      return getWindowState(requireApp(input.appId, call));
    },
    readback: ({ state }, { appId }) =>
      windows.getScene().windows.some((window) => window.appId === appId) === (state !== 'closed'),
  });

  context.handle(listWindows, {
    run: (_, call) => {
      const { area, windows: openWindows } = windows.getScene();
      const getStackIndex = (app: WindowApp): number =>
        openWindows.findIndex(({ appId }) => appId === app.appId);
      const apps = windows
        .listApps()
        .filter((app) => canControl(call, app) && call.canAccessTarget(toWindowTarget(app.appId)));
      return {
        ...area,
        apps: apps
          .toSorted((first, second) => getStackIndex(second) - getStackIndex(first))
          .map(getWindowState),
      };
    },
  });
  context.handle(
    openWindow,
    createChangeHandler('Open', async ({ appId }, call) => {
      withFrontWindowProtected(call, () => windows.open(appId));
      await windows.waitUntilMounted(appId);
      const cause = windows.failures.get(appId);
      if (cause !== undefined)
        throw new OsError(
          'unavailable',
          `${requireApp(appId, call).title} has stopped, and must be closed and opened again. The cause: ${cause}`,
        );
    }),
  );
  context.handle(
    closeWindow,
    createChangeHandler('Close', ({ appId }) => windows.dispatch({ type: 'close', appId })),
  );
  context.handle(
    arrangeWindow,
    createChangeHandler('Move', (input: ArrangeInput, call) => {
      const app = requireOpenApp(input.appId, call);
      if (call.principal.kind === 'agent' && windows.hasHighlights(app.appId))
        throw new OsError(
          'conflict',
          `${app.title} is showing a preview. Move it once that is kept or undone.`,
        );
      const action = toSceneAction(input, getWindowState(app));
      if (action.type === 'minimise') windows.dispatch(action);
      else withFrontWindowProtected(call, () => windows.dispatch(action));
    }),
  );
  context.handle(createLayer, {
    run: ({ appId, ...size }, call) => ({
      layer: windows.layers.create(requireOpenApp(appId, call).appId, size),
    }),
  });
}

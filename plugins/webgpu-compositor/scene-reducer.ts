import { isFrameInsideArea, type Size } from './geometry.ts';
import { type Scene, type SceneAction, type SceneWindow, type WindowAction } from './scene.ts';
import { tileWindows } from './tiling.ts';

export function reduceScene(scene: Scene, action: SceneAction): Scene {
  switch (action.type) {
    case 'area':
      return {
        ...scene,
        area: action.area,
        windows: scene.windows.map((window) => markIfInside(window, scene.area)),
      };
    case 'overview':
      return { ...scene, overview: action.on && scene.windows.length > 0 };
    case 'restore':
      return {
        ...scene,
        windows: [...new Map(action.windows.map((window) => [window.appId, window])).values()],
      };
    case 'tile':
      return tileWindows(scene);
    default:
      return applyWindowAction(scene, action);
  }
}

function markIfInside(window: SceneWindow, area: Size): SceneWindow {
  return isFrameInsideArea(window.frame, area) ? { ...window, staysInside: true } : window;
}

function applyWindowAction(scene: Scene, action: WindowAction): Scene {
  const { appId } = action;
  const current = scene.windows.find((window) => window.appId === appId);
  const others = scene.windows.filter((window) => window !== current);
  const raiseWindow = (window: SceneWindow): Scene => ({
    area: scene.area,
    windows: [...others, { ...window, minimised: false }],
    overview: false,
  });
  if (!current)
    return action.type === 'open'
      ? raiseWindow(markIfInside({ appId, frame: action.frame, minimised: false }, scene.area))
      : scene;
  switch (action.type) {
    case 'open':
    case 'focus':
      return current === scene.windows.at(-1) && !current.minimised && !scene.overview
        ? scene
        : raiseWindow(current);
    case 'place': {
      const { frame, guide } = action;
      return {
        ...raiseWindow(
          markIfInside({ ...current, frame, zone: undefined, staysInside: undefined }, scene.area),
        ),
        guide,
      };
    }
    case 'snap':
      return raiseWindow({ ...current, frame: action.frame ?? current.frame, zone: action.zone });
    case 'toggle-maximise':
      return raiseWindow({ ...current, zone: current.zone === 'full' ? undefined : 'full' });
    case 'minimise':
      return { ...scene, windows: [{ ...current, minimised: true }, ...others] };
    case 'close':
      return { ...scene, windows: others, overview: scene.overview && others.length > 0 };
  }
}

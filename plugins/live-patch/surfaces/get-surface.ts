import { isTabSurfaceId } from '../records.ts';
import type { LivePatchContext } from '../workspace.ts';
import { LocalSurface } from './local-surface.ts';
import type { Surface } from './surface.ts';
import { TabSurface } from './tab-surface.ts';

/** The only place that chooses an implementation by the surface's id. */
export function getSurface(workspace: LivePatchContext, surfaceId: string): Surface {
  return isTabSurfaceId(surfaceId)
    ? new TabSurface(workspace, surfaceId)
    : new LocalSurface(workspace, surfaceId);
}

import { OsError } from '../../../microkernel/index.ts';
import type { SurfaceOptions } from '../contract.ts';
import type { LiveSurface } from '../engine/index.ts';

/** One registration of a root element in this page. */
export interface SurfaceMount {
  readonly surfaceId: string;
  readonly title: string;
  readonly reveal: SurfaceOptions['reveal'];
  readonly untrusted: boolean;
  readonly hasRoutes: boolean;
  readonly engine: LiveSurface;
  /** Increments on every registration, so that a remount invalidates drafts. */
  readonly generation: number;
  /** Why its last replay failed verification. */
  replayError?: string | undefined;
}

/** The current mounts, by surface id. Only `MountRegistrar` adds and deletes them. */
export class MountRegistry {
  readonly #mounts = new Map<string, SurfaceMount>();

  list(): SurfaceMount[] {
    return [...this.#mounts.values()];
  }

  find(surfaceId: string): SurfaceMount | undefined {
    return this.#mounts.get(surfaceId);
  }

  require(surfaceId: string): SurfaceMount {
    const mount = this.#mounts.get(surfaceId);
    if (mount) return mount;
    throw new OsError(
      'not-found',
      `${surfaceId} is not running. Open its window, or list the surfaces that are.`,
    );
  }

  getTitle(surfaceId: string): string {
    return this.#mounts.get(surfaceId)?.title ?? surfaceId;
  }

  set(mount: SurfaceMount): void {
    this.#mounts.set(mount.surfaceId, mount);
  }

  delete(surfaceId: string): void {
    this.#mounts.delete(surfaceId);
  }
}

import { OsError } from '../../../microkernel/index.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { MountRegistry } from './mounts.ts';

/** What stops patches from being applied: safe mode for every surface, and quarantine for one. */
export class SurfaceAvailability {
  readonly #ledger: Ledger;
  readonly #mounts: MountRegistry;
  #haltReason: string | undefined;

  constructor(ledger: Ledger, mounts: MountRegistry) {
    this.#ledger = ledger;
    this.#mounts = mounts;
  }

  /** Why nothing may be previewed or replayed. */
  get safeModeReason(): string | undefined {
    return this.#haltReason ?? this.#ledger.unscopedError;
  }

  /** Lasts until the page reloads. The first `reason` is kept. */
  enterSafeMode(reason: string): void {
    this.#haltReason ??= reason;
  }

  /** Any error quarantines the surface. */
  getErrors(surfaceId: string): string[] {
    const replayError = this.#mounts.find(surfaceId)?.replayError;
    return [...this.#ledger.getSurface(surfaceId).errors, ...(replayError ? [replayError] : [])];
  }

  requireValid(surfaceId: string): void {
    const [error] = this.getErrors(surfaceId);
    if (error)
      throw new OsError('corrupt', `${surfaceId} is quarantined until the operator recovers it: ${error}`);
  }
}

import type { ListenerSet } from '../../lib/async/listeners.ts';
import type { Environment, Principal } from '../../microkernel/index.ts';
import type { DraftStore } from './surfaces/drafts.ts';
import type { SurfaceAvailability } from './surfaces/availability.ts';
import type { EventJournal } from './ledger/event-journal.ts';
import type { Ledger } from './ledger/ledger.ts';
import type { MountRegistry } from './surfaces/mounts.ts';
import type { TabRegistry } from './surfaces/tabs.ts';

/** The state that the tools' handlers share. */
export interface LivePatchContext {
  readonly environment: Environment;
  readonly ledger: Ledger;
  readonly drafts: DraftStore;
  readonly mounts: MountRegistry;
  readonly tabs: TabRegistry;
  /** The functions of `surfaces/tab-history.ts`, which write the ledger and so load on first use. */
  readonly tabHistory: {
    reconcile(): Promise<void>;
    recordEndedPatches(surfaceId: string): Promise<void>;
  };
  readonly availability: SurfaceAvailability;
  /** Notified when anything that the viewer reports may have changed. */
  readonly changes: ListenerSet;
  readonly events: EventJournal;
  /** The ids of the surfaces that each principal has inspected with approval. */
  readonly inspections: WeakMap<Principal, Set<string>>;
}

/** Loads the remaining records, for operations that cover surfaces which are not mounted. */
export async function loadFullLedger({ ledger, changes }: LivePatchContext): Promise<void> {
  if (ledger.isFullyLoaded) return;
  await ledger.loadRemaining();
  changes.notify();
}

export function recordInspection(
  { inspections }: LivePatchContext,
  principal: Principal,
  surfaceId: string,
): void {
  inspections.set(principal, (inspections.get(principal) ?? new Set<string>()).add(surfaceId));
}

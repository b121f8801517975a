// The interface through which Live Patch accesses browser tabs, without depending on the plugin that
// implements it.
import { defineToken, type ExternalApprover, type Principal } from '../../../microkernel/index.ts';
import type {
  CompiledPatch,
  PatchHealthState,
  Outline,
  OutlineQuery,
  PreviewResult,
} from '../engine/index.ts';
import type { PatchOperation } from '../engine/operations/operations.ts';
import type { TabPageIdentity, TargetProof } from '../formats.ts';

export interface TabPatch extends PatchHealthState {
  readonly patchId: string;
  readonly patchHash: string;
}

export interface SharedTab {
  readonly surfaceId: string;
  /** Untrusted: set by the page. */
  readonly title: string;
  readonly origin: string;
  /** Undefined while the tab is unresponsive, so that its state is unknown. */
  readonly shows:
    | {
        /** Undefined if this page has not been inspected yet. */
        readonly page: TabPageIdentity | undefined;
        readonly patches: readonly TabPatch[];
        /** The hashes of patches that were undone on this page. */
        readonly undone: readonly string[];
      }
    | undefined;
}

export type PatchAction =
  | {
      readonly kind: 'preview';
      readonly patchId: string;
      readonly patchHash: string;
      readonly operations: PatchOperation[];
      readonly salt: string;
      readonly proof: TargetProof;
    }
  | { readonly kind: 'commit' | 'rollback'; readonly patchId: string; readonly patchHash: string };

/** An action that requires the extension's approval, and can then be executed once. */
export interface GatedAction<Result> {
  readonly elsewhere: ExternalApprover;
  readonly perform: () => Promise<Result>;
}

export interface TabDriver {
  /** Queries the extension, with no cache. Undefined if it is unreachable. */
  listTabs(): Promise<readonly SharedTab[] | undefined>;
  /** Calls `listener` when the result of `listTabs` may have changed. */
  readonly subscribe: (listener: () => void) => () => void;
  /** Throws, with the cause, unless the surface is a shared tab. */
  require(surfaceId: string): Promise<Pick<SharedTab, 'title' | 'origin'>>;
  inspect(surfaceId: string, query: OutlineQuery): Promise<Outline>;
  compile(
    surfaceId: string,
    operations: readonly PatchOperation[],
    maySelect: boolean,
    salt: string,
  ): Promise<CompiledPatch & { readonly proof: TargetProof }>;
  /** Idempotent: the same `call` always gets the same grant. */
  createGatedAction(
    surfaceId: string,
    page: TabPageIdentity,
    action: PatchAction,
  ): GatedAction<PreviewResult>;
  /** Reads a preview back again. */
  verify(surfaceId: string, patchId: string): Promise<string[]>;
  /** Cancels the preview's expiry, once its commit is approved and stored. */
  confirm(surfaceId: string, patchId: string): Promise<void>;
  discard(surfaceId: string, patchId: string): Promise<void>;
}

export const TabSurfaces = defineToken<{
  /** Returns a function that unregisters `driver`. */
  register(driver: TabDriver): () => void;
  /** Records an inspection made through the driver's own tools as equivalent to `live.inspect`. */
  recordInspection(principal: Principal, surfaceId: string): void;
}>('live-patch.tab-surfaces');

// Messages between the worker and its runtime in a shared tab. The runtime runs in the isolated world, which
// page code cannot access.
import type { Result } from '../../microkernel/index.ts';
import type { TabAction } from '../../plugins/browser-bridge/contract.ts';
import type { TabPatch } from '../../plugins/live-patch/contract.ts';

/** The OS page that a patch belongs to. */
export interface SessionOwner {
  readonly origin: string;
  readonly session: string;
}

export type PageAction = Exclude<TabAction, { code: string }>;

export interface PageRequestEnvelope {
  /** A method of `PageMethods`, followed by its arguments. */
  readonly request: readonly unknown[];
  /** The origin that was shared. A page with any other origin rejects the request. */
  readonly origin: string;
  readonly epoch: number | undefined;
  readonly lastRef: number;
  /**
   * Unix time in ms. A page whose main thread was blocked must not run a request that has already timed out.
   */
  readonly deadline: number;
}

export type PageResponseEnvelope<Value = unknown> = Result<Value> & {
  readonly epoch: number;
  readonly lastRef: number;
};

export interface PagePatchSummary extends TabPatch {
  readonly origin: string;
  readonly inventory: readonly string[];
  readonly kept: boolean;
}

export interface PageState {
  readonly patches: readonly PagePatchSummary[];
  readonly undone: readonly string[];
}

/** The worker and the page both compare a preview's targets, and share this error message. */
export const TARGETS_CHANGED_MESSAGE =
  'The patch’s targets have changed since it was staged. Inspect the tab and stage it again.';

/** The only message that a runtime sends unsolicited. */
export const PAGE_CHANGED_EVENT = 'page-changed';

declare global {
  var webgpuOsRuntime: ((envelope: string) => Promise<string>) | undefined;
}

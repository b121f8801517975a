import { yieldToEventLoop } from '../../lib/async/next-task.ts';
import {
  OsError,
  type ApprovalRequest,
  type Approver,
  type ExternalApprover,
  type ScreenPreview,
  type PendingRequest,
} from '../../microkernel/index.ts';
import type { AllowanceRegistry } from './allowances.ts';
import type { ApprovalResponse } from './contract.ts';
import { GROUP_WINDOW_MS, MAX_PENDING_REQUESTS } from './limits.ts';
import { mergeRequests, escapeHiddenCharacters } from './presentation.ts';

type PromptOperator = (
  request: ApprovalRequest,
  signal: AbortSignal,
  onScreen: ScreenPreview | undefined,
) => Promise<ApprovalResponse>;
type Decision = Awaited<ReturnType<Approver>>;

interface QueueEntry extends Pick<PromiseWithResolvers<Decision>, 'resolve' | 'reject'> {
  readonly request: PendingRequest;
  /** Aborts when the request is withdrawn. */
  readonly signal: AbortSignal;
  readonly context: Parameters<Approver>[2];
}

/**
 * Shows approval requests one card at a time, and skips those that an allowance covers when they are
 * dequeued.
 */
export class ApprovalRequestQueue {
  readonly #promptOperator: PromptOperator;
  readonly #allowances: AllowanceRegistry;
  readonly #mergesGroups: boolean;
  readonly #entries = new Set<QueueEntry>();
  #isDraining = false;

  constructor(
    promptOperator: PromptOperator,
    allowances: AllowanceRegistry,
    { mergesGroups }: { mergesGroups: boolean },
  ) {
    this.#promptOperator = (request, signal, onScreen) =>
      promptOperator(escapeHiddenCharacters(request), signal, onScreen);
    this.#allowances = allowances;
    this.#mergesGroups = mergesGroups;
  }

  readonly approve: Approver = async (request, signal, context) => {
    if (this.#allowances.covers(request)) return 'allowance';
    const pendingCount = [...this.#entries].filter(
      (other) => other.request.principal === request.principal,
    ).length;
    if (pendingCount >= MAX_PENDING_REQUESTS)
      throw new OsError(
        'limit',
        `${MAX_PENDING_REQUESTS} of your calls are already pending approval, which is the limit. Retry after one completes.`,
      );
    const { promise, resolve, reject } = Promise.withResolvers<Decision>();
    this.#entries.add({ request, signal, context, resolve, reject });
    if (!this.#isDraining) void this.#drain();
    return promise;
  };

  async #drain(): Promise<void> {
    this.#isDraining = true;
    for (let [next] = this.#entries; next; [next] = this.#entries) {
      const entries = await this.#collectGroup(next);
      await this.#processGroup(entries).catch((error: unknown) =>
        entries.forEach((entry) => this.#reject(entry, error)),
      );
    }
    this.#isDraining = false;
  }

  async #processGroup(candidates: readonly QueueEntry[]): Promise<void> {
    const describedRequests = new Map<QueueEntry, ApprovalRequest>();
    for (const entry of candidates) {
      const { request, signal, context } = entry;
      try {
        if (signal.aborted) this.#resolve(entry, 'denied');
        else if (this.#allowances.covers(request)) this.#resolve(entry, 'allowance');
        else describedRequests.set(entry, { ...request, changes: await context.describeChanges() });
      } catch (error) {
        this.#reject(entry, error);
      }
    }
    const entries = [...describedRequests.keys()];
    const [first, request] = [entries[0], mergeRequests([...describedRequests.values()])];
    if (!first || !request) return;
    const signal =
      entries.length === 1 ? first.signal : AbortSignal.any(entries.map((entry) => entry.signal));
    const decision = await this.#requestDecision(request, signal, first.context);
    // A card closes when any of its requests is withdrawn. The others stay queued and are shown again.
    const isWithdrawn = decision === 'denied' && signal.aborted;
    for (const entry of entries) if (!isWithdrawn || entry.signal.aborted) this.#resolve(entry, decision);
    // A denial withdraws identical queued requests, which takes the kernel a few microtasks.
    if (decision === 'denied') await yieldToEventLoop();
  }

  #resolve(entry: QueueEntry, decision: Decision): void {
    this.#entries.delete(entry);
    entry.resolve(decision);
  }

  #reject(entry: QueueEntry, error: unknown): void {
    this.#entries.delete(entry);
    entry.reject(error);
  }

  /** Returns `first` and the same principal's other pending requests that can share its card. */
  async #collectGroup(first: QueueEntry): Promise<QueueEntry[]> {
    const { principal, prompt } = first.request;
    const isGroupable = ({ request }: QueueEntry): boolean =>
      request.principal === principal &&
      request.prompt.group === prompt.group &&
      request.approveIn === undefined;
    if (!this.#mergesGroups || prompt.group === undefined || !isGroupable(first) || first.signal.aborted)
      return [first];
    await new Promise((resolve) => setTimeout(resolve, GROUP_WINDOW_MS));
    return [...this.#entries].filter(isGroupable);
  }

  async #requestDecision(
    request: ApprovalRequest,
    signal: AbortSignal,
    { screenPreview, elsewhere, connection }: QueueEntry['context'],
  ): Promise<Decision> {
    if (signal.aborted) return 'denied';
    if (elsewhere)
      return raceLocalAndExternalApproval(
        (promptSignal) => this.#promptOperator(request, promptSignal, screenPreview),
        elsewhere,
        signal,
      );
    if (screenPreview?.reveal) await screenPreview.reveal();
    if (signal.aborted) return 'denied';
    // Removes the abort listener, which would otherwise retain the call's memory until its caller
    // disconnects.
    const listenerController = new AbortController();
    const withdrawn = new Promise<false>((resolve) =>
      signal.addEventListener('abort', () => resolve(false), { signal: listenerController.signal }),
    );
    const response = await Promise.race([
      this.#promptOperator(request, signal, screenPreview),
      withdrawn,
    ]).finally(() => listenerController.abort());
    if (response === true) return 'approved';
    // Any other value that an integrator's `decide` returns is a denial.
    if (!response || !(response.allowForMs > 0)) return 'denied';
    this.#allowances.grant(request, response.allowForMs, connection);
    return 'approved';
  }
}

/** The local card can only deny. The external approver (the extension) can approve or deny. */
async function raceLocalAndExternalApproval(
  promptLocally: (signal: AbortSignal) => Promise<ApprovalResponse>,
  { decide }: ExternalApprover,
  withdrawalSignal: AbortSignal,
): Promise<'approved' | 'denied'> {
  const abortController = new AbortController();
  const signal = AbortSignal.any([withdrawalSignal, abortController.signal]);
  const externalDecision = decide(signal);
  try {
    return (await Promise.race([
      externalDecision,
      promptLocally(signal).then((response) => (response ? externalDecision : false)),
    ]))
      ? 'approved'
      : 'denied';
  } finally {
    abortController.abort();
  }
}

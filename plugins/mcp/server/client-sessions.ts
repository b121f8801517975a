import { getErrorMessage, OsError, type PluginContext, type Result } from '../../../microkernel/index.ts';
import { Agents, type Agent, type Tool } from '../../tool-firewall/contract.ts';
import type { AccessStore } from './access-store.ts';
import { PAIRING_COOLDOWN_MS } from './limits.ts';
import { createMutatingToolResolver } from './mutating-tools.ts';
import { listAvailableFaculties, PairingRequestManager } from './pairing.ts';
import type { IdentifiedClient, CallRequest, CallOutcome } from './protocol.ts';
import type { Pairing } from './records.ts';
import { RequestTracker, type ToolExecutionOptions } from './requests.ts';
import { createFailedOutcome, WAIT_TOOL } from './results.ts';
import { UntrustedMarkStore } from './untrusted-marks.ts';

interface McpClientSession {
  readonly requests: RequestTracker;
  /** The caller metadata of its latest request. */
  caller: IdentifiedClient;
  connection?: { readonly pairing: Pairing; readonly agent: Promise<Agent> } | undefined;
  /** Timestamp of its latest call. */
  lastCallAt?: number;
}

/** The clients that connect to this tab through the relay. Each pairing is one remote agent. */
export class McpClientSessionRegistry {
  readonly #context: PluginContext;
  readonly #access: AccessStore;
  readonly #pairingRequests: PairingRequestManager;
  readonly #marks: UntrustedMarkStore;
  readonly #sessions = new Map<string, McpClientSession>();

  constructor(context: PluginContext, access: AccessStore, faculties: readonly string[]) {
    this.#context = context;
    this.#access = access;
    this.#pairingRequests = new PairingRequestManager(context, access, faculties);
    this.#marks = new UntrustedMarkStore(context);
    access.changes.subscribe(() => {
      for (const [identity, session] of this.#sessions)
        if (
          session.connection &&
          access.findPairing(identity)?.pairedAt !== session.connection.pairing.pairedAt
        )
          void this.#disconnect(session);
    });
  }

  /** Identities of the clients that may have drafts in this tab. */
  get identities(): string[] {
    return [...this.#sessions].flatMap(([identity, { connection, lastCallAt }]) =>
      connection && lastCallAt ? identity : [],
    );
  }

  async call(
    caller: IdentifiedClient,
    request: CallRequest,
    callerSignal: AbortSignal,
  ): Promise<CallOutcome> {
    if (request.onlyIfPaired && !this.#findCoveringPairing(caller))
      return createFailedOutcome('no-capability', 'This client is not paired.');
    const now = this.#context.environment.now();
    this.#evictIdleSessions(now);
    return Object.assign(this.#getOrCreateSession(caller), { lastCallAt: now }).requests.handleRequest(
      request,
      callerSignal,
    );
  }

  /** Undefined until the client is paired. */
  async listTools(caller: IdentifiedClient): Promise<Tool[] | undefined> {
    const pairing = this.#findCoveringPairing(caller);
    return (
      pairing && [...(await this.#getAgent(this.#getOrCreateSession(caller), pairing)).tools(), WAIT_TOOL]
    );
  }

  endSession(identity: string): void {
    const session = this.#sessions.get(identity);
    session?.requests.cancel(new OsError('cancelled', 'The client left.'), 'all');
    if (session) void this.#disconnect(session);
    this.#marks.delete(identity);
  }

  cancelMutations(reason: OsError): void {
    for (const { requests } of this.#sessions.values()) requests.cancel(reason, 'changes');
  }

  /** Evicts unpaired clients that have been idle for `PAIRING_COOLDOWN_MS`, and resets their denial count. */
  #evictIdleSessions(now: number): void {
    for (const [identity, { lastCallAt = 0 }] of this.#sessions) {
      if (lastCallAt + PAIRING_COOLDOWN_MS >= now) continue;
      if (this.#pairingRequests.findPendingResult(identity) || this.#access.findPairing(identity)) continue;
      this.#sessions.delete(identity);
      this.#pairingRequests.resetDenialCount(identity);
    }
  }

  #getOrCreateSession(caller: IdentifiedClient): McpClientSession {
    const existing = this.#sessions.get(caller.identity);
    if (existing) return Object.assign(existing, { caller });
    const executor = {
      resolveMutatingTool: createMutatingToolResolver(this.#context),
      run: (request: CallRequest, options: ToolExecutionOptions) =>
        this.#executeCall(session, request, options).catch((error: unknown): Result<never> => ({
          ok: false,
          error: { code: error instanceof OsError ? error.code : 'failed', message: getErrorMessage(error) },
        })),
    };
    const session: McpClientSession = {
      caller,
      requests: new RequestTracker(executor, this.#context.environment),
    };
    this.#sessions.set(caller.identity, session);
    return session;
  }

  async #executeCall(
    session: McpClientSession,
    request: CallRequest,
    options: ToolExecutionOptions,
  ): Promise<Result<unknown>> {
    const { caller } = session;
    if (!this.#findCoveringPairing(caller)) {
      const pairingResult = await this.#pairingRequests.awaitDecision(caller, options.signal, () =>
        this.#disconnect(session),
      );
      if (!pairingResult.ok) return pairingResult;
    }
    const pairing = this.#findCoveringPairing(caller);
    if (!pairing)
      throw new OsError('no-capability', 'The pairing does not cover what this client asks for. Call again.');
    return this.#marks.callWithMark(
      await this.#getAgent(session, pairing),
      caller.identity,
      request,
      options,
    );
  }

  #findCoveringPairing({ identity, extraFaculties }: IdentifiedClient): Pairing | undefined {
    const pairing = this.#access.findPairing(identity);
    return extraFaculties.every((name) => pairing?.faculties.includes(name)) ? pairing : undefined;
  }

  async #getAgent(session: McpClientSession, pairing: Pairing): Promise<Agent> {
    // During a request for more Faculties, the temporary pairing agent uses this agent id.
    await this.#pairingRequests.findPendingResult(pairing.identity);
    const currentPairing = this.#access.findPairing(pairing.identity);
    if (!currentPairing) throw new OsError('no-capability', 'The operator revoked this pairing.');
    const { identity, agentId: id, title, faculties } = currentPairing;
    session.connection ??= {
      pairing: currentPairing,
      agent: this.#context.resolve(Agents).connect({
        id,
        title,
        faculties: faculties.filter((name) => listAvailableFaculties(this.#context).includes(name)),
        untrusted: this.#marks.get(identity),
        // Another client can take the id later, and must not inherit what this one created.
        scope: identity.slice(0, 16),
      }),
    };
    return session.connection.agent;
  }

  async #disconnect(session: McpClientSession): Promise<void> {
    const { connection } = session;
    session.connection = undefined;
    await connection?.agent.then(
      (agent) => agent.disconnect(),
      () => undefined,
    );
  }
}

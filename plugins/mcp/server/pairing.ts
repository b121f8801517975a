import { Catalog, OsError, type PluginContext, type Result } from '../../../microkernel/index.ts';
import { Agents, Oversight } from '../../tool-firewall/contract.ts';
import { requirePairingCapacity, type AccessStore } from './access-store.ts';
import { pairClient } from './contract.ts';
import { MAX_PAIRING_CARDS, MAX_PAIRING_DENIALS } from './limits.ts';
import type { IdentifiedClient } from './protocol.ts';
import type { Pairing } from './records.ts';

type ProposedPairing = Omit<Pairing, 'pairedAt'>;

interface PairingRequest {
  readonly agentId: string;
  readonly result: Promise<Result<unknown>>;
  readonly abortController: AbortController;
  waiterCount: number;
}

/** A Faculty's plugin may have been disabled since the pairing. */
export function listAvailableFaculties(context: PluginContext): string[] {
  return context
    .resolve(Catalog)
    .flatMap(({ provides }) => provides.faculties.flatMap(({ name, unlisted }) => (unlisted ? [] : name)));
}

/** Asks the operator to pair clients, with at most one open card for each identity. */
export class PairingRequestManager {
  readonly #context: PluginContext;
  readonly #access: AccessStore;
  readonly #defaultFaculties: readonly string[];
  readonly #requests = new Map<string, PairingRequest>();
  readonly #denialCounts = new Map<string, number>();

  constructor(context: PluginContext, access: AccessStore, defaultFaculties: readonly string[]) {
    this.#context = context;
    this.#access = access;
    this.#defaultFaculties = defaultFaculties;
  }

  findPendingResult(identity: string): Promise<Result<unknown>> | undefined {
    return this.#requests.get(identity)?.result;
  }

  resetDenialCount(identity: string): void {
    this.#denialCounts.delete(identity);
  }

  /**
   * Concurrent calls share one pairing card, which is withdrawn when the last of them is cancelled.
   * `releaseAgentId` runs before a card opens, because a temporary agent needs the client's agent id.
   */
  async awaitDecision(
    caller: IdentifiedClient,
    signal: AbortSignal,
    releaseAgentId: () => Promise<void>,
  ): Promise<Result<unknown>> {
    const request = this.#requests.get(caller.identity) ?? this.#startRequest(caller, releaseAgentId);
    request.waiterCount++;
    const removeWaiter = (): unknown =>
      --request.waiterCount === 0 && request.abortController.abort(signal.reason);
    signal.addEventListener('abort', removeWaiter);
    return request.result.finally(() => signal.removeEventListener('abort', removeWaiter));
  }

  #startRequest(caller: IdentifiedClient, releaseAgentId: () => Promise<void>): PairingRequest {
    const { identity } = caller;
    if ((this.#denialCounts.get(identity) ?? 0) >= MAX_PAIRING_DENIALS)
      throw new OsError(
        'denied',
        'The operator declined to pair with this client. Do not call again until they ask you to.',
      );
    if (this.#requests.size >= MAX_PAIRING_CARDS)
      throw new OsError(
        'limit',
        'Other clients are waiting to pair. Try again when the operator has answered them.',
      );
    requirePairingCapacity(this.#access.record.pairings, identity);
    const pairing = this.#proposePairing(caller);
    const abortController = new AbortController();
    const result = releaseAgentId()
      .then(() => this.#requestApproval(pairing, abortController.signal))
      .finally(() => this.#requests.delete(identity));
    const request = { agentId: pairing.agentId, result, abortController, waiterCount: 0 };
    this.#requests.set(identity, request);
    return request;
  }

  #proposePairing({ identity, name, client, extraFaculties }: IdentifiedClient): ProposedPairing {
    const availableFaculties = listAvailableFaculties(this.#context);
    const unknownFaculty = extraFaculties.find((faculty) => !availableFaculties.includes(faculty));
    if (unknownFaculty)
      throw new OsError(
        'not-found',
        `This tab has no Faculty "${unknownFaculty}". It has: ${availableFaculties.join(', ')}.`,
      );
    const previousPairing = this.#access.findPairing(identity);
    const faculties = new Set([...(previousPairing?.faculties ?? this.#defaultFaculties), ...extraFaculties]);
    return {
      identity,
      agentId: previousPairing?.agentId ?? this.#allocateAgentId(name),
      title:
        client.toLowerCase() === name.toLowerCase()
          ? client
          : `${client} (${name})`.slice(0, 80).toWellFormed(),
      faculties: [...faculties].filter((faculty) => availableFaculties.includes(faculty)),
    };
  }

  /** `name` is self-reported, so a second client with the same name must not inherit the first one's rules. */
  #allocateAgentId(name: string): string {
    const usedAgentIds = new Set(
      [...this.#requests.values(), ...this.#access.record.pairings].map(({ agentId }) => agentId),
    );
    let agentId = `mcp.${name}`;
    for (let suffix = 2; usedAgentIds.has(agentId); suffix++) agentId = `mcp.${name}-${suffix}`;
    return agentId;
  }

  async #requestApproval(
    { agentId: id, ...pairingInput }: ProposedPairing,
    signal: AbortSignal,
  ): Promise<Result<unknown>> {
    const { identity, title } = pairingInput;
    const pairingAgent = await this.#context.resolve(Agents).connect({ id, title, faculties: ['pairing'] });
    let wasPrompted = false;
    const result = await pairingAgent.call(pairClient, pairingInput, {
      signal,
      onAsk: () => (wasPrompted = true),
    });
    // Stop all and the policy also deny, but only the operator's Deny on the card is counted.
    const wasDeniedByOperator = wasPrompted && !this.#context.resolve(Oversight).stopped();
    // Pairing denials are counted per identity below, because another client may get this agent id next.
    pairingAgent.clearDenials();
    await pairingAgent.disconnect();
    if (result.ok) this.resetDenialCount(identity);
    else if (wasDeniedByOperator && result.error.code === 'denied')
      this.#denialCounts.set(identity, (this.#denialCounts.get(identity) ?? 0) + 1);
    return result;
  }
}

import type { Endpoint } from '../../../plugins/models/contract.ts';
import type { Turn } from '../records.ts';
import { getResponseText, type ModelResponse } from './reply.ts';

const getEndpointKey = ({ endpointId, provider, baseUrl, model }: Endpoint): string =>
  JSON.stringify([endpointId, provider, baseUrl, model]);

/**
 * An unmodified reply with its signed reasoning. It is sent back only to the endpoint and model that produced
 * it.
 */
export class ReplayableResponse {
  readonly #endpointKey: string;
  #reply: ModelResponse | undefined;

  constructor(reply: ModelResponse, endpoint: Endpoint) {
    this.#endpointKey = getEndpointKey(endpoint);
    this.#reply = reply;
  }

  static findReply(turn: Turn, endpoint: Endpoint): ModelResponse | undefined {
    const { replay } = turn;
    if (
      turn.type !== 'model' ||
      !(replay instanceof ReplayableResponse) ||
      replay.#endpointKey !== getEndpointKey(endpoint)
    )
      return undefined;
    const reply = replay.#reply;
    // Reasoning may quote content that has since been removed from the turn.
    const isUnchanged =
      reply &&
      getResponseText(reply) === turn.text &&
      reply.parts.filter(({ type }) => type === 'call').length === turn.calls.length &&
      !turn.calls.some(({ detached }) => detached);
    return isUnchanged ? reply : undefined;
  }

  /** Discards the reasoning that `endpoint` no longer accepts. Returns whether there was any. */
  static discard(turns: readonly Turn[], endpoint: Endpoint): boolean {
    const replayableTurns = turns.filter((turn) => ReplayableResponse.findReply(turn, endpoint));
    for (const { replay } of replayableTurns)
      if (replay instanceof ReplayableResponse) replay.#reply = undefined;
    return replayableTurns.length > 0;
  }

  /** Excludes the reply from serialization, so it is never stored or exported. */
  toJSON(): undefined {
    return undefined;
  }
}

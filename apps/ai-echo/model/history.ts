import { pluralize } from '../../../lib/text/text.ts';
import { PROVIDER_PRESETS, type Endpoint } from '../../../plugins/models/contract.ts';
import type { Tool } from '../../../plugins/tool-firewall/contract.ts';
import { isExchangeStart } from '../branching.ts';
import type { Turn } from '../records.ts';
import type { PromptMessage } from './adapters/adapter.ts';
import { ChatDialect } from './adapters/chat-dialect.ts';
import type { ModelError } from './failures.ts';
import { trimTurnsToFit } from './context-trimming.ts';
import { MAX_RESPONSE_TOKEN_RATIO, MIN_RESPONSE_TOKENS, CONTEXT_SHRINK_RATIO } from './limits.ts';
import { toMessages } from './messages.ts';
import { ReplayableResponse } from './replay.ts';
import { getContextTokens, getMaxResponseTokens, estimatePreambleTokens } from './tokens.ts';

export interface ModelPrompt {
  readonly messages: readonly PromptMessage[];
  /** Estimated token count, including the tools and the system prompt. */
  readonly tokens: number;
  readonly preambleTokens: number;
  readonly contextTokens: number;
  readonly maxOutputTokens: number;
  readonly trimmed: boolean;
}

/** Builds one run's prompts from the conversation, and tracks the endpoint limits that the run discovers. */
export class PromptBuilder {
  readonly dialect: ChatDialect;
  readonly #endpoint: Endpoint;
  #turns: readonly Turn[];
  #contextTokens: number;
  #maxReplyTokens = Infinity;
  #hasOmittedFiles = false;

  constructor(previousTurns: readonly Turn[], endpoint: Endpoint) {
    this.dialect = new ChatDialect(endpoint);
    this.#endpoint = endpoint;
    this.#turns = previousTurns;
    this.#contextTokens = getContextTokens(endpoint);
  }

  add(turn: Turn): void {
    this.#turns = [...this.#turns, turn];
  }

  buildPrompt(tools: readonly Tool[]): ModelPrompt {
    const preambleTokens = estimatePreambleTokens(tools);
    const maxOutputTokens = Math.min(
      this.#maxReplyTokens,
      getMaxResponseTokens(this.#endpoint, this.#contextTokens),
    );
    const maxMessageTokens = this.#contextTokens - maxOutputTokens - preambleTokens;
    const { turns, tokens, trimmed } = trimTurnsToFit(this.#turns, maxMessageTokens);
    if (tokens > maxMessageTokens) throw new Error(this.#describeOverflow());
    return {
      messages: toMessages(turns, this.#endpoint, this.dialect.missingReasoning === 'text'),
      preambleTokens,
      tokens: preambleTokens + tokens,
      contextTokens: this.#contextTokens,
      maxOutputTokens,
      trimmed: trimmed || this.#hasOmittedFiles,
    };
  }

  /** Adjusts the next prompt if that could avoid `failure`. Returns whether anything was adjusted. */
  adaptToFailure(failure: ModelError, failedPrompt: ModelPrompt): boolean {
    const { kind } = failure;
    if (this.dialect.adaptTo(failure)) return true;
    if (kind === 'reasoning') return ReplayableResponse.discard(this.#turns, this.#endpoint);
    if (kind === 'attachment') return this.#omitOldAttachments();
    if (kind === 'reply-size') {
      this.#maxReplyTokens = 2 ** (Math.ceil(Math.log2(failedPrompt.maxOutputTokens)) - 1);
      return this.#maxReplyTokens >= MIN_RESPONSE_TOKENS;
    }
    if (kind !== 'context') return false;
    // The tokens reserved for the reply count too, and may be the only cause of the overflow.
    const requestedTokens = Math.min(
      failedPrompt.tokens + failedPrompt.maxOutputTokens,
      failedPrompt.tokens / (1 - MAX_RESPONSE_TOKEN_RATIO) / CONTEXT_SHRINK_RATIO,
    );
    this.#contextTokens = Math.floor(requestedTokens * CONTEXT_SHRINK_RATIO) + 1;
    return true;
  }

  /** Limits later prompts to `contextTokens`. Returns false if the current limit is already that low. */
  reduceContext(contextTokens: number): boolean {
    if (contextTokens >= this.#contextTokens) return false;
    this.#contextTokens = contextTokens;
    return true;
  }

  /**
   * Without this, one old image would make the conversation unusable with every model that lacks vision
   * support.
   */
  #omitOldAttachments(): boolean {
    const latestExchangeIndex = this.#turns.findLastIndex(isExchangeStart);
    const previousTurns = this.#turns;
    this.#turns = previousTurns.map((turn, index) => {
      if (
        index >= latestExchangeIndex ||
        turn.type !== 'user' ||
        !turn.attachments?.some((file) => 'base64' in file)
      )
        return turn;
      const text = '[Left out, because this model cannot take it.]';
      return {
        ...turn,
        attachments: turn.attachments.map((file) => ('text' in file ? file : { name: file.name, text })),
      };
    });
    const hasChanged = this.#turns.some((turn, index) => turn !== previousTurns[index]);
    this.#hasOmittedFiles ||= hasChanged;
    return hasChanged;
  }

  #describeOverflow(): string {
    const configuredTokens = getContextTokens(this.#endpoint);
    const raiseContextHint = PROVIDER_PRESETS[this.#endpoint.provider].selfHosted?.raiseContextHint ?? '';
    const cause = 'The latest exchange alone, with the tools, does not fit the model’s context';
    return this.#contextTokens === configuredTokens
      ? `${cause} of ${pluralize(configuredTokens, 'token')}. Send less, or raise the context size in Settings if the model has more.`
      : `${cause}, which is smaller than Settings says. Send less, or use a larger context. ${raiseContextHint}`.trim();
  }
}

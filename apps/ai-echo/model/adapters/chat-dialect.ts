// Chat Completions servers differ on these options, and reject a request with the wrong one.
import { PROVIDER_PRESETS, type Endpoint } from '../../../../plugins/models/contract.ts';
import type { ModelError } from '../failures.ts';

export class ChatDialect {
  /** OpenRouter caches these models' prompts only up to a `cache_control` breakpoint. */
  readonly needsCacheBreakpoints: boolean;
  maxTokensField: 'max_tokens' | 'max_completion_tokens';
  acceptsStreamOptions = true;
  /**
   * How to send a turn whose reasoning is not in memory. DeepSeek and Kimi require `reasoning_content`. If they reject
   * a `placeholder` too, the turn's tool calls are quoted as `text`, which needs no reasoning.
   */
  missingReasoning: 'omit' | 'placeholder' | 'text';
  readonly #isChatProtocol: boolean;
  #hasSwitchedMaxTokensField = false;

  constructor({ provider, baseUrl, model }: Pick<Endpoint, 'provider' | 'baseUrl' | 'model'>) {
    const hostname = URL.parse(baseUrl)?.hostname ?? '';
    const isOpenRouter = provider === 'openrouter' || hostname === 'openrouter.ai';
    this.#isChatProtocol = PROVIDER_PRESETS[provider].protocol === 'chat';
    this.needsCacheBreakpoints = isOpenRouter && /^~?(anthropic|qwen)\/|claude/i.test(model);
    this.maxTokensField = /(^|\.)openai\.(azure\.)?com$/.test(hostname)
      ? 'max_completion_tokens'
      : 'max_tokens';
    this.missingReasoning =
      hostname === 'api.deepseek.com' || /^deepseek-[\w.-]+$/.test(model) ? 'placeholder' : 'omit';
  }

  /** Returns whether `failure` changed the dialect, so that a new request can succeed. Each change happens once. */
  adaptTo({ kind }: ModelError): boolean {
    if (!this.#isChatProtocol) return false;
    if (kind === 'max-tokens-field' && !this.#hasSwitchedMaxTokensField) {
      this.#hasSwitchedMaxTokensField = true;
      this.maxTokensField = this.maxTokensField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
    } else if (kind === 'stream-options' && this.acceptsStreamOptions) {
      this.acceptsStreamOptions = false;
    } else if (kind === 'reasoning-required' && this.missingReasoning !== 'text') {
      this.missingReasoning = this.missingReasoning === 'omit' ? 'placeholder' : 'text';
    } else {
      return false;
    }
    return true;
  }
}

// Ollama drops whole messages from the start of a prompt that exceeds its context, and reports no error.
import { MIN_CONTEXT_TOKENS, PROVIDER_PRESETS, type Endpoint } from '../../../plugins/models/contract.ts';
import type { PromptMessage } from './adapters/adapter.ts';
import type { ModelResponse } from './reply.ts';
import { MIN_REPORTED_TOKEN_RATIO, sumNumbers, estimateTokens, isLikelyTruncated } from './tokens.ts';

/** Upper bounds on real tokens per estimated token. Digits and hashes tokenize far worse than the preamble's prose. */
const MAX_PREAMBLE_RATIO = 1.1;
const MAX_MESSAGE_RATIO = 2;
/** An upper estimate of Ollama's allocation for one image. */
const MAX_FILE_TOKENS = 1600;
/** Growth below this many estimated tokens is within the error of the estimate. */
const MIN_MEASURABLE_GROWTH = 200;
const PROBE_PADDING = ' one'.repeat(16);

export interface SentPrompt {
  readonly messages: readonly PromptMessage[];
  readonly preambleTokens: number;
  readonly trimmed: boolean;
}

/** Sends `messages` in place of the prompt's, and returns the input token count that the server reports. */
export type TokenCounter = (messages: readonly PromptMessage[]) => Promise<number | undefined>;

/** Decides, for each request of one run, whether the server read all of it. */
export class TruncationDetector {
  readonly #provider: Endpoint['provider'];
  /** The latest request that was not truncated. */
  #baseline: { readonly estimatedTokens: number; readonly reportedTokens: number } | undefined;

  constructor({ provider }: Pick<Endpoint, 'provider'>) {
    this.#provider = provider;
  }

  /**
   * Token counts alone cannot show the loss of one short message. So where they allow a truncation, the request is
   * repeated with a longer first message: an unchanged count proves that the server did not read that message.
   */
  async isTruncated(prompt: SentPrompt, reply: ModelResponse, countTokens: TokenCounter): Promise<boolean> {
    const { inputTokens: reportedTokens, contextTokens } = reply;
    if (!PROVIDER_PRESETS[this.#provider].selfHosted) return false;
    const isOllama = this.#provider === 'ollama' || reply.isFromOllama;
    const messageTokens = prompt.messages.map(estimateTextTokens);
    const estimatedTokens = prompt.preambleTokens + sumNumbers(messageTokens);
    if (reportedTokens === undefined) return estimatedTokens > (contextTokens ?? Infinity);
    // No context is this small, so the server counts something other than the prompt.
    if (reportedTokens < MIN_CONTEXT_TOKENS) return false;

    // Trimming changes earlier messages, so the difference from the baseline would not be growth.
    const baseline = prompt.trimmed ? undefined : this.#baseline;
    const estimatedGrowth = estimatedTokens - (baseline?.estimatedTokens ?? prompt.preambleTokens);
    const hasGrowthShortfall =
      baseline !== undefined &&
      estimatedGrowth >= MIN_MEASURABLE_GROWTH &&
      reportedTokens - baseline.reportedTokens < estimatedGrowth * MIN_REPORTED_TOKEN_RATIO;
    // This also covers a server that keeps the first message and drops later ones, as LM Studio can.
    if (hasGrowthShortfall && reportedTokens <= baseline.reportedTokens) return true;

    const fileTokens = MAX_FILE_TOKENS * countFiles(prompt.messages);
    const maxPromptTokens =
      fileTokens +
      Math.min(
        (baseline?.reportedTokens ?? prompt.preambleTokens * MAX_PREAMBLE_RATIO) +
          estimatedGrowth * MAX_MESSAGE_RATIO,
        // Ollama stops at the first message that does not fit, so the context is within one message of the count.
        reportedTokens + Math.max(...messageTokens) * MAX_MESSAGE_RATIO,
      );
    // Without the server's own figure, assume the smallest usual context size that holds the count.
    const mayExceedContext = maxPromptTokens > (contextTokens ?? 2 ** Math.ceil(Math.log2(reportedTokens)));
    const isPlausible = reportedTokens >= estimatedTokens * MIN_REPORTED_TOKEN_RATIO;
    const isSuspect =
      hasGrowthShortfall ||
      (isOllama && mayExceedContext) ||
      ((isOllama || isPlausible) && isLikelyTruncated(estimatedTokens, reportedTokens));
    if (isSuspect && (await countTokens(padFirstMessage(prompt.messages))) === reportedTokens) return true;
    this.#baseline = isPlausible ? { estimatedTokens, reportedTokens } : undefined;
    return false;
  }
}

function estimateTextTokens({ content }: PromptMessage): number {
  const parts = typeof content === 'string' ? [content] : content.filter(({ type }) => type !== 'file');
  return estimateTokens(JSON.stringify(parts));
}

function countFiles(messages: readonly PromptMessage[]): number {
  const parts = messages.flatMap((message) => (message.role === 'user' ? message.content : []));
  return parts.filter(({ type }) => type === 'file').length;
}

function padFirstMessage(messages: readonly PromptMessage[]): PromptMessage[] {
  return messages.map((message, index) => {
    if (index > 0 || message.role !== 'user') return message;
    const textIndex = message.content.findLastIndex(({ type }) => type === 'text');
    const content = message.content.map((part, partIndex) =>
      partIndex === textIndex && part.type === 'text' ? { ...part, text: part.text + PROBE_PADDING } : part,
    );
    return { ...message, content };
  });
}

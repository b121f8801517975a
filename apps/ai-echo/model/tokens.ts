import { PROVIDER_PRESETS, type Endpoint } from '../../../plugins/models/contract.ts';
import type { Tool } from '../../../plugins/tool-firewall/contract.ts';
import type { Turn } from '../records.ts';
import { MAX_RESPONSE_TOKEN_RATIO } from './limits.ts';
import { toUserParts } from './messages.ts';
import { SYSTEM_PROMPT } from './system-prompt.ts';
import { describeResults } from './prompt-text.ts';

// Each provider has its own tokenizer, so these are deliberate overestimates.
const ASCII_CHARACTERS_PER_TOKEN = 3.5;
const TOKENS_PER_MESSAGE = 8;
const TOKENS_PER_IMAGE = 1600;
const PDF_BASE64_PER_TOKEN = 50;

export function estimateTokens(text: string): number {
  const asciiCount = text.replaceAll(/[^ -~\s]+/g, '').length;
  return Math.ceil(asciiCount / ASCII_CHARACTERS_PER_TOKEN) + text.length - asciiCount;
}

export function sumNumbers(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function estimateTurnTokens(turn: Turn): number {
  if (turn.type === 'model') {
    const calls = turn.calls.map(({ tool, input }) => tool + JSON.stringify(input));
    const texts = [turn.text, ...calls, ...describeResults(turn.calls).map(({ value }) => value)];
    return sumNumbers(texts.map((text) => TOKENS_PER_MESSAGE + estimateTokens(text)));
  }
  return sumNumbers(
    toUserParts(turn).map((part) => {
      if (part.type === 'text') return TOKENS_PER_MESSAGE + estimateTokens(part.text);
      const base64 = part.mediaType === 'application/pdf' && part.data.type === 'data' ? part.data.data : '';
      return Math.max(TOKENS_PER_IMAGE, Math.ceil(base64.length / PDF_BASE64_PER_TOKEN));
    }),
  );
}

/** Estimates the system prompt and the tool definitions, which precede the conversation in every request. */
export function estimatePreambleTokens(tools: readonly Tool[]): number {
  const texts = tools.map(
    ({ wireName, description, inputSchema }) => wireName + description + JSON.stringify(inputSchema),
  );
  return sumNumbers([SYSTEM_PROMPT, ...texts].map((text) => TOKENS_PER_MESSAGE + estimateTokens(text)));
}

export function getContextTokens({
  provider,
  contextTokens,
}: Pick<Endpoint, 'provider' | 'contextTokens'>): number {
  return contextTokens ?? PROVIDER_PRESETS[provider].contextTokens;
}

export function getMaxResponseTokens(
  { provider }: Pick<Endpoint, 'provider'>,
  contextTokens: number,
): number {
  return Math.min(
    PROVIDER_PRESETS[provider].maxOutputTokens,
    Math.floor(contextTokens * MAX_RESPONSE_TOKEN_RATIO),
  );
}

/** Lower bound on reported tokens per estimated token. No tokenizer is more efficient than this. */
export const MIN_REPORTED_TOKEN_RATIO = 0.45;

/**
 * Ollama silently truncates a prompt to its context size. The count that it then reports is near a power of
 * two.
 */
export function isLikelyTruncated(estimatedTokens: number, reportedTokens: number): boolean {
  const isNearPowerOfTwo = Math.abs(reportedTokens - 2 ** Math.round(Math.log2(reportedTokens))) <= 2;
  return reportedTokens < estimatedTokens * (isNearPowerOfTwo ? 1 : MIN_REPORTED_TOKEN_RATIO);
}

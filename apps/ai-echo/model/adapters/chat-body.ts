import type { ChatDialect } from './chat-dialect.ts';

interface WireMessage {
  readonly role: string;
  readonly content: string | readonly object[] | null;
  readonly reasoning_content?: string | undefined;
}

/** DeepSeek rejects an empty string. */
const REASONING_PLACEHOLDER = ' ';

/** Rewrites the SDK's request body for one server. */
export function applyDialect(
  { max_tokens: maxTokens, messages, ...body }: Record<string, unknown>,
  { maxTokensField, missingReasoning, needsCacheBreakpoints }: ChatDialect,
): Record<string, unknown> {
  const convertMessage = (message: WireMessage, index: number, { length }: WireMessage[]): WireMessage => {
    if (message.role === 'assistant' && missingReasoning !== 'omit')
      return { ...message, reasoning_content: message.reasoning_content || REASONING_PLACEHOLDER };
    // The first breakpoint covers the tools and the system prompt, and the second the conversation.
    return needsCacheBreakpoints && (index === 0 || index === length - 1)
      ? addCacheBreakpoint(message)
      : message;
  };
  return { ...body, [maxTokensField]: maxTokens, messages: (messages as WireMessage[]).map(convertMessage) };
}

function addCacheBreakpoint(message: WireMessage): WireMessage {
  const { content } = message;
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
  return { ...message, content: parts.with(-1, { ...parts.at(-1), cache_control: { type: 'ephemeral' } }) };
}

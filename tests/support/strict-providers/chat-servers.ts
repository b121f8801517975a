import { assertRequest } from './rules.ts';

const isTurnFromReply = ({ tool_calls = [] }, reply) => reply.calls[0]?.id === (tool_calls[0]?.id ?? '');
const getAssistantMessages = ({ messages }) => messages.filter(({ role }) => role === 'assistant');
const MISSING_REASONING = 'The `reasoning_content` in the thinking mode must be passed back to the API.';

/**
 * Server-specific Chat Completions rules, selected by the `server` option. A rejection of kind `dialect` is
 * not a violation, because a client cannot always identify the server before its first rejection.
 */
export const CHAT_SERVERS = {
  // openai/openai.go reads and writes only `reasoning`.
  ollama: {
    reasoningField: 'reasoning',
    fingerprint: 'fp_ollama',
    check(body, replies) {
      for (const message of getAssistantMessages(body)) {
        const reply = replies.find((candidate) => isTurnFromReply(message, candidate));
        assertRequest(
          !reply || message.reasoning === reply.thinking,
          'the reasoning was not sent as `reasoning`',
        );
      }
    },
  },
  // From DeepSeek's thinking mode guide. With `verifiesReasoning`, a placeholder is rejected as a tool call's
  // reasoning.
  deepseek: {
    reasoningField: 'reasoning_content',
    check(body, replies, { verifiesReasoning }) {
      for (const { tool_calls, reasoning_content: reasoning } of getAssistantMessages(body)) {
        const isGenuine = replies.some(({ thinking }) => thinking === reasoning);
        assertRequest(
          reasoning && (isGenuine || !tool_calls || !verifiesReasoning),
          MISSING_REASONING,
          'dialect',
        );
      }
    },
  },
  azure: {
    check: (body) =>
      assertRequest(
        !('max_tokens' in body),
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        'dialect',
      ),
  },
  mistral: {
    check: (body) =>
      assertRequest(!body.stream_options, 'body.stream_options: Extra inputs are not permitted', 'dialect'),
  },
};

/**
 * As in Ollama's server/prompt.go: keeps the system messages and the last message, and drops the oldest
 * others until the prompt fits.
 */
export function truncateMessages(body, contextTokens, countTokens) {
  const messages = [...body.messages];
  const countPromptTokens = () => countTokens(JSON.stringify({ tools: body.tools, messages }));
  while (messages.length > 2 && countPromptTokens() > contextTokens) messages.splice(1, 1);
  return {
    inputTokens: Math.min(countPromptTokens(), contextTokens),
    isTruncated: messages.length < body.messages.length || countPromptTokens() > contextTokens,
  };
}

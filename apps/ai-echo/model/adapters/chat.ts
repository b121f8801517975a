import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { ProviderAdapter, PromptMessage } from './adapter.ts';
import { applyDialect } from './chat-body.ts';
import { metadataExtractor } from './chat-metadata.ts';

const INTERRUPTED_MESSAGE: PromptMessage = {
  role: 'assistant',
  content: [{ type: 'text', text: '(Interrupted.)' }],
};

export const adapter: ProviderAdapter = (modelId, settings, { prompt, ...request }, dialect) => ({
  model: createOpenAICompatible({
    ...settings,
    // Signatures are read under this name, and only those under "google" are sent back.
    name: 'google',
    includeUsage: dialect.acceptsStreamOptions,
    metadataExtractor,
    transformRequestBody: (body) => applyDialect(body, dialect),
  })(modelId),
  request: {
    ...request,
    // Some chat templates reject a user message directly after a tool message.
    prompt: prompt.flatMap((message, index) =>
      message.role === 'user' && prompt[index - 1]?.role === 'tool'
        ? [INTERRUPTED_MESSAGE, message]
        : [message],
    ),
  },
});

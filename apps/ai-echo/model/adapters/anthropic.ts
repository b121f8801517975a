import { createAnthropic } from '@ai-sdk/anthropic';
import type { ProviderAdapter } from './adapter.ts';

const CACHE_BREAKPOINT_OPTIONS = { anthropic: { cacheControl: { type: 'ephemeral' } } };

export const adapter: ProviderAdapter = (modelId, settings, { prompt, ...request }) => ({
  model: createAnthropic(settings)(modelId),
  request: {
    ...request,
    // The first cache breakpoint covers the tools and the system prompt, which trimming never changes; the
    // second covers the conversation.
    prompt: prompt.map((message, index) =>
      index === 0 || index === prompt.length - 1
        ? { ...message, providerOptions: CACHE_BREAKPOINT_OPTIONS }
        : message,
    ),
  },
});

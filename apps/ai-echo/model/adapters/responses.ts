import { createOpenAI } from '@ai-sdk/openai';
import type { ProviderAdapter } from './adapter.ts';

export const adapter: ProviderAdapter = (modelId, settings, request) => ({
  model: createOpenAI(settings).responses(modelId),
  request: {
    ...request,
    // Strict mode would make the model fill in every optional field.
    tools: request.tools?.map((tool) => ({ ...tool, strict: false })),
    // With `store: false`, the adapter requests a reasoning model's reasoning in encrypted form.
    providerOptions: { openai: { store: false } },
  },
});

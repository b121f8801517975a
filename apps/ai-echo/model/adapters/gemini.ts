import { createGoogle } from '@ai-sdk/google';
import type { ProviderAdapter } from './adapter.ts';

export const adapter: ProviderAdapter = (modelId, settings, request) => ({
  model: createGoogle(settings)(modelId),
  request,
});

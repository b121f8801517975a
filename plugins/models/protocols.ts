import type { ProviderProtocol } from './providers.ts';

interface ProtocolConfig {
  readonly getChatPath: (model: string) => string;
  readonly getListPath: (cursor: string | undefined) => string;
  readonly headers?: Record<string, string>;
  readonly getAuthHeaders: (apiKey: string) => Record<string, string>;
}

const getBearerHeaders = (apiKey: string): Record<string, string> => ({ authorization: `Bearer ${apiKey}` });
const createListPathBuilder =
  (sizeParameter: string, cursorParameter: string) =>
  (cursor: string | undefined): string =>
    `/models?${new URLSearchParams({ [sizeParameter]: '1000', ...(cursor && { [cursorParameter]: cursor }) })}`;

// The caller controls neither the URL nor the headers, so a key cannot be sent elsewhere.
export const PROTOCOL_CONFIGS: Record<ProviderProtocol, ProtocolConfig> = {
  anthropic: {
    getChatPath: () => '/messages',
    getListPath: createListPathBuilder('limit', 'after_id'),
    headers: { 'anthropic-version': '2023-06-01', 'anthropic-dangerous-direct-browser-access': 'true' },
    getAuthHeaders: (apiKey) => ({ 'x-api-key': apiKey }),
  },
  responses: {
    getChatPath: () => '/responses',
    getListPath: () => '/models',
    getAuthHeaders: getBearerHeaders,
  },
  gemini: {
    getChatPath: (model) =>
      `/models/${encodeURIComponent(model.replace(/^models\//, '').toWellFormed())}:streamGenerateContent?alt=sse`,
    getListPath: createListPathBuilder('pageSize', 'pageToken'),
    getAuthHeaders: (apiKey) => ({ 'x-goog-api-key': apiKey }),
  },
  chat: {
    getChatPath: () => '/chat/completions',
    getListPath: () => '/models',
    getAuthHeaders: getBearerHeaders,
  },
};

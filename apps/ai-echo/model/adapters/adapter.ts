import type { LanguageModel } from 'ai';
import type { ChatDialect } from './chat-dialect.ts';

// Adapters are called directly. The SDK's own loop would retry, download URLs and run tool calls in parallel.
export type ProviderModel = Extract<LanguageModel, { specificationVersion: 'v4' }>;
type ModelRequest = Parameters<ProviderModel['doStream']>[0];
export type PromptMessage = ModelRequest['prompt'][number];
export type ContentPart<Role extends PromptMessage['role']> = Extract<
  PromptMessage,
  { role: Role }
>['content'][number];
export type ProviderOptions = NonNullable<ModelRequest['providerOptions']>;
export type StreamPart =
  Awaited<ReturnType<ProviderModel['doStream']>>['stream'] extends ReadableStream<infer Part> ? Part : never;

interface AdapterSettings {
  readonly baseURL: string;
  /** A placeholder. The models plugin adds the real key. */
  readonly apiKey: string;
  readonly fetch: typeof fetch;
}

/** Prepares one request, in one provider's wire format. */
export type ProviderAdapter = (
  modelId: string,
  settings: AdapterSettings,
  request: ModelRequest,
  dialect: ChatDialect,
) => { readonly model: ProviderModel; readonly request: ModelRequest };

import * as z from 'zod';
import { parseStoredJson } from '../../lib/json/stored-json.ts';
import type { ListedModel, ModelListResponse } from './contract.ts';
import { MAX_MODEL_LIST_PAGES, MIN_CONTEXT_TOKENS } from './limits.ts';
import { PROVIDER_PRESETS, type ProviderProtocol } from './providers.ts';
import { readBufferedResponse, sendRequest, type ProviderServer } from './send.ts';
import { PROTOCOL_CONFIGS } from './protocols.ts';

interface ModelPage {
  readonly models: ListedModel[];
  readonly cursor?: string | undefined;
}

/** Servers differ in every field but the id, and one invalid field must not fail the entire list. */
const toLenientOptional = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
  schema.optional().catch(undefined);
const ContextSize = toLenientOptional(z.int().min(MIN_CONTEXT_TOKENS));

const AnthropicPage = z
  .object({
    data: z.array(z.object({ id: z.string(), max_input_tokens: ContextSize })),
    has_more: toLenientOptional(z.boolean()),
    last_id: toLenientOptional(z.string()),
  })
  .transform(({ data, has_more, last_id }) => ({
    models: data.map(({ id, max_input_tokens }) => ({ id, contextTokens: max_input_tokens })),
    cursor: has_more ? last_id : undefined,
  }));

const GeminiPage = z
  .object({
    models: z.array(
      z.object({
        name: z.string(),
        inputTokenLimit: ContextSize,
        supportedGenerationMethods: toLenientOptional(z.array(z.string())),
      }),
    ),
    nextPageToken: toLenientOptional(z.string()),
  })
  .transform(({ models, nextPageToken }) => ({
    models: models
      .filter((model) => model.supportedGenerationMethods?.includes('generateContent') ?? true)
      .map(({ name, inputTokenLimit }) => ({
        id: name.replace(/^models\//, ''),
        contextTokens: inputTokenLimit,
      })),
    cursor: nextPageToken,
  }));

const OpenAiModels = z.array(
  z.object({
    id: z.string(),
    context_length: ContextSize,
    context_window: ContextSize,
    max_model_len: ContextSize,
    supported_parameters: toLenientOptional(z.array(z.string())),
  }),
);

const OpenAiPage = z
  // With no models, Ollama's `data` is null. Some servers send the bare list.
  .union([z.object({ data: OpenAiModels.nullable() }).transform(({ data }) => data ?? []), OpenAiModels])
  .transform((models) => ({
    models: models
      .filter((model) => model.supported_parameters?.includes('tools') ?? true)
      .map(({ id, ...sizes }) => ({
        id,
        contextTokens: sizes.context_length ?? sizes.context_window ?? sizes.max_model_len,
      }))
      .toSorted((first, second) => first.id.localeCompare(second.id, 'en')),
  }));

const PAGE_SCHEMAS: Record<ProviderProtocol, z.ZodType<ModelPage>> = {
  anthropic: AnthropicPage,
  responses: OpenAiPage,
  gemini: GeminiPage,
  chat: OpenAiPage,
};

export async function fetchModels(server: ProviderServer, signal: AbortSignal): Promise<ModelListResponse> {
  const { protocol } = PROVIDER_PRESETS[server.provider];
  const models = new Map<string, ListedModel>();
  let cursor: string | undefined;
  for (let pageCount = 0; pageCount < MAX_MODEL_LIST_PAGES; pageCount++) {
    const response = await sendRequest(server, PROTOCOL_CONFIGS[protocol].getListPath(cursor), signal);
    if (!(response instanceof Response)) return response;
    const bufferedResponse = await readBufferedResponse(response, server);
    const page = response.ok ? parseStoredJson(PAGE_SCHEMAS[protocol], bufferedResponse.text) : undefined;
    if (!page) return bufferedResponse;
    for (const model of page.models) models.set(model.id, model);
    if (!page.cursor || page.cursor === cursor) break;
    cursor = page.cursor;
  }
  return { models: [...models.values()] };
}

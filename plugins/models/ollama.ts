import * as z from 'zod';
import { parseStoredJson } from '../../lib/json/stored-json.ts';
import { CONTEXT_QUERY_TIMEOUT_MS, MIN_CONTEXT_TOKENS } from './limits.ts';

const RunningModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.int().optional() })),
});

const normalizeModelName = (name: string): string => name.toLowerCase().replace(/:latest$/, '');

/**
 * The context size with which Ollama has loaded `model`, which its Chat Completions API neither accepts nor
 * reports. Undefined for a cloud model, an old version, or a proxy that forwards only `/v1`.
 */
export async function fetchLoadedContextTokens(
  model: string,
  fetchPath: (path: string, signal: AbortSignal) => Promise<Response>,
  signal: AbortSignal,
): Promise<number | undefined> {
  const text = await fetchPath(
    '/api/ps',
    AbortSignal.any([signal, AbortSignal.timeout(CONTEXT_QUERY_TIMEOUT_MS)]),
  )
    .then((response) => response.text())
    .catch(() => '');
  const contextTokens = parseStoredJson(RunningModels, text)?.models.find(
    ({ name }) => normalizeModelName(name) === normalizeModelName(model),
  )?.context_length;
  return contextTokens !== undefined && contextTokens >= MIN_CONTEXT_TOKENS ? contextTokens : undefined;
}

import { pluralize } from '../../../lib/text/text.ts';
import { unwrap, type Client } from '../../../microkernel/index.ts';
import {
  listModels,
  PROVIDER_PRESETS,
  tryEndpoint,
  type EndpointInput,
  type ListedModel,
} from '../../../plugins/models/contract.ts';
import { ChatDialect } from './adapters/chat-dialect.ts';
import { createTransportError, ModelError } from './failures.ts';
import type { ModelResponse } from './reply.ts';
import { sendModelRequest, type ModelRequest } from './request.ts';
import { createSampleTools } from './sample-tools.ts';
import { StallDetector, type Clock, type WaitListener } from './stall-detector.ts';
import {
  getContextTokens,
  getMaxResponseTokens,
  estimatePreambleTokens,
  isLikelyTruncated,
} from './tokens.ts';

/** The minimum context size, beyond the tool definitions, that a run needs. */
const MIN_WORKING_TOKENS = 2000;
const MAX_REPLY_TOKENS = 16;

const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

export async function fetchModelList(
  operator: Client,
  draft: EndpointInput,
  signal: AbortSignal,
  onWait?: WaitListener,
): Promise<ListedModel[]> {
  const { endpointId, provider, baseUrl, apiKey, locality, viaExtension } = draft;
  const destination = { provider, baseUrl, viaExtension };
  const stallDetector = new StallDetector(draft, SYSTEM_CLOCK, { onWait, loadsModel: false });
  const result = await operator.call(
    listModels,
    { ...destination, endpointId, apiKey, locality },
    { signal: AbortSignal.any([signal, stallDetector.signal]) },
  );
  stallDetector.dispose();
  stallDetector.signal.throwIfAborted();
  const response = unwrap(result);
  if ('models' in response) return response.models;
  throw createTransportError(response, destination, Date.now());
}

/**
 * Sends one request of a typical run's size, for a one-word reply. Returns a summary of the result, or throws
 * with the cause.
 */
export async function testConnection(
  operator: Client,
  draft: EndpointInput,
  signal: AbortSignal,
  onWait?: WaitListener,
): Promise<string> {
  const tools = createSampleTools();
  const requiredTokens = estimatePreambleTokens(tools) + MIN_WORKING_TOKENS;
  const contextSize = getContextTokens(draft);
  if (requiredTokens > contextSize - getMaxResponseTokens(draft, contextSize)) {
    throw new Error(
      `A context size of ${pluralize(contextSize, 'token')} is too small: the tools and a short exchange take about ${requiredTokens.toLocaleString('en')}, before the reply. Raise it, or choose another model.`,
    );
  }
  // Only a self-hosted server is likely to have a smaller context than its model supports.
  const padding = PROVIDER_PRESETS[draft.provider].selfHosted ? ' one'.repeat(MIN_WORKING_TOKENS) : '';
  const text = `${padding}\nThis is a connection test. Reply with the word OK.`.trim();
  const { inputTokens, contextTokens } = await sendWithDialectRetry({
    endpoint: draft,
    dialect: new ChatDialect(draft),
    send: (request, options) => operator.call(tryEndpoint, { ...request, draft }, options),
    messages: [{ role: 'user', content: [{ type: 'text', text }] }],
    tools,
    maxOutputTokens: MAX_REPLY_TOKENS,
    clock: SYSTEM_CLOCK,
    signal,
    onWait,
  });
  const successMessage = `${draft.model} answered, and accepts tools.`;
  if (!padding) return successMessage;
  if (inputTokens === undefined)
    return `${successMessage} It reports no token counts, so its context size was not checked.`;
  if (isLikelyTruncated(requiredTokens, inputTokens)) {
    const evidence = `It read only ${pluralize(inputTokens, 'token')} of about ${requiredTokens.toLocaleString('en')}.`;
    throw new ModelError('context', draft, evidence);
  }
  if (contextTokens === undefined || contextTokens >= contextSize) return successMessage;
  return `${successMessage} The server gives it a context of only ${pluralize(contextTokens, 'token')}, which long tasks will exceed. ${PROVIDER_PRESETS[draft.provider].selfHosted?.raiseContextHint}`;
}

/** Retries the request while each rejection changes the dialect. */
async function sendWithDialectRetry(modelRequest: ModelRequest): Promise<ModelResponse> {
  for (;;) {
    try {
      return await sendModelRequest(modelRequest);
    } catch (error) {
      if (!(error instanceof ModelError && modelRequest.dialect.adaptTo(error))) throw error;
    }
  }
}

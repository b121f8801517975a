import { pluralize } from '../../../lib/text/text.ts';
import type { Environment } from '../../../microkernel/index.ts';
import { requestModel, type Endpoint } from '../../../plugins/models/contract.ts';
import type { Agent } from '../../../plugins/tool-firewall/contract.ts';
import { pinEndpoint } from '../endpoint-pin.ts';
import { ModelError, type ModelErrorKind } from './failures.ts';
import type { PromptBuilder, ModelPrompt } from './history.ts';
import { RETRY_DELAYS_MS } from './limits.ts';
import type { RunBudgetTracker } from './meter.ts';
import type { ModelResponseWriter } from './reply-writer.ts';
import type { ModelResponse, ResponseChunkListener } from './reply.ts';
import { sendModelRequest } from './request.ts';
import { estimateTokens } from './tokens.ts';
import type { TruncationDetector } from './truncation.ts';

export interface StepContext {
  readonly agent: Agent;
  readonly endpoint: Endpoint;
  readonly environment: Environment;
  readonly history: PromptBuilder;
  readonly truncationDetector: TruncationDetector;
  readonly budget: RunBudgetTracker;
  readonly writer: ModelResponseWriter;
  readonly signal: AbortSignal;
  readonly beforeRequest: (() => Promise<void>) | undefined;
}

/** The retryable failure kinds, each with its label for the meter. */
const TRANSIENT_FAILURE_LABELS: Partial<Record<ModelErrorKind, string>> = {
  'rate-limit': 'Rate limited',
  server: 'The endpoint failed',
  dropped: 'The connection broke',
  down: 'No answer',
  cors: 'No readable answer',
};

/** Retries until one reply is complete. No tool call has run by then, so a retry has no side effects. */
export async function fetchModelResponse(step: StepContext): Promise<ModelResponse> {
  const { agent, history, budget, writer, signal } = step;
  for (let retryCount = 0; ;) {
    await step.beforeRequest?.();
    signal.throwIfAborted();
    const prompt = history.buildPrompt(agent.tools());
    budget.assertCanSend(prompt.tokens);
    try {
      const reply = await attemptRequest(step, prompt);
      if (!(await isTruncated(step, prompt, reply))) return reply;
      // The model has not read all of its instructions, so its reply is discarded.
      if (reply.contextTokens === undefined || !history.reduceContext(reply.contextTokens))
        throw createTruncationError(step.endpoint, prompt, reply);
      writer.abandonAttempt();
    } catch (error) {
      writer.abandonAttempt();
      if (!(error instanceof ModelError)) throw error;
      if (!history.adaptToFailure(error, prompt)) await waitToRetry(step, error, retryCount++);
    }
  }
}

async function attemptRequest(step: StepContext, prompt: ModelPrompt): Promise<ModelResponse> {
  const { budget, writer } = step;
  const { trimmed } = prompt;
  budget.updateMeter({
    context: { used: prompt.tokens, limit: prompt.contextTokens },
    trimmed,
    retry: undefined,
  });
  const reply = await sendPrompt(step, prompt, (type, chunk) => type === 'text' && writer.append(chunk));
  budget.updateMeter({ context: { used: reply.inputTokens ?? prompt.tokens, limit: prompt.contextTokens } });
  return reply;
}

async function sendPrompt(
  { agent, endpoint, environment, history, budget, signal }: StepContext,
  { messages, maxOutputTokens, tokens }: ModelPrompt,
  listener?: ResponseChunkListener,
): Promise<ModelResponse> {
  let streamedText = '';
  let reply: ModelResponse | undefined;
  try {
    reply = await sendModelRequest({
      endpoint,
      dialect: history.dialect,
      send: (request, options) => agent.call(requestModel, { ...request, ...pinEndpoint(endpoint) }, options),
      messages,
      tools: agent.tools(),
      maxOutputTokens,
      clock: environment,
      signal,
      listener: (type, chunk) => {
        streamedText += chunk;
        listener?.(type, chunk);
      },
      onWait: (waitNotice) => budget.updateMeter({ waitNotice }),
    });
    return reply;
  } finally {
    // A rejected request is not billed, but an interrupted reply is.
    if (reply || streamedText !== '')
      budget.recordTokens(
        (reply?.inputTokens ?? tokens) + (reply?.outputTokens ?? estimateTokens(streamedText)),
      );
  }
}

function isTruncated(step: StepContext, prompt: ModelPrompt, reply: ModelResponse): Promise<boolean> {
  return step.truncationDetector.isTruncated(prompt, reply, async (messages) => {
    await step.beforeRequest?.();
    step.budget.assertCanSend(prompt.tokens);
    return (await sendPrompt(step, { ...prompt, messages, maxOutputTokens: 1 })).inputTokens;
  });
}

/** Not a `ModelError`, because a retry would have to guess the server's context size. */
function createTruncationError(
  endpoint: Endpoint,
  prompt: ModelPrompt,
  { inputTokens }: ModelResponse,
): Error {
  const detail =
    inputTokens === undefined
      ? undefined
      : `It read only ${pluralize(inputTokens, 'token')} of about ${prompt.tokens.toLocaleString('en')}.`;
  const { message } = new ModelError('context', endpoint, detail);
  return new Error(`${message} The server truncated the request, so nothing in its reply was run.`);
}

async function waitToRetry(
  { environment, budget, signal }: StepContext,
  failure: ModelError,
  retryCount: number,
): Promise<void> {
  const cause = TRANSIENT_FAILURE_LABELS[failure.kind];
  const backoffMs = RETRY_DELAYS_MS[retryCount];
  // After a successful step, missing CORS headers indicate a gateway's error page, which is transient.
  const isPermanent = failure.kind === 'cors' && budget.meter.steps.used === 1;
  if (cause === undefined || backoffMs === undefined || isPermanent) throw failure;
  const delayMs = failure.retryAfterMs ?? backoffMs;
  if (delayMs >= budget.remainingMs) {
    const delayText = pluralize(Math.ceil(delayMs / 1000), 'second');
    throw new Error(`${failure.message} Waiting ${delayText} would take the run past its time limit.`, {
      cause: failure,
    });
  }
  budget.updateMeter({ retry: { at: environment.now() + delayMs, cause } });
  await new Promise<void>((resolve) => {
    const stopWaiting = (): void => {
      cancelTimer();
      signal.removeEventListener('abort', stopWaiting);
      resolve();
    };
    const cancelTimer = environment.after(delayMs, stopWaiting);
    signal.addEventListener('abort', stopWaiting);
    if (signal.aborted) stopWaiting();
  });
}

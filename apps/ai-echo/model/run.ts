import type { Environment } from '../../../microkernel/index.ts';
import type { Endpoint } from '../../../plugins/models/contract.ts';
import type { Agent } from '../../../plugins/tool-firewall/contract.ts';
import type { ToolCall, Turn } from '../records.ts';
import { recordCallOutcome, runRecordedCall, type TranscriptWriter } from '../transcript.ts';
import { parseToolCalls, type RequestedToolCall } from './calls.ts';
import { ModelError } from './failures.ts';
import { PromptBuilder } from './history.ts';
import { LoopGuard } from './loop-guard.ts';
import { RunBudgetTracker, type RunUsage } from './meter.ts';
import { ReplayableResponse } from './replay.ts';
import { ModelResponseWriter } from './reply-writer.ts';
import { getResponseText } from './reply.ts';
import { fetchModelResponse } from './step.ts';
import { getContextTokens } from './tokens.ts';
import { TruncationDetector } from './truncation.ts';
import { NOT_RUN_FAILURE } from './prompt-text.ts';

export type { RunUsage } from './meter.ts';

export interface RunOptions {
  /** The existing turns that may be sent to the model. The run appends its own turns. */
  readonly previousTurns: readonly Turn[];
  readonly environment: Environment;
  readonly onMeter: (meter: RunUsage) => void;
  /** Awaited before every request, retries included. It throws to end the run. */
  readonly beforeRequest?: (() => Promise<void>) | undefined;
  readonly agent: Agent;
  readonly endpoint: Endpoint;
  readonly transcript: TranscriptWriter;
  readonly signal: AbortSignal;
}

/** The tool loop. Throws, with a message for the operator, if the run cannot finish. */
export async function runModel(options: RunOptions): Promise<void> {
  const { agent, endpoint, environment, transcript, beforeRequest } = options;
  const history = new PromptBuilder(options.previousTurns, endpoint);
  const budget = new RunBudgetTracker(
    endpoint.limits,
    getContextTokens(endpoint),
    environment,
    options.onMeter,
  );
  const guard = new LoopGuard();
  const truncationDetector = new TruncationDetector(endpoint);
  for (;;) {
    options.signal.throwIfAborted();
    const writer = new ModelResponseWriter(transcript, environment, endpoint.locality);
    const reply = await budget.runStep(options.signal, (signal) =>
      fetchModelResponse({
        agent,
        endpoint,
        environment,
        history,
        truncationDetector,
        budget,
        writer,
        signal,
        beforeRequest,
      }),
    );
    const calls = parseToolCalls(reply, () => environment.randomHex(8));
    if (reply.finishReason === 'filtered' || (reply.finishReason === 'length' && calls.length === 0)) {
      writer.abandonAttempt();
      throw reply.finishReason === 'filtered'
        ? new ModelError('filtered', endpoint)
        : new Error('The reply reached the model’s length limit. Continue, or ask for less at a time.');
    }
    const turn = {
      type: 'model',
      text: getResponseText(reply),
      replay: new ReplayableResponse(reply, endpoint),
    } as const;
    writer.finish({ ...turn, calls: calls.map(({ toolCall }) => toolCall) });
    // Saved before the calls run, so that after a crash the record lists the calls that may have run.
    await transcript.save();
    if (calls.length === 0) {
      // An empty reply is valid after tool calls.
      if (turn.text.trim() !== '' || budget.meter.steps.used > 1) return;
      throw new Error('The model sent an empty reply. Try again, or choose another model.');
    }
    history.add({ ...turn, calls: await runCallsInOrder(calls, options, guard) });
  }
}

async function runCallsInOrder(
  calls: readonly RequestedToolCall[],
  { agent, transcript, signal }: RunOptions,
  guard: LoopGuard,
): Promise<ToolCall[]> {
  const tools = agent.tools();
  const completedCalls: ToolCall[] = [];
  try {
    for (const { toolCall, error } of calls) {
      signal.throwIfAborted();
      // The kernel accepts a tool's `name` or its `wireName`, so normalize it for repeat detection.
      const tool = tools.find(({ name }) => name === toolCall.tool)?.wireName ?? toolCall.tool;
      guard.assertCallAllowed(tool, toolCall.input);
      const call = error
        ? recordCallOutcome(transcript, toolCall, { result: { ok: false, error } })
        : await runRecordedCall(transcript, agent, toolCall, { signal });
      completedCalls.push(call);
      await transcript.save();
      guard.recordOutcome(tool, toolCall.input, call);
    }
    return completedCalls;
  } catch (error) {
    for (const { toolCall } of calls.slice(completedCalls.length))
      recordCallOutcome(transcript, toolCall, { result: { ok: false, error: NOT_RUN_FAILURE } });
    await transcript.save();
    throw error;
  }
}

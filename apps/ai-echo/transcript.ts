import type { CallOptions, Client, Result, CallDecision } from '../../microkernel/index.ts';
import type { ToolCall, Turn } from './records.ts';

/** The log of turns that a run or an action writes to. */
export interface TranscriptWriter {
  turns(): readonly Turn[];
  add(turn: Turn): void;
  /** Merges `change` into the last turn. */
  amend(change: Partial<Omit<Extract<Turn, { type: 'model' }>, 'type'>>): void;
  /** Resolves once all turns written so far are stored. */
  save(): Promise<void>;
  /** The `fileIds` of a call that has just ended. */
  findFileIds?(call: ToolCall): Promise<ToolCall['fileIds']>;
}

type CallOutcome = Partial<CallDecision> & Pick<ToolCall, 'fileIds'> & { readonly result: Result<unknown> };

function getLastTurnCalls(transcript: TranscriptWriter): ToolCall[] {
  const lastTurn = transcript.turns().at(-1);
  return lastTurn && 'calls' in lastTurn ? lastTurn.calls : [];
}

/** Executes `toolCall`, which must be in the last turn, and records its result there. */
export async function runRecordedCall(
  transcript: TranscriptWriter,
  client: Client,
  toolCall: ToolCall,
  options: CallOptions,
): Promise<ToolCall & CallOutcome> {
  let decision: CallDecision | undefined;
  const onEnd = (reportedDecision: CallDecision): unknown => (decision = reportedDecision);
  const result = await client.call(toolCall.tool, toolCall.input, { ...options, onEnd });
  // Without ids, the files are matched by path and hash. The result must be recorded either way.
  const fileIds = await transcript.findFileIds?.({ ...toolCall, result }).catch(() => undefined);
  return recordCallOutcome(transcript, toolCall, { ...decision, result, ...(fileIds && { fileIds }) });
}

/** Records the outcome of `toolCall`, which must be in the last turn. */
export function recordCallOutcome(
  transcript: TranscriptWriter,
  toolCall: ToolCall,
  outcome: CallOutcome,
): ToolCall & CallOutcome {
  const completedCall = { ...toolCall, ...outcome };
  transcript.amend({
    calls: getLastTurnCalls(transcript).map((call) => (call === toolCall ? completedCall : call)),
  });
  return completedCall;
}

export function recordCall(transcript: TranscriptWriter, tool: string, input: unknown): ToolCall {
  const calls = getLastTurnCalls(transcript);
  const toolCall = { callId: String(calls.length), tool, input };
  transcript.amend({ calls: [...calls, toolCall] });
  return toolCall;
}

import { isObject } from '../../../lib/json/objects.ts';
import { toCanonicalJson, getErrorMessage, type CallFailure } from '../../../microkernel/index.ts';
import { requestModel } from '../../../plugins/models/contract.ts';
import type { ToolCall } from '../records.ts';
import type { ModelResponse } from './reply.ts';

/**
 * A tool call in a model's reply. If `error` is set, it is returned as the result and the call never reaches
 * the kernel.
 */
export interface RequestedToolCall {
  readonly toolCall: ToolCall;
  readonly error: CallFailure | undefined;
}

const createInputFailure = (message: string): CallFailure => ({ code: 'invalid-input', message });

const TRUNCATED_CALL_FAILURE = createInputFailure(
  'The reply reached the length limit inside this call’s arguments, so it was not run. Send less at a time.',
);
const TRUNCATED_REPLY_FAILURE: CallFailure = {
  code: 'cancelled',
  message: 'This call was not run, because its reply reached the length limit. Send it again.',
};
// The agent holds the `requestModel` capability only for the run's own metered requests, so the model may not
// call it.
const UNKNOWN_TOOL_FAILURE: CallFailure = {
  code: 'no-capability',
  message: 'That is not one of your tools.',
};

export function parseToolCalls(
  { parts, finishReason }: ModelResponse,
  generateId: () => string,
): RequestedToolCall[] {
  const calls = parts.filter((part) => part.type === 'call');
  const usedIds = new Set(['']);
  return calls.map((call) => {
    const callId = usedIds.has(call.id) ? generateId() : call.id;
    usedIds.add(callId);
    const tool = call.name.toWellFormed();
    const { input, error } = parseArguments(call.isComplete ? call.text : undefined);
    const toolCall = { callId, tool, input };
    // Truncated arguments can still parse, if only as an empty object.
    if (finishReason === 'length')
      return {
        toolCall,
        error: error || call === calls.at(-1) ? TRUNCATED_CALL_FAILURE : TRUNCATED_REPLY_FAILURE,
      };
    return {
      toolCall,
      error: [requestModel.name, requestModel.wireName].includes(tool) ? UNKNOWN_TOOL_FAILURE : error,
    };
  });
}

function parseArguments(text: string | undefined): { input: unknown; error?: CallFailure } {
  if (text?.trim() === '') return { input: {} };
  const remedy = 'Send the call again, with one JSON object as its arguments.';
  try {
    const input: unknown = JSON.parse(text ?? '');
    // Throws on values that JSON can express but not round-trip, such as 1e999.
    toCanonicalJson(input);
    return isObject(input)
      ? { input }
      : { input, error: createInputFailure(`The arguments are not an object. ${remedy}`) };
  } catch (parseError) {
    // The parser's message quotes `text`, which may be content that must not be stored in a conversation.
    const positionText = / at position \d+/.exec(getErrorMessage(parseError))?.[0] ?? '';
    return {
      input: text?.toWellFormed() ?? '',
      error: createInputFailure(`The arguments are not valid JSON${positionText}. ${remedy}`),
    };
  }
}

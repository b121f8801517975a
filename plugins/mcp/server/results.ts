import { isObject } from '../../../lib/json/objects.ts';
import { describeValue } from '../../../lib/text/tool-text.ts';
import type { ErrorCode } from '../../../microkernel/index.ts';
import type { Tool } from '../../tool-firewall/contract.ts';
import type { CallOutcome } from './protocol.ts';

export const WAIT_TOOL: Tool = {
  name: 'wait',
  wireName: 'wait',
  description: 'Go on waiting for a call that returned "pending" while the operator decides.',
  inputSchema: {
    type: 'object',
    properties: { handle: { type: 'string' } },
    required: ['handle'],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
};

export const createFailedOutcome = (code: ErrorCode, message: string): CallOutcome => ({
  ok: false,
  error: { code, message },
});

/** `approveIn` is set if the desktop's card cannot approve the call. */
export function createPendingOutcome(handle: string, approveIn?: string): CallOutcome {
  const instruction = approveIn === undefined ? 'look at the WebGPU OS tab' : `answer in ${approveIn}`;
  const message = `The operator has not decided yet. Tell them to ${instruction}, and call wait with {"handle":"${handle}"}. Do not repeat the call.`;
  return { ok: false, pending: true, handle, message, ...(approveIn !== undefined && { approveIn }) };
}

export function formatOutcome(outcome: CallOutcome): string {
  if (outcome.ok) return describeValue(outcome.value);
  return 'error' in outcome
    ? `${outcome.error.code}: ${outcome.error.message}`
    : `pending: ${outcome.message}`;
}

export interface McpToolResult {
  [field: string]: unknown;
  readonly content: { type: 'text'; text: string }[];
  readonly structuredContent: Record<string, unknown>;
  readonly isError?: true;
}

export function toMcpToolResult(outcome: CallOutcome): McpToolResult {
  const content = [{ type: 'text' as const, text: formatOutcome(outcome) }];
  if (outcome.ok) {
    const { value } = outcome;
    // Older clients accept only an object as `structuredContent`.
    return { content, structuredContent: isObject(value) ? value : { value } };
  }
  const { ok: _ok, ...structuredContent } = outcome;
  return { content, structuredContent, ...('error' in outcome && { isError: true }) };
}

export function toMcpTool({
  wireName,
  description,
  inputSchema,
  annotations,
}: Tool): Pick<Tool, 'name' | 'description' | 'annotations'> & { inputSchema: { type: 'object' } } {
  return { name: wireName, description, inputSchema: { ...inputSchema, type: 'object' }, annotations };
}

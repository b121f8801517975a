import {
  describeIssues,
  getErrorMessage,
  OsError,
  type Call,
  type Client,
  type Handler,
  type Syscall,
} from '../../../microkernel/index.ts';
import type { PluginCallOutcome } from '../protocol.ts';

export interface RegisteredTool {
  readonly syscall: Syscall;
  readonly handler: Handler;
}

/**
 * A placeholder `Call`: the kernel has already authorised the call, and does not disclose the caller to the
 * plugin.
 */
function createCall(client: Client, signal: AbortSignal): Call {
  return {
    principal: { kind: 'agent', id: 'agent', title: 'An agent' },
    connection: signal,
    signal,
    approvedDigest: undefined,
    client,
    callerClass: 'operator',
    callerUntrusted: undefined,
    author: 'agent:agent',
    quota: undefined,
    isCallerRemote: false,
    reclassify: () => undefined,
    canAccessTarget: () => true,
    canAccessClass: () => true,
    classify: () => undefined,
    markUntrusted: () => undefined,
    deferCall: () => {
      throw new OsError('unavailable', 'A sandboxed plugin cannot leave a call open.');
    },
  };
}

export async function runTool(
  loadTool: () => Promise<RegisteredTool | undefined>,
  rawInput: unknown,
  client: Client,
  signal: AbortSignal,
): Promise<PluginCallOutcome> {
  try {
    const tool = await loadTool();
    if (!tool) throw new OsError('not-found', 'The plugin has no handler for that tool.');
    const { syscall, handler } = tool;
    const input = syscall.input.safeParse(rawInput);
    if (!input.success) throw new OsError('invalid-input', describeIssues(input.error));
    const call = createCall(client, signal);
    const value = syscall.output.parse(await handler.run(input.data, call, {}));
    if ((await handler.readback?.(value, input.data, call, {})) === false)
      throw new Error(`${syscall.name}: the readback did not match the result.`);
    return { ok: true, value };
  } catch (error) {
    const code = error instanceof OsError ? error.code : 'outcome-unknown';
    return { ok: false, error: { code, message: getErrorMessage(error) } };
  }
}

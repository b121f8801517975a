import { text } from 'node:stream/consumers';
import { parseUserJson } from '../../lib/json/user-json.ts';
import { getErrorMessage } from '../../microkernel/index.ts';
import { createFailedOutcome, formatOutcome, type CallOutcome } from '../../plugins/mcp/contract.ts';
import { getPairingCode, type ConnectOptions } from './connect.ts';
import { RelayClient } from './relay-client.ts';
import { printError, printJson, printText } from './terminal.ts';

export interface CallCommandOptions extends Omit<ConnectOptions, 'client' | 'persistent'> {
  readonly timeoutMs: number;
  readonly asText: boolean;
}

const EXIT_CODES = { ok: 0, failed: 1, pending: 2 };

/** Prints the call's result, or the tool list if `tool` is undefined. Returns the exit code. */
export async function callFromShell(
  tool: string | undefined,
  json: string,
  { timeoutMs, asText, ...connectOptions }: CallCommandOptions,
): Promise<number> {
  const options = { ...connectOptions, client: 'Command line', persistent: false };
  const relay = new RelayClient(options);
  const callTool = async (name: string): Promise<CallOutcome> => {
    const input = parseUserJson(json === '-' ? await text(process.stdin) : json, 'The input');
    const printPairingCode = (code: string): void =>
      printError(`Waiting for the operator, in the WebGPU OS tab. This client's code is ${code}.`);
    const onWaiting = (approveIn: string | undefined): void => {
      if (approveIn === undefined) void getPairingCode(options).then(printPairingCode, () => undefined);
      else printError(`Waiting for the operator, in ${approveIn}.`);
    };
    return relay.call(name, input, { timeoutMs, onWaiting });
  };
  try {
    if (tool === undefined) {
      const lines = (await relay.listTools()).map(({ wireName: name, description, inputSchema }) =>
        JSON.stringify({ name, description, inputSchema }),
      );
      printJson(`[\n${lines.join(',\n')}\n]`);
      return EXIT_CODES.ok;
    }
    const outcome = await callTool(tool).catch((error: unknown) =>
      createFailedOutcome(
        'invalid-input',
        `${getErrorMessage(error)} Put it in single quotes, or give - and pipe it in.`,
      ),
    );
    if (asText) printText(formatOutcome(outcome));
    else printJson(JSON.stringify(outcome));
    return outcome.ok ? EXIT_CODES.ok : 'error' in outcome ? EXIT_CODES.failed : EXIT_CODES.pending;
  } finally {
    relay.close();
  }
}

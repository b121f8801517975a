// Builds the `PluginContext` inside the worker. This code is bundled with the plugin, so the sandbox does not
// trust it.
import { ActiveRequestRegistry } from '../../../lib/rpc/running-requests.ts';
import {
  getErrorMessage,
  OsError,
  systemEnvironment,
  createTypedClient,
  unwrap,
  type Plugin,
  type PluginContext,
  type Token,
} from '../../../microkernel/index.ts';
import type { PluginWindow } from '../contract.ts';
import { MAX_MESSAGE_CHARACTERS } from '../limits.ts';
import type { MessageFromPlugin, PluginIntent, MessageToPlugin } from '../protocol.ts';
import { WINDOW_SERVICE_ID } from '../records.ts';
import { RequestQueue, MESSAGE_TOO_LARGE_FAILURE } from './request-queue.ts';
import { runTool, type RegisteredTool } from './tools.ts';

/** Starts the plugin and returns the handler for messages from the sandbox. */
export function runPlugin(
  { start }: Plugin,
  postText: (text: string) => void,
  signal = new AbortController().signal,
): (text: string) => void {
  const sendMessage = (message: MessageFromPlugin): void => postText(JSON.stringify(message));
  const reportCrash = (error: unknown): void =>
    sendMessage({ type: 'failed', reason: getErrorMessage(error) });
  const requests = new RequestQueue(postText);
  const tools = new Map<string, RegisteredTool>();
  const loaders = new Map<string, () => Promise<unknown>>();
  const invocations = new ActiveRequestRegistry();
  const listeners = { intent: [] as ((intent: PluginIntent) => unknown)[], open: [] as (() => unknown)[] };
  const client = createTypedClient(async (name, input, { signal: callSignal }) =>
    requests.enqueue((id) => ({ type: 'call', id, name, input }), callSignal),
  );
  const window: NonNullable<(typeof PluginWindow)['service']> = {
    show: async (view) =>
      void unwrap(await requests.enqueue((id) => ({ type: 'show', id, view: JSON.stringify(view) }))),
    onIntent: (listener) => void listeners.intent.push(listener),
    onOpen: (listener) => void listeners.open.push(listener),
  };
  const findService = <Service>({ name }: Token<Service>): Service | undefined =>
    name === WINDOW_SERVICE_ID ? (window as Service) : undefined;
  const throwUnavailable = ({ name }: { name: string }): never => {
    throw new OsError('unavailable', `"${name}" is not available in the sandbox.`);
  };
  const context: PluginContext = {
    hostName: 'sandbox',
    environment: systemEnvironment,
    client,
    signal,
    find: findService,
    resolve: (token) => findService(token) ?? throwUnavailable(token),
    provide: throwUnavailable,
    addMember: throwUnavailable,
    handle: (syscall, handler) => void tools.set(syscall.name, { syscall, handler }),
    reserve: (syscall, load) => void loaders.set(syscall.name, load),
    onStop: (cleanUp) => signal.addEventListener('abort', cleanUp),
  };
  const startup = (async () => start(context))().then(() => sendMessage({ type: 'ready' }), reportCrash);

  const invokeTool = async (id: number, tool: string, input: unknown): Promise<void> => {
    const loadTool = async (): Promise<RegisteredTool | undefined> => (
      await loaders.get(tool)?.(),
      tools.get(tool)
    );
    const outcome = await invocations.run(id, (callSignal) => runTool(loadTool, input, client, callSignal));
    sendMessage({
      type: 'answer',
      id,
      outcome:
        JSON.stringify(outcome).length < MAX_MESSAGE_CHARACTERS - 100 ? outcome : MESSAGE_TOO_LARGE_FAILURE,
    });
  };
  const handleMessage = async (message: MessageToPlugin): Promise<unknown> => {
    switch (message.type) {
      case 'ping':
        return sendMessage({ type: 'pong', nonce: message.nonce });
      case 'result':
        return requests.settle(message.id, message.result);
      case 'invoke':
        return invokeTool(message.id, message.tool, message.input);
      case 'withdraw':
        return invocations.cancel(message.id);
      case 'intent':
        return startup.then(() => Promise.all(listeners.intent.map((listener) => listener(message.intent))));
      case 'opened':
        return startup.then(() => Promise.all(listeners.open.map((listener) => listener())));
    }
  };
  return (text) => void handleMessage(JSON.parse(text) as MessageToPlugin).catch(reportCrash);
}

// The model port. It has no import path to the tab services; tools/model-port-imports.test.ts enforces this.
import { openPortChannel } from '../../../lib/rpc/extension-port.ts';
import { createSerialQueue } from '../../../lib/async/serial-queue.ts';
import { OsError } from '../../../microkernel/index.ts';
import {
  MODEL_HANDSHAKE,
  PageMessage,
  type WorkerMessage,
} from '../../../plugins/browser-bridge/model-protocol.ts';
import { isPaired, formatUnpairedMessage } from '../pairing.ts';
import { ModelCallRegistry, type ModelCaller } from './calls.ts';
import { ModelCallHandler } from './call-handler.ts';
import { PROVIDER_NOT_FOUND_MESSAGE } from './providers.ts';
import { BodyReservations } from './reservations.ts';

export { MODEL_PORT } from '../../../plugins/browser-bridge/model-protocol.ts';

const calls = new ModelCallRegistry();
const reservations = new BodyReservations();

const createUnpairedError = (origin: string): OsError =>
  new OsError('unavailable', formatUnpairedMessage(origin));

export function serveModelPort(port: chrome.runtime.Port, owner: Omit<ModelCaller, 'tabId'>): void {
  const call = calls.open({ ...owner, tabId: port.sender?.tab?.id });
  const { post, close } = openPortChannel<WorkerMessage, object | null>(
    port,
    (rawMessage) => void enqueue(() => receive(rawMessage)).catch(handler.fail),
    call.end,
  );
  const handler = new ModelCallHandler(call, post, calls, reservations);
  const enqueue = createSerialQueue();

  const receive = async (rawMessage: { type?: unknown; handshake?: unknown } | null): Promise<void> => {
    if (!(await isPaired(owner.origin))) throw createUnpairedError(owner.origin);
    call.signal.throwIfAborted();
    if (rawMessage?.type === 'open' && rawMessage.handshake !== MODEL_HANDSHAKE) {
      post({ type: 'outdated' });
      return call.end();
    }
    const message = PageMessage.safeParse(rawMessage).data;
    if (!message) throw new OsError('invalid-input', 'The message does not match the model port’s schema.');
    await handler.receive(message);
  };

  call.signal.addEventListener('abort', () => {
    const reason: unknown = call.signal.reason;
    if (reason instanceof OsError) post({ type: 'error', code: reason.code, message: reason.message });
    close();
  });
}

export function endModelCallsByOrigin(origin: string): void {
  calls.endWhere(({ caller }) => caller.origin === origin, createUnpairedError(origin));
}

export function endModelCallsByProvider(providerId: string): void {
  calls.endWhere(
    (call) => call.providerId === providerId,
    new OsError('not-found', PROVIDER_NOT_FOUND_MESSAGE),
  );
}

export function endModelCallsInTab(tabId: number): void {
  calls.endInTab(tabId);
}

import { BRIDGE_PORT, EXTENSION_ID, BRIDGE_HANDSHAKE } from '../../plugins/browser-bridge/protocol.ts';

/** Connects to the extension directly, as any script in a page or frame could, bypassing the kernel. */
export async function connectBridgePort(page) {
  const send = await page.evaluateHandle(
    ([id, name]) => {
      const port = chrome.runtime.connect(id, { name });
      const pendingRequests = new Map();
      const closed = new Promise((resolve) =>
        port.onDisconnect.addListener(() => resolve({ closed: !chrome.runtime.lastError })),
      );
      port.onMessage.addListener((reply) => pendingRequests.get(reply.id)?.(reply));
      return (message) =>
        Promise.race([
          closed,
          new Promise((resolve) => {
            pendingRequests.set(pendingRequests.size + 1, resolve);
            try {
              port.postMessage({ ...message, id: pendingRequests.size });
            } catch {
              // The port is disconnected, so `closed` wins the race.
            }
          }),
        ]);
    },
    [EXTENSION_ID, BRIDGE_PORT],
  );
  const sendRequest = (method, args = {}, handshake = BRIDGE_HANDSHAKE) =>
    send.evaluate((sender, message) => sender(message), { method, args, handshake });
  return {
    ask: sendRequest,
    /** Resolves to the result's value, or to the error's code. */
    outcome: (method, args) => sendRequest(method, args).then(({ value, error }) => error?.code ?? value),
    async createMutation({ tabId }, action, nonce = 'one') {
      const { value, error } = await sendRequest('describe', { tabId, action });
      if (error) throw new Error(error.message);
      return { tabId, page: value.page, action, nonce };
    },
  };
}

export interface PortChannel<Outgoing> {
  /** Does nothing once the port has closed. */
  readonly post: (message: Outgoing) => void;
  readonly close: () => void;
}

/** Wraps an extension port. `onClose` is called once, whichever end closes it. */
export function openPortChannel<Outgoing, Incoming = unknown>(
  port: chrome.runtime.Port,
  onMessage: (message: Incoming) => void,
  onClose: () => void,
): PortChannel<Outgoing> {
  let isOpen = true;
  const close = (): void => {
    if (!isOpen) return;
    isOpen = false;
    port.disconnect();
    onClose();
  };
  port.onMessage.addListener((message: Incoming) => isOpen && onMessage(message));
  // Chrome logs a port's disconnect error as unchecked unless `lastError` is read.
  port.onDisconnect.addListener(() => (chrome.runtime.lastError?.message, close()));
  return { post: (message) => (isOpen ? port.postMessage(message) : undefined), close };
}

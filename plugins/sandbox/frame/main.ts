// Runs one plugin in a worker, which inherits this page's CSP. Messages are rate-limited here, before they
// reach the desktop.
import { RATE_LIMIT, MAX_MESSAGE_CHARACTERS } from '../limits.ts';

function startWorker(code: string, port: MessagePort): void {
  const worker = new Worker(URL.createObjectURL(new Blob([code], { type: 'text/javascript' })));
  const terminateWorker = (reason: string): void => {
    worker.terminate();
    worker.onmessage = null;
    port.postMessage({ reason });
  };
  let rateWindow = { startedAt: 0, messageCount: 0, characterCount: 0 };
  worker.onmessage = ({ data }: MessageEvent<unknown>) => {
    if (typeof data !== 'string' || data.length > MAX_MESSAGE_CHARACTERS)
      return terminateWorker(
        `It sent a message that is not text of at most ${MAX_MESSAGE_CHARACTERS.toLocaleString('en')} characters.`,
      );
    const now = performance.now();
    if (now - rateWindow.startedAt > RATE_LIMIT.periodMs)
      rateWindow = { startedAt: now, messageCount: 0, characterCount: 0 };
    if (
      ++rateWindow.messageCount > RATE_LIMIT.messages ||
      (rateWindow.characterCount += data.length) > RATE_LIMIT.characters
    )
      return terminateWorker('It flooded the system with messages.');
    port.postMessage(data);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    terminateWorker(`It crashed: ${event.message}`);
  };
  port.onmessage = ({ data }) => worker.postMessage(data);
}

// Any site can frame this page without `sandbox`. Its code would then run with the desktop's origin and stored data.
if (origin === 'null')
  addEventListener(
    'message',
    ({ source, data, ports: [port] }: MessageEvent<string>) =>
      source === parent && port && startWorker(data, port),
    { once: true },
  );

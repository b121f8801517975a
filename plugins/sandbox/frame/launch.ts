import { createElement } from '../../../lib/ui/element.ts';
import type { PluginLauncher } from '../protocol.ts';
import pageUrl from './page.html?url';

/** A frame that has loaded and sends no message for this long may be the browser's error page. */
const PROBE_DELAY_MS = 1000;

/**
 * One iframe per plugin, so that each has its own opaque origin. Removing the iframe terminates the worker.
 */
export const launchInFrame: PluginLauncher = (code, onMessage, onEnd) => {
  const frame = createElement('iframe', {
    sandbox: 'allow-scripts',
    referrerpolicy: 'no-referrer',
    title: 'Plugin sandbox',
    hidden: '',
    'data-live-patch-lock': '',
    src: pageUrl,
  });
  const { port1, port2 } = new MessageChannel();
  let probeTimer: ReturnType<typeof setTimeout> | undefined;
  const cancelProbe = (): void => {
    clearTimeout(probeTimer);
    probeTimer = undefined;
  };
  // An opaque origin bypasses the service worker, so the page needs its server.
  const probeServer = (): void =>
    void fetch(pageUrl, { method: 'HEAD', cache: 'no-store' }).catch(
      () =>
        probeTimer &&
        onEnd('The server cannot be reached, and plugins need it to start. The plugin is not at fault.'),
    );
  port1.onmessage = ({ data }: MessageEvent<string | { reason: string }>) => {
    cancelProbe();
    if (typeof data === 'string') onMessage(data);
    else onEnd(data.reason);
  };
  const sendCode = (): void => {
    probeTimer = setTimeout(probeServer, PROBE_DELAY_MS);
    // An opaque origin cannot be named as `targetOrigin`.
    frame.contentWindow?.postMessage(code, '*', [port2]);
  };
  frame.addEventListener('load', sendCode, { once: true });
  document.body.append(frame);
  return {
    send: (text) => port1.postMessage(text),
    close: () => {
      cancelProbe();
      port1.close();
      frame.remove();
    },
  };
};

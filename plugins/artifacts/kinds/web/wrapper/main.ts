import { createElement } from '../../../../../lib/ui/element.ts';
import type { PageRenderResponse, PageRenderRequest } from '../messages.ts';
import { ResourceInliner } from './resources.ts';
import { sanitizePage } from './sanitize.ts';

// Runs in the wrapper page, which has an opaque origin and a CSP that blocks network requests.
addEventListener('message', ({ source, data, ports: [port] }: MessageEvent<PageRenderRequest>) => {
  if (source !== parent || !port) return;
  const sendReply = (message: PageRenderResponse): void => port.postMessage(message);
  document.querySelector('iframe')?.remove();
  try {
    const resources = new ResourceInliner(data.files);
    const srcdoc = sanitizePage(data.html, data.path, resources);
    const frame = createElement('iframe', { sandbox: '', title: data.path, srcdoc });
    frame.addEventListener('load', () => sendReply({ missing: [...resources.missing] }), { once: true });
    document.body.append(frame);
  } catch (error) {
    sendReply({ error: `"${data.path}" cannot be shown. ${(error as Error).message}` });
  }
});

import { createElement } from '../../../../lib/ui/element.ts';
import { OsError } from '../../../../microkernel/index.ts';
import { WEB_PREVIEW_TIMEOUT_MS } from '../native/limits.ts';
import { readText } from '../native/text.ts';
import type { ArtifactProject } from '../project.ts';
import type { PageRenderResponse, PageRenderRequest } from './messages.ts';
import wrapperUrl from './wrapper/page.html?url';

/**
 * A frame with inline content inherits the desktop's CSP, which would block its styles, so this loads a static wrapper
 * page with its own CSP. Only the wrapper's script runs: the artifact is in a nested frame with an empty
 * `sandbox` attribute.
 */
export function createFrame(title: string): HTMLIFrameElement {
  return createElement('iframe', {
    sandbox: 'allow-scripts',
    referrerpolicy: 'no-referrer',
    title,
    src: wrapperUrl,
  });
}

export function createPageRequest(project: ArtifactProject, path: string): PageRenderRequest {
  const files = [...project.files].map(
    ([name, bytes]) => [name, /\.css$/i.test(name) ? readText(project, name).text : bytes] as const,
  );
  return { path, html: readText(project, path).text, files: new Map(files) };
}

/** Resolves, once the page has loaded, to the references that could not be loaded. */
export async function renderPage(
  frame: HTMLIFrameElement,
  request: PageRenderRequest,
): Promise<readonly string[]> {
  const { port1, port2 } = new MessageChannel();
  const { promise, resolve } = Promise.withResolvers<PageRenderResponse>();
  const error = 'The preview did not start. The page’s policy must allow its frame.';
  const timer = setTimeout(() => resolve({ error }), WEB_PREVIEW_TIMEOUT_MS);
  port1.onmessage = ({ data }: MessageEvent<PageRenderResponse>) => resolve(data);
  // `targetOrigin` must be `*`, because the frame has an opaque origin.
  frame.contentWindow?.postMessage(request, '*', [port2]);
  const reply = await promise;
  clearTimeout(timer);
  port1.close();
  if ('error' in reply) throw new OsError('failed', reply.error);
  return reply.missing;
}

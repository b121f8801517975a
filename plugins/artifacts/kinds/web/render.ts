import { truncate, pluralize } from '../../../../lib/text/text.ts';
import { createElement } from '../../../../lib/ui/element.ts';
import { getErrorMessage, OsError } from '../../../../microkernel/index.ts';
import { createErrorNotice, mountViews } from '../native/show.ts';
import type { ArtifactRenderer } from '../project.ts';
import { createFrame, createPageRequest, renderPage } from './frame.ts';
import { createViewport } from './viewport.ts';
import styles from './web.css?inline';

export const render: ArtifactRenderer = async (project, canvas) => {
  const pages = [...project.files.keys()].filter((path) => /\.html?$/i.test(path)).sort();
  const initialPage = pages.includes(project.entrypoint) ? project.entrypoint : pages[0];
  if (initialPage === undefined)
    throw new OsError('invalid-input', 'A web artifact needs a page. Add an .html file.');
  // Throws for a binary file before anything is rendered.
  createPageRequest(project, initialPage);

  const picker = createElement(
    'select',
    { 'aria-label': 'Page' },
    ...pages.map((path) => new Option(path, path)),
  );
  picker.value = initialPage;
  picker.disabled = pages.length === 1;
  const status = createElement('span', { class: 'web-status' });
  const errorNotice = createErrorNotice();
  const frame = createFrame(project.title);
  const viewport = createViewport(frame);
  const firstRender = Promise.withResolvers<void>();
  let latestRequestId = 0;

  const renderSelectedPage = async (): Promise<void> => {
    const requestId = ++latestRequestId;
    errorNotice.textContent = status.textContent = '';
    try {
      const missing = await renderPage(frame, createPageRequest(project, picker.value));
      if (requestId !== latestRequestId) return;
      status.textContent = missing.length > 0 ? `${pluralize(missing.length, 'file')} not loaded` : '';
      status.title = truncate(['Only the artifact’s own files load.', ...missing].join('\n'), 1000);
    } catch (error) {
      // A page that is replaced while it loads never replies.
      if (requestId !== latestRequestId) return;
      errorNotice.textContent = getErrorMessage(error);
    }
    firstRender.resolve();
  };
  // Moving the canvas in the DOM reloads the frame.
  frame.addEventListener('load', () => void renderSelectedPage());
  picker.addEventListener('change', () => void renderSelectedPage());

  canvas.addStyles(styles);
  const toolbar = createElement('div', { class: 'web-toolbar' }, picker, status, viewport.widthButtons);
  const unmount = mountViews(
    canvas,
    createElement('div', { class: 'web' }, toolbar, errorNotice, viewport.view),
  );
  if (frame.isConnected) await firstRender.promise;
  return () => {
    viewport.stop();
    unmount();
  };
};

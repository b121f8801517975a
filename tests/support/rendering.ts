import { createCanvas } from '../../plugins/artifacts/canvas.ts';
import { mountHtml } from './browser-os.ts';
import { registerCleanup } from './cleanup.ts';

/** The first file is the entrypoint. Content is text, bytes, or a value to write as JSON. */
export function createProject(files) {
  const encodeContent = (content) =>
    content instanceof Uint8Array
      ? content
      : new TextEncoder().encode(typeof content === 'string' ? content : JSON.stringify(content));
  return {
    title: 'Test',
    entrypoint: Object.keys(files)[0],
    files: new Map(Object.entries(files).map(([path, content]) => [path, encodeContent(content)])),
  };
}

export async function renderProject(render, files) {
  const intents = [];
  const { host, canvas } = createCanvas((intent) => intents.push(intent));
  const container = mountHtml('');
  container.style.height = '600px';
  container.append(host);
  registerCleanup(await render(createProject(files), canvas));
  return {
    element: canvas.element,
    intents,
    $: (selector) => canvas.element.querySelector(selector),
    $$: (selector) => [...canvas.element.querySelectorAll(selector)],
  };
}

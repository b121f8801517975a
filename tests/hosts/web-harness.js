import { findSecret } from '../../lib/secrets/scan.ts';
import { createCanvas } from '../../plugins/artifacts/canvas.ts';

const RENDERER_LOADERS = {
  code: () => import('../../plugins/artifacts/kinds/code/render.ts'),
  data: () => import('../../plugins/artifacts/kinds/data/render.ts'),
  document: () => import('../../plugins/artifacts/kinds/document/render.ts'),
  web: () => import('../../plugins/artifacts/kinds/web/render.ts'),
};

const { host, canvas } = createCanvas(() => {});
const main = document.body.appendChild(document.createElement('main'));
main.append(host);
Object.assign(main.style, { position: 'fixed', inset: '0' });
let unmount;

window.findSecret = findSecret;
/** The first file is the entrypoint. Content is base64. */
window.show = async (kind, encodedFiles) => {
  const files = new Map(encodedFiles.map(([path, content]) => [path, Uint8Array.fromBase64(content)]));
  unmount?.();
  unmount = await (
    await RENDERER_LOADERS[kind]()
  ).render({ title: 'Test', entrypoint: encodedFiles[0][0], files }, canvas);
};

import '@fontsource-variable/inter/wght.css';
import '../../lib/ui/base.css';
import { createElement } from '../../lib/ui/element.ts';
import { boot, getErrorMessage } from '../../microkernel/index.ts';
import desktop from './enabled.ts';
import { joinOriginRelay } from './join-relay.ts';
import { registerServiceWorker } from './offline.ts';

async function startDesktop(): Promise<void> {
  // Clickjacking guard: a framing page could overlay the approval card.
  if (window.top !== window) throw new Error('It does not run inside a frame. Open it in its own tab.');
  await joinOriginRelay(await boot({ name: desktop.name, plugins: desktop.plugins }));
  registerServiceWorker().catch((error: unknown) =>
    console.warn('The desktop will not open offline.', error),
  );
}

startDesktop().catch((error: unknown) => {
  document.body.replaceChildren(
    createElement(
      'main',
      { class: 'empty-state', role: 'alert' },
      createElement('h1', {}, 'WebGPU OS could not start'),
      createElement('p', {}, getErrorMessage(error)),
    ),
  );
});

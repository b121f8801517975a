// Boots only the compositor, with the number of plain windows given by `?windows=`.
import { h } from 'preact';
import { useState } from 'preact/hooks';
import baseStyles from '../../lib/ui/base.css?inline';
import { mountView } from '../../lib/ui/components.tsx';
import { adoptPageStyles } from '../../lib/ui/style-sheet.ts';
import { boot, defineManifest, definePlugin, Operator } from '../../microkernel/index.ts';
import { AppWindow, webgpuCompositor, Windows } from '../../plugins/webgpu-compositor/index.ts';

function Notes({ id }) {
  const [hasCrashed, setHasCrashed] = useState(false);
  if (hasCrashed) throw new Error('A planned crash');
  return h(
    'div',
    { style: 'padding:16px' },
    h('h2', {}, `Notes of ${id}`),
    h('input', { 'aria-label': 'Note' }),
    h('button', { onClick: () => setHasCrashed(true) }, 'Crash'),
  );
}

const createAppPlugin = (id) =>
  definePlugin(
    defineManifest({
      id,
      title: id,
      domains: ['application'],
      dataClasses: ['operator'],
      uses: { services: [AppWindow] },
    }),
    (context) =>
      context.resolve(AppWindow).declare({
        icon: () => null,
        size: { width: 400, height: 300 },
        mount: async (content) => mountView(h(Notes, { id }), content),
      }),
  );

const windowCount = Number(new URLSearchParams(location.search).get('windows'));
const os = await boot({
  name: 'compositor',
  plugins: [
    webgpuCompositor(),
    ...Array.from({ length: windowCount }, (_, index) => createAppPlugin(`app${index}`)),
  ],
});
adoptPageStyles(baseStyles);
const [wallpaper, layer] = ['', 'position:fixed;inset:0;contain:strict;pointer-events:none'].map((style) =>
  document.body.appendChild(Object.assign(document.createElement('div'), { style })),
);
const windows = os.service(Windows);
windows.attach({ wallpaper, layer }, { Accessory: () => null, onMount: async () => () => {} });
Object.assign(window, { windows, operator: os.service(Operator) });

import { defineManifest, definePlugin, defineSyscall, unwrap } from 'webgpu-os';
import { PluginWindow } from 'webgpu-os/sandbox';
import { createFile, listFiles, readFile } from 'webgpu-os/storage';
import * as z from 'zod';

const FOLDER = '/user/workspace/Notes';

const search = defineSyscall({
  name: 'notes.search',
  summary: 'Find the notes that hold some words.',
  input: z.strictObject({ words: z.string() }),
  output: z.strictObject({ notes: z.array(z.string()) }),
  domains: ['files'],
  dataClasses: ['operator'],
  effect: 'read',
  risk: 'low',
});

const manifest = defineManifest({
  id: 'notes',
  title: 'Notes',
  domains: ['files'],
  dataClasses: ['operator'],
  provides: { syscalls: [search] },
  uses: {
    services: [PluginWindow],
    syscalls: [listFiles, readFile, createFile].map((syscall) => ({ syscall, targets: [FOLDER] })),
  },
});

export default definePlugin(manifest, async (context) => {
  const { client } = context;
  const window = context.resolve(PluginWindow);

  const notes = async (): Promise<string[]> => {
    const listed = await client.call(listFiles, { path: FOLDER });
    if (!listed.ok && listed.error.code === 'not-found') return [];
    const files = unwrap(listed).entries.filter(({ kind }) => kind === 'file');
    return Promise.all(files.map(async ({ path }) => unwrap(await client.call(readFile, { path })).content));
  };
  // A call can be refused at any time, and an error that nothing catches stops the plugin.
  const show = async (problem = ''): Promise<void> => {
    const items = await notes().catch((error: Error) => ((problem = error.message), []));
    await window.show({
      type: 'stack',
      children: [
        { type: 'input', name: 'note', label: 'New note', required: true },
        { type: 'button', label: 'Add', intent: 'add', primary: true },
        ...(problem ? [{ type: 'text', text: problem, tone: 'bad' }] : []),
        { type: 'list', items: items.slice(-100).map((note) => note.slice(0, 2000)) },
      ],
    });
  };

  context.handle(search, {
    run: async ({ words }) => ({ notes: (await notes()).filter((note) => note.includes(words)) }),
  });
  window.onOpen(() => show());
  window.onIntent(async ({ values }) => {
    const made = await client.call(createFile, {
      path: `${FOLDER}/${Date.now()}.txt`,
      content: String(values.note),
    });
    await show(made.ok ? '' : made.error.message);
  });
  await show();
});

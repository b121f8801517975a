import { expect, onTestFinished, test } from 'vitest';
import { bootForTest } from 'webgpu-os/testing';
import notes from './notes.ts';

test('a note that is added shows in the window, and an agent can find it', async () => {
  const os = await bootForTest({ sandboxed: [notes], grants: ['plugins'], decide: async () => true });
  onTestFinished(() => os.stop());

  const view = await os.press('notes', 'add', { note: 'Buy tea' });
  expect(view?.children).toContainEqual({ type: 'list', items: ['Buy tea'] });
  expect(await os.agent.call('plugin.notes.search', { words: 'tea' })).toEqual({
    ok: true,
    value: { notes: ['Buy tea'] },
  });
});

import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { matchFailure, mountHtml, setText } from '../../tests/support/browser-os.ts';
import { Surfaces } from '../live-patch/contract.ts';
import { ArtifactViews } from './contract.ts';

const getRenderedText = (element) => element.querySelector('[data-artifact-content]')?.shadowRoot.textContent;

test('a reference renders its own revision, never a newer one or other content', async () => {
  const { os, create, update } = await bootWithArtifacts();
  const first = await create({ content: 'It costs $5 or $10' });
  const second = unwrap(await update(first, { content: 'Newer' }));
  const container = mountHtml('');
  const dispose = await os.service(ArtifactViews).render(first, container);
  expect(getRenderedText(container)).toBe('It costs $5 or $10');
  dispose();
  await expect(
    os.service(ArtifactViews).render({ ...first, contentHash: second.contentHash }, container),
  ).rejects.toMatchObject({ code: 'corrupt' });
  expect(container.innerHTML).toBe('');
});

test('Live Patch can neither read nor target rendered content', async () => {
  const { os, create, operator } = await bootWithArtifacts();
  const root = mountHtml('<h2>Chrome</h2><main></main>');
  await os.service(Surfaces).register('app:host', root);
  await os.service(ArtifactViews).render(await create({ content: '# Content' }), root.lastChild);
  const stageOperation = (operation) =>
    operator.call('live.stage', { title: 'T', surfaceId: 'app:host', operations: [operation] });
  expect(unwrap(await operator.call('live.inspect', { surfaceId: 'app:host' })).outline).not.toContain(
    'Content',
  );
  for (const selector of ['main', 'main > div', 'main > div >>> h1', 'h1'])
    expect(await stageOperation(setText(selector, 'x'))).toEqual(
      matchFailure(expect.stringMatching(/protected|not-found/)),
    );
  expect((await stageOperation(setText('h2', 'x'))).ok).toBe(true);
  await os.stop();
  expect(getRenderedText(root)).toBeUndefined();
});

import { readFile } from 'node:fs/promises';
import { expect } from '@playwright/test';
import { createToolCallReply } from './mock-model.ts';

/** Mocks a model that creates the artifact whose title is in the last message. */
export async function mockArtifactModel(desktop, model, artifacts) {
  model.on({ predicate: () => true }, ({ messages }) => {
    const { role, content } = messages.at(-1);
    const artifact = role === 'user' && artifacts.find(({ title }) => content === `Make ${title}`);
    return artifact ? createToolCallReply('artifacts_create', artifact) : { content: 'Here it is.' };
  });
  await desktop.addModel({ address: `${model.url}/v1` });
  return async ({ title }) => {
    await desktop.raiseWindow('AI Echo');
    await desktop.sendMessage(`Make ${title}`);
    await desktop.log.getByRole('button', { name: title }).click();
    const studio = createStudioDriver(desktop);
    await expect(studio.window.getByRole('heading', { name: title, exact: true }).first()).toBeVisible();
    return studio;
  };
}

export function createStudioDriver(desktop) {
  const window = desktop.window('Artifact Studio');
  const editor = window.locator('.cm-content');
  const clickButton = (name) => window.getByRole('button', { name, exact: true }).click();
  return {
    window,
    editor,
    press: clickButton,
    content: window.locator('[data-artifact-content]'),
    expectRevision: (revision) =>
      expect(window.locator('[data-live-region="title"]')).toContainText(`Revision ${revision}`),
    async typeAt(positionKey, text) {
      await editor.press(`Control+${positionKey}`);
      await desktop.page.keyboard.insertText(text);
    },
  };
}

export async function captureDownload(page, triggerDownload) {
  const [download] = await Promise.all([page.waitForEvent('download'), triggerDownload()]);
  const path = await download.path();
  return { name: download.suggestedFilename(), path, bytes: await readFile(path) };
}

export const PLAN_ARTIFACT = {
  kind: 'document',
  title: 'Launch plan',
  content: '# Goals\n\nIt costs $5 or $10.\n\n## Steps\n\n- [x] Draft\n- [ ] Review\n\nLast line.\n',
};
export const PRICES_ARTIFACT = {
  kind: 'table',
  title: 'Prices: 2027',
  content: 'item;note;price\n東京;=1+1;1,50\nOslo;007;12,00\n',
};
export const FORM_ARTIFACT = {
  kind: 'ui',
  title: 'Trip budget',
  content: JSON.stringify({
    type: 'card',
    title: 'Estimate',
    children: [
      { type: 'metric', label: 'Total', value: '€840', detail: '€60 under budget', tone: 'good' },
      { type: 'number', name: 'nights', label: 'Nights', min: 1, max: 14, value: 4 },
      {
        type: 'chart',
        chart: {
          type: 'bar',
          x: 'item',
          y: 'cost',
          data: [
            { item: 'Hotel', cost: 520 },
            { item: 'Train', cost: 320 },
          ],
        },
      },
      { type: 'button', label: 'Recalculate', intent: 'recalculate', primary: true },
    ],
  }),
};
export const SITE_ARTIFACT = {
  kind: 'web',
  title: 'Bakery',
  entrypoint: 'index.html',
  files: [
    {
      path: 'index.html',
      content: '<!doctype html><link rel="stylesheet" href="css/site.css"><h1>Fresh bread</h1>',
    },
    { path: 'css/site.css', content: 'h1 { color: sienna }' },
  ],
};

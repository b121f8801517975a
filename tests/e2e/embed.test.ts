import { execFileSync } from 'node:child_process';
import { expect } from '@playwright/test';
import { hasCorpus } from '../support/corpus.ts';
import { readStoredReceipts } from '../support/desktop.ts';
import { FORM_ARTIFACT, PLAN_ARTIFACT, PRICES_ARTIFACT, SITE_ARTIFACT } from '../support/studio.ts';
import { embedKernel, embedArtifacts, test } from '../support/embed.ts';

for (const { name, path, root, heading, needsCorpus } of [
  {
    name: 'AdminLTE',
    path: '/corpus/adminlte/index2.html',
    root: 'body',
    heading: 'Monthly Recap Report',
    needsCorpus: true,
  },
  { name: 'swagger-ui', path: '/hosts/swagger-ui.html', root: '#app', heading: 'Lends books to members' },
]) {
  test(`${name}: inspect, preview, commit, reload and roll back, through the approval card`, async ({
    page,
    hostsUrl,
  }) => {
    test.skip(needsCorpus === true && !hasCorpus, 'The corpus is not present.');
    const approveCall = async (callPromise) =>
      (await Promise.all([callPromise, page.locator('[data-approval="approve"]').click()]))[0];
    const original = page.getByText(heading);
    const patched = page.getByText('Patched by an agent');
    await page.goto(hostsUrl + path);
    await expect(original).toBeVisible();
    let host = await embedKernel(page, { root, card: true });

    const ref = await approveCall(host.findRef(heading));
    const preview = await approveCall(
      host.preview(
        { op: 'set-text', ref, text: 'Patched by an agent' },
        { op: 'set-style', ref, property: 'color', value: 'crimson' },
      ),
    );
    await expect(patched).toHaveCSS('color', 'rgb(220, 20, 60)');
    const commitPromise = host.ok('live.commit', preview);
    await expect(page.locator('[data-approval="approve"]')).toBeEnabled();
    await page.screenshot({ path: `test-results/screenshots/embed-${name}.png` });
    await approveCall(commitPromise);

    await page.reload();
    await expect(original).toBeVisible();
    const before = await page.locator(root).innerHTML();
    host = await embedKernel(page, { root, card: true });
    await expect(patched).toHaveCSS('color', 'rgb(220, 20, 60)');
    await approveCall(host.ok('live.rollback', { patchId: preview.patchId }));
    expect(await page.locator(root).innerHTML()).toBe(before);
    expect((await readStoredReceipts(page, 'host')).map(({ action }) => action)).toEqual([
      'commit',
      'rollback',
    ]);
  });
}

test('styles, markup and undo work under style-src self and Trusted Types', async ({ page, hostsUrl }) => {
  await page.goto(`${hostsUrl}/hosts/strict.html?csp`);
  await page.locator('h1').evaluate((heading) => (heading.style.fontSize = '30px'));
  const before = await page.locator('#app').innerHTML();
  const host = await embedKernel(page, { root: '#app' });
  await host.inspect();
  const patchId = await host.keep(
    { op: 'set-style', selector: 'h1', property: 'color', value: 'red' },
    { op: 'remove-attribute', selector: 'h1', name: 'title' },
    { op: 'append-markup', selector: 'p', markup: '<b>due</b>' },
    { op: 'add-css', css: 'b { font-size: 2em }' },
  );
  await expect(page.locator('h1')).toHaveCSS('color', 'rgb(255, 0, 0)');
  await expect(page.locator('b')).toHaveCSS('font-size', '32px');
  await host.ok('live.rollback', { patchId });
  expect(await page.locator('#app').innerHTML()).toBe(before);
  await expect(page.locator('h1')).toHaveCSS('font-size', '30px');
});

test('of two tabs that commit from the same head, exactly one succeeds, and both show its patch', async ({
  context,
  hostsUrl,
}) => {
  const pages = [await context.newPage(), await context.newPage()];
  const hosts = [];
  for (const page of pages) {
    await page.goto(`${hostsUrl}/hosts/strict.html`);
    hosts.push(await embedKernel(page, { root: '#app' }));
    await hosts.at(-1).inspect();
  }
  for (let round = 1; round <= 10; round++) {
    const previews = await Promise.all(
      hosts.map((host, tabIndex) =>
        host.preview({ op: 'set-text', selector: 'h1', text: `Round ${round}, tab ${tabIndex}` }),
      ),
    );
    const results = await Promise.all(
      hosts.map((host, tabIndex) => host.call('live.commit', previews[tabIndex])),
    );
    expect(new Set(results.map((result) => result.error?.code ?? 'won'))).toEqual(
      new Set(['conflict', 'won']),
    );
    for (const page of pages)
      await expect(page.locator('h1')).toHaveText(`Round ${round}, tab ${results.findIndex(({ ok }) => ok)}`);
    expect(await readStoredReceipts(pages[0], 'host')).toHaveLength(round);
  }
});

test('the package’s public exports and manifests load in Node', () => {
  const program = `
    const names = { '': ['boot'], '/storage': ['storage'], '/tool-firewall': ['toolFirewall', 'Agents'], '/approval': ['approval'], '/live-patch': ['livePatch', 'Surfaces'], '/artifacts': ['artifacts', 'ArtifactViews'] };
    for (const [path, expected] of Object.entries(names)) {
      const loaded = await import('webgpu-os' + path);
      console.log(expected.every((name) => loaded[name]), loaded.manifest?.id);
    }`;
  const stdout = execFileSync(process.execPath, ['--input-type=module', '--eval', program], {
    encoding: 'utf8',
    env: {},
  });
  expect(stdout.trim().split('\n')).toEqual([
    'true undefined',
    'true storage',
    'true tool-firewall',
    'true approval',
    'true live-patch',
    'true artifacts',
  ]);
});

test('a host stores and renders artifacts under a strict CSP, and receives their intents', async ({
  page,
  hostsUrl,
}) => {
  await page.goto(`${hostsUrl}/hosts/blank.html?csp`);
  await embedArtifacts(page);
  await page.evaluate(
    async (artifacts) => {
      for (const artifact of artifacts) {
        const { value } = await window.agent.call('artifacts_create', artifact);
        const pane = document.body.appendChild(document.createElement('div'));
        pane.style.height = '500px';
        await window.views.render(value, pane, { onIntent: (intent) => (window.intent = intent) });
      }
    },
    [PLAN_ARTIFACT, PRICES_ARTIFACT, SITE_ARTIFACT, FORM_ARTIFACT],
  );
  await expect(page.getByRole('heading', { name: 'Goals' })).toBeVisible();
  await expect(page.getByRole('cell', { name: '東京' })).toBeVisible();
  await expect(page.frameLocator('iframe').frameLocator('iframe').getByText('Fresh bread')).toHaveCSS(
    'color',
    'rgb(160, 82, 45)',
  );
  await page.getByRole('button', { name: 'Recalculate' }).click();
  expect(await page.evaluate(() => window.intent)).toMatchObject({
    name: 'recalculate',
    values: { nights: 4 },
    authoritative: false,
  });
});

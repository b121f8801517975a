import { readdirSync } from 'node:fs';
import { CORPUS_DIRECTORY, hasCorpus } from '../support/corpus.ts';
import { expect, test } from '../support/extension.ts';

const PAGES = hasCorpus
  ? readdirSync(`${CORPUS_DIRECTORY}/pages`, { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('.html'))
      .map((path) => `/corpus/${path}`)
  : [];

/** Returns a selector for an element that has visible text and no child elements. */
function findTextSelector() {
  const element = [...document.querySelectorAll('h1, h2, h3, p, a, span, .opblock-summary-description')].find(
    (candidate) =>
      candidate.childElementCount === 0 &&
      candidate.textContent.trim().length > 3 &&
      candidate.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
      candidate.getBoundingClientRect().height > 8,
  );
  const segments = [];
  for (let ancestor = element; ancestor !== document.body; ancestor = ancestor.parentElement)
    segments.unshift(`:nth-child(${[...ancestor.parentElement.children].indexOf(ancestor) + 1})`);
  return segments.join('>');
}

async function patchAndUndo(os, popup, tab) {
  const { page, surfaceId } = tab;
  const originalHtml = await page.content();
  const path = await page.evaluate(findTextSelector);
  const target = page.locator(`body>${path}`);
  const { outline } = await os.ok('live.inspect', { surfaceId, selector: `:scope>${path}` });
  expect(outline.toLowerCase()).toContain((await target.innerText()).trim().slice(0, 8).toLowerCase());
  const targetRef = { ref: Number(/\d+/.exec(outline)[0]) };
  const patchId = await os.keep(
    tab,
    { op: 'set-text', ...targetRef, text: 'Patched words' },
    { op: 'set-style', ...targetRef, property: 'color', value: 'crimson' },
  );
  await expect(target).toHaveText('Patched words');
  await expect(target).toHaveCSS('color', 'rgb(220, 20, 60)');
  expect(await os.ok('browser.verify', { surfaceId, text: 'Patched words' })).toMatchObject({ holds: true });
  await popup.answerRequests(os.ok('live.rollback', { patchId }), 'Undo it');
  expect(await page.content()).toBe(originalHtml);
}

test('swagger-ui is inspected, patched, verified and rolled back as a tab', async ({ os, popup, share }) => {
  const tab = await share('/hosts/swagger-ui.html');
  await expect(tab.page.getByText('List the members')).toBeVisible();
  await patchAndUndo(os, popup, tab);
});

test('a page of more than 6,000 elements is patched as a tab', async ({ os, popup, share }) => {
  const tab = await share('/hosts/orders.html#2000');
  expect(await tab.page.locator('*').count()).toBeGreaterThan(6000);
  await patchAndUndo(os, popup, tab);
});

for (const [policy, query] of [
  ['no policy', ''],
  ['a strict policy', '?csp'],
])
  test(`every real page is inspected, patched, verified and rolled back under ${policy}`, async ({
    os,
    popup,
    share,
    problems,
  }) => {
    test.skip(!hasCorpus, 'The corpus is not here.');
    test.slow();
    expect(PAGES).not.toHaveLength(0);
    for (const path of PAGES)
      await test.step(path, async () => {
        const tab = await share(path + query);
        // The page's own inline styles violate the CSP. From here on, any violation is caused by the product.
        problems.length = 0;
        await patchAndUndo(os, popup, tab);
        expect(problems).toEqual([]);
        await tab.page.close();
      });
  });

import { expect } from '@playwright/test';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { hasCorpus } from '../support/corpus.ts';
import { embedKernel, test } from '../support/embed.ts';
import { printComparison } from './bench.ts';
import { withPeer, PEER_NAMES } from './peers.ts';

const PAGES = [
  'hosts/swagger-ui.html',
  'hosts/scalar.html',
  'hosts/orders.html#600',
  ...(hasCorpus
    ? [
        'adminlte/index2.html',
        'aria/patterns/grid/examples/data-grids.html',
        'clreq/zh/index.html',
        'gentelella-rtl/public/tables_dynamic.html',
        'wikipedia-mozilla.html',
        'wikipedia-new-zealand.html',
      ].map((path) => `corpus/${path}`)
    : []),
];

/** Runs in the page. Returns every visible text outside form fields, independently of the product's code. */
function getRenderedTexts() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) {
    const { parentElement, data } = walker.currentNode;
    const isVisible =
      parentElement.checkVisibility({ visibilityProperty: true }) &&
      !parentElement.matches('details:not([open])');
    if (isVisible && !parentElement.closest('textarea,select,output,[contenteditable],[role="textbox"]'))
      texts.push(data.replace(/\s+/g, ' ').trim());
  }
  return texts.filter(Boolean);
}

test('tokens in a full outline, against each peer’s full snapshot', async ({ page, hostsUrl }) => {
  const urls = PAGES.map((path) => `${hostsUrl}/${path}`);
  const tokenCountsByPeer = {};
  for (const name of PEER_NAMES)
    tokenCountsByPeer[name] = await withPeer(name, urls, async ({ snapshot }) =>
      countTokens(await snapshot()),
    );

  const rows = {};
  for (const [index, url] of urls.entries()) {
    await page.goto(url);
    await page.waitForTimeout(2000);
    const host = await embedKernel(page);
    const pages = [await host.inspect()];
    while (pages.at(-1).cursor) pages.push(await host.inspect({ cursor: pages.at(-1).cursor }));
    const fullOutline = pages.map(({ outline }) => outline).join('\n');
    expect((await page.evaluate(getRenderedTexts)).filter((text) => !fullOutline.includes(text))).toEqual([]);

    const ourTokenCount = pages.reduce(
      (sum, { outline, cursor = '' }) => sum + countTokens(`${outline}\n${cursor}`),
      0,
    );
    const peerTokenCounts = Object.fromEntries(
      PEER_NAMES.map((name) => [name, tokenCountsByPeer[name][index]]),
    );
    const text = countTokens(await page.evaluate(() => document.body.innerText));
    rows[PAGES[index].replace(/^\w+\//, '')] = {
      text,
      ours: ourTokenCount,
      ...peerTokenCounts,
      ratio: (ourTokenCount / Math.min(...Object.values(peerTokenCounts))).toFixed(2),
    };
  }
  console.table(rows);
});

test('tokens to find one row in 5,000, against Playwright MCP’s find', async ({ page, hostsUrl }) => {
  const [url, query] = [`${hostsUrl}/hosts/orders.html#5000`, 'Order 14321'];
  const [peerResult] = await withPeer('Playwright MCP', [url], ({ find }) => find(query));
  await page.goto(url);
  const ourResult = JSON.stringify(await (await embedKernel(page)).inspect({ find: query }));
  for (const result of [ourResult, peerResult]) expect(result).toMatch(/\b4322\b[^]*Order 14321/);
  printComparison({ find: [[countTokens(ourResult)], [countTokens(peerResult)], 0.5] });
});

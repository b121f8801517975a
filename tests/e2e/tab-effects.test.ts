import { findRefInOutline } from '../support/embed.ts';
import { expect, matchFailure, test } from '../support/extension.ts';
import { createVisualChecker } from '../support/visual-checks.ts';
import { decideApprovalCards } from '../support/mcp.ts';

const INVOICE_HTML = `<html lang="en"><title>Invoice</title><h1>Invoice</h1><p><span class="price">$1,900</span></p>
<ul><li class="ad">Sale ends soon</li><li>Order shipped</li></ul>`;
const CLIP_PRICE = { op: 'add-css', css: '.price { display: inline-block; width: 2ch; overflow: hidden }' };

async function checkPopup(popup, view) {
  for (const scheme of ['dark', 'light'])
    await (
      await createVisualChecker(popup.page, scheme, 412, 600)
    )(view);
}

test('the popup describes a patch’s effect, and the page is not mutated before the grant', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/invoice', INVOICE_HTML);
  await tab.page.evaluate(() => {
    window.mutationCount = 0;
    new MutationObserver(() => window.mutationCount++).observe(document, {
      subtree: true,
      attributes: true,
      childList: true,
      characterData: true,
    });
  });
  const staged = await os.stage(
    tab,
    CLIP_PRICE,
    { op: 'set-text', selector: 'h1', text: 'Receipt\u202E' },
    { op: 'set-style', selector: '.ad', property: 'opacity', value: '0' },
  );
  const previewPromise = os.ok('live.preview', staged);
  await expect(popup.cards).toContainText('Sets display, width, overflow on 1 element: “$1,900”');
  await expect(popup.cards.locator('ins')).toHaveText('Receipt‹U+202E›');
  expect(await tab.page.evaluate(() => window.mutationCount)).toBe(0);
  await checkPopup(popup, 'popup-patch-preview');
  const preview = await popup.answerRequests(previewPromise, 'Preview');
  expect(Object.keys(preview)).toEqual(['activationHash']);

  const commitPromise = os.ok('live.commit', { patchId: staged.patchId, ...preview });
  await expect(popup.cards).toContainText(
    /hides 1 piece of textSale ends soon.*clips 1 piece of text\$1,900\$1/s,
  );
  expect(await popup.page.content()).not.toMatch(/2ch|inline-block|\.price/);
  await checkPopup(popup, 'popup-patch-keep');
  await popup.answerRequests(commitPromise, 'Keep');
});

test('a commit in a tab is stale once the rule hides a new row, and not when it only colors one', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/invoice', INVOICE_HTML);
  const commitWithNewRow = async (css) => {
    const commitPromise = os.call('live.commit', await os.preview(tab, { op: 'add-css', css }));
    await expect(popup.cards).toContainText('Keep the patch');
    await tab.page
      .locator('ul')
      .evaluate((list) => list.insertAdjacentHTML('beforeend', '<li class="ad">Payment failed</li>'));
    return popup.answerRequests(commitPromise, 'Keep');
  };
  expect(await commitWithNewRow('.ad { display: none }')).toEqual(
    matchFailure('stale', /now hides or clips/),
  );
  expect(await tab.page.getByText('Payment failed').isVisible()).toBe(true);
  expect(await os.history()).toEqual([]);
  expect((await commitWithNewRow('.ad { color: crimson }')).ok).toBe(true);
});

test('a select’s options and a slider’s bounds are never listed, and each guess needs a grant', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share(
    '/transfer',
    `<title>Transfer</title><select aria-label="Account"><option>Checking 1180<option>Savings 4471</select>
    <input type="range" aria-label="Amount" max="7300"><input aria-label="Memo" maxlength="12">`,
  );
  const { surfaceId, page } = tab;
  const typeText = async (label, text, buttonName, popupText) => {
    const typePromise = os.call('browser.type', { surfaceId, ref: await os.findRef(tab, label), text });
    await expect(popup.cards).toContainText(popupText);
    return popup.answerRequests(typePromise, buttonName);
  };
  expect(await typeText('Account', '?', 'Deny', 'no such option')).toEqual(
    await typeText('Account', 'Savings 4471', 'Deny', 'Option to chooseSavings 4471'),
  );
  expect(await typeText('Amount', '9000', 'Deny', '9000')).toEqual(
    await typeText('Amount', '500', 'Deny', '500'),
  );

  const missingOptionResult = await typeText('Account', 'Loan', 'Approve', 'Loan');
  const outOfRangeResult = await typeText('Amount', '8000', 'Approve', '8000');
  expect([missingOptionResult, outOfRangeResult]).toEqual([
    matchFailure('not-found', /exact label/),
    matchFailure('invalid-input', /bounds/),
  ]);
  expect(JSON.stringify([missingOptionResult, outOfRangeResult])).not.toMatch(/Checking|Savings|7300/);
  expect((await typeText('Account', 'savings 4471', 'Approve', 'Option to choose')).ok).toBe(true);
  await expect(page.locator('option:checked')).toHaveText('Savings 4471');
  expect((await os.ok('browser.snapshot', { surfaceId })).outline).toContain('Memo (max 12)');
});

test('masked text, and text that a snapshot omits, is in no result of a read or an action', async ({
  os,
  share,
}) => {
  const tab = await share(
    '/masked',
    `<title>Masked</title><style>.blurred { filter: blur(8px) } .dots { -webkit-text-security: disc }</style>
    <table><tr><td>Salary<td class="blurred">SECRET-1<td>Monthly</table>
    <p class="blurred"><a href="mailto:SECRET-2@example.test">SECRET-2</a> <input placeholder="SECRET-3"></p>
    <label><span class="dots">SECRET-4</span> <input></label><div hidden="until-found"><p>SECRET-5</p></div>
    <button onclick="result.innerHTML = 'Your code: <b class=dots>SECRET-6</b>'">Show code</button><p id="result"></p>`,
  );
  const { surfaceId } = tab;
  const clickResult = await os.act(tab, 'click', 'Show code');
  const table = await os.ok('browser.extract', { surfaceId, selector: 'table' });
  const results = [
    clickResult,
    table,
    await os.ok('browser.snapshot', { surfaceId }),
    await os.ok('browser.extract', { surfaceId }),
    await os.ok('browser.extract', { surfaceId, selector: 'a, b' }),
    await os.ok('browser.verify', { surfaceId, selector: 'table' }),
  ];
  expect(JSON.stringify(results)).not.toContain('SECRET');
  expect([clickResult.appeared, table.items[0].rows]).toEqual([['Your code:'], [['Salary', '', 'Monthly']]]);
  for (const condition of [{ text: 'SECRET' }, { selector: '[href="mailto:SECRET-2@example.test"]' }]) {
    expect((await os.ok('browser.verify', { surfaceId, ...condition })).holds).toBe(false);
    expect((await os.ok('browser.wait', { surfaceId, seconds: 0.1, ...condition })).holds).toBe(false);
  }
});

test('the popup shows the whole text to be typed, with secrets masked and invisible characters as code points', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share(
    '/recipe',
    '<html lang="en"><title>Recipe</title><textarea aria-label="Comment\u202E"></textarea>',
  );
  await tab.page.evaluate(() => (document.title = 'Recipe\u200Bbook'));
  const apiKey = `sk-ant-api03-${'aB3dE5fG7h'.repeat(9)}xyzAA`;
  const text = `Nice recipe\u{E0041}\u{E0042}\nKey: ${apiKey}\n${'Stir well.\n'.repeat(1500)}The end`;
  const ref = await os.findRef(tab, 'Comment');
  const typePromise = os.page.evaluate(
    (input) => window.os.service(window.kit.Operator).call('browser.type', input),
    { surfaceId: tab.surfaceId, ref, text },
  );
  const typedText = popup.cards.locator('ins');
  await expect(typedText).toContainText(
    /^Nice recipe‹U\+E0041›‹U\+E0042›\sKey: \[secret withheld\].*The end$/s,
  );
  await expect(popup.cards).toContainText(/Comment‹U\+202E›.*Recipe‹U\+200B›book/s);
  expect(
    await popup.page.evaluate(async () => JSON.stringify(await chrome.storage.session.get())),
  ).not.toContain(apiKey);
  await checkPopup(popup, 'popup-typed-text');
  await expect(popup.cards.locator('[data-approval="deny"]')).toBeInViewport();
  await popup.cards.locator('[data-approval="approve"]').click();
  expect((await typePromise).ok).toBe(true);
  await expect(tab.page.locator('textarea')).toHaveValue(text);
});

test('a pending tab action directs the operator to the extension, and the desktop card shows its full text', async ({
  cli,
  desktop,
  popup,
  share,
}) => {
  await popup.answer('Pair');
  const { surfaceId } = await share(
    '/recipe',
    '<title>Recipe</title><textarea aria-label="Comment"></textarea>',
  );
  const { value } = await decideApprovalCards(desktop, cli.call('browser_snapshot', { surfaceId }), 'Pair');
  const input = {
    surfaceId,
    ref: findRefInOutline(value.outline, 'Comment'),
    text: `${'Stir well. '.repeat(1000)}The end`,
  };
  const { stdout, stderr } = await cli.run(
    'call',
    'browser_type',
    JSON.stringify(input),
    '--port',
    String(cli.port),
    '--wait',
    '4',
  );
  for (const output of [stdout, stderr]) {
    expect(output).toContain('in the WebGPU OS extension');
    expect(output).not.toContain('WebGPU OS tab');
  }
  await expect(desktop.card.locator('ins')).toHaveText(input.text);
  await popup.answer('Approve');
  expect(await cli.call('wait', { handle: JSON.parse(stdout).handle })).toMatchObject({ ok: true });
  expect((await cli.call('live_inspect', { surfaceId }, '--wait', '1')).message).toContain('WebGPU OS tab');
});

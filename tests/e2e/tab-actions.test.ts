import { readStoredFiles } from '../support/desktop.ts';
import { expect, findExtensionWorker, matchFailure, POPUP_URL, test } from '../support/extension.ts';

const SHOP_HTML = `<title>Shop</title>
<h1>Basket</h1>
<button onclick="log.textContent = 'Saved'; setTimeout(() => (late.hidden = false), 400)">Save</button>
<button disabled>Pay now</button>
<p id="log">Nothing yet</p><p id="late" hidden>Receipt sent</p>
<form onsubmit="event.preventDefault(); log.textContent = 'Searched ' + this.q.value.length">
  <label>Search <input name="q"></label>
</form>
<label>Size <select><option>Small<option value="l">Large</select></label>
<label><input type="checkbox"> Gift wrap</label>
<div contenteditable aria-label="Note">Old note</div>
<table><tr><th>Item<th>Price<tr><td><a href="/tea">Tea</a><td>3</table>
<a href="/hosts/strict.html?token=abc">Accounts</a>`;

test('an agent clicks, types, selects, waits and extracts, and each result reports what changed', async ({
  os,
  share,
  hostsUrl,
}) => {
  const tab = await share('/shop', SHOP_HTML);
  const { surfaceId } = tab;
  const performAction = (...args) => os.act(tab, ...args);
  expect(await os.ok('browser.status')).toEqual({ ready: true });
  expect(await os.ok('browser.tabs')).toEqual({
    tabs: [{ surfaceId, title: 'Shop', url: `${hostsUrl}/shop` }],
  });
  expect((await os.ok('browser.snapshot', { surfaceId })).outline).toBe(
    (await os.ok('live.inspect', { surfaceId })).outline,
  );

  expect(await os.ok('browser.verify', { surfaceId, text: 'Receipt sent' })).toEqual({ holds: false });
  expect(await performAction('click', 'Save')).toMatchObject({ appeared: ['Saved'] });
  expect(await os.ok('browser.wait', { surfaceId, text: 'Receipt sent' })).toMatchObject({ holds: true });
  expect(await performAction('type', ': Search', { text: 'green', submit: true })).toMatchObject({
    appeared: ['Searched 5'],
  });
  expect(await performAction('type', ': Size', { text: 'large' })).toEqual({ keptText: true });
  expect(await performAction('click', ': Gift wrap')).toEqual({ checked: true });
  expect(await performAction('type', ': Note', { text: '<b>New</b>' })).toEqual({ keptText: true });
  await expect(tab.page.getByLabel('Size')).toHaveValue('l');
  await expect(tab.page.getByLabel('Note')).toHaveText('<b>New</b>');
  expect(await os.ok('browser.extract', { surfaceId, selector: 'table' })).toEqual({
    items: [
      {
        rows: [
          ['Item', 'Price'],
          ['Tea', '3'],
        ],
        links: [{ text: 'Tea', href: `${hostsUrl}/tea` }],
      },
    ],
  });
  expect(await os.call('browser.click', { surfaceId, ref: await os.findRef(tab, 'Pay now') })).toEqual(
    matchFailure('failed', /disabled/),
  );

  const oldRef = await os.findRef(tab, 'Save');
  expect(await performAction('click', 'Accounts')).toEqual({ navigatingTo: `${hostsUrl}/hosts/strict.html` });
  expect(await os.ok('browser.wait', { surfaceId, text: 'Balance' })).toMatchObject({ holds: true });
  await os.ok('browser.snapshot', { surfaceId });
  expect((await os.call('browser.click', { surfaceId, ref: oldRef })).error.code).toMatch(/stale|not-found/);
});

test('“Save” that becomes “Delete all” is not clicked, whether before the request or after it', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/shop', SHOP_HTML);
  const renameButton = (text) =>
    tab.page
      .locator('button')
      .first()
      .evaluate((button, name) => (button.textContent = name), text);
  const click = (ref) => os.call('browser.click', { surfaceId: tab.surfaceId, ref });
  const staleRef = await os.findRef(tab, 'Save');
  await renameButton('Delete all');
  expect(await click(staleRef)).toEqual(matchFailure('stale'));

  await renameButton('Save');
  const clickPromise = click(await os.findRef(tab, 'Save'));
  await expect(popup.cards).toContainText('Save');
  await renameButton('Delete all');
  expect(await popup.answerRequests(clickPromise, 'Approve')).toEqual(matchFailure('stale'));

  await renameButton('Save');
  const occludedClick = click(await os.findRef(tab, 'Save'));
  await expect(popup.cards).toHaveCount(1);
  await tab.page.evaluate(() =>
    document.body.insertAdjacentHTML('beforeend', '<div style="position:fixed;inset:0">'),
  );
  expect(await popup.answerRequests(occludedClick, 'Approve')).toEqual(matchFailure('failed', /covers/));
  await expect(tab.page.locator('#log')).toHaveText('Nothing yet');
});

test('what a user typed is in no result, request, receipt or journal, and an agent cannot type into a secret field', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share(
    '/account?token=MARKER-address',
    `<title>Account</title><h1>Sign in</h1><form>
    <label>Password <input type="password"></label>
    <label>Card <input autocomplete="cc-number"></label>
    <label>Digits <input autocomplete="one-time-code"></label>
    <label>Back of card <input name="cardCvc"></label>
    <label>Shown password <input></label>
    <label>Draft <textarea></textarea></label>
    <div contenteditable aria-label="Letter"></div>
    <label>Name <input oninput="this.setAttribute('value', this.value)"></label>
    <button type="button" onclick="document.querySelector('textarea').append('MARKER-restored')">Restore</button></form>`,
  );
  const { surfaceId } = tab;
  for (const field of await tab.page.locator('input, textarea, [contenteditable]').all())
    await field.fill('MARKER-typed');
  const results = [];
  const call = async (name, input) => (
    results.push(await os.call(name, { surfaceId, ...input })),
    results.at(-1)
  );
  const { outline } = (await call('browser.snapshot', {})).value;
  await call('browser.extract', {});
  await call('browser.extract', { selector: 'form, label, div, input, textarea' });
  await call('live.inspect', { selector: 'input' });
  for (const condition of [{ text: 'marker' }, { selector: 'input[value^="M"]' }])
    expect((await call('browser.verify', condition)).value?.holds).not.toBe(true);
  results.push(await os.ok('browser.tabs'), await os.ok('live.surfaces'));

  // Try every possible ref, whether or not the outline lists it.
  const requestSummaries = [];
  const lastRef = Math.max(...outline.match(/\d+/g).map(Number));
  for (let ref = 1; ref <= lastRef + 2; ref++) {
    await call('browser.extract', { ref });
    const typePromise = call('browser.type', { ref, text: 'AGENT-text' });
    const callSettled = typePromise.then(() => false);
    const cardAppeared = popup.cards.waitFor().then(
      () => true,
      () => false,
    );
    if (!(await Promise.race([callSettled, cardAppeared]))) continue;
    requestSummaries.push(await popup.cards.getAttribute('aria-label'));
    results.push(await popup.page.content());
    expect(results.at(-1)).toContain('AGENT-text');
    await popup.answerRequests(typePromise, 'Deny');
    await expect(popup.cards).toHaveCount(0);
  }
  expect(requestSummaries.map((summary) => /“(.*)”/.exec(summary)[1])).toEqual(['Draft', 'Letter', 'Name']);

  await popup.answerRequests(call('browser.click', { ref: await os.findRef(tab, 'Restore') }), 'Approve');
  await os.keep(tab, { op: 'set-text', selector: 'h1', text: 'Welcome' });
  const readStorage = async () => JSON.stringify(await readStoredFiles(os.page, '/', 'host'));
  await expect.poll(readStorage).toMatch(/journal.*live\.commit/s);
  expect(JSON.stringify(results) + (await readStorage())).not.toContain('MARKER');
});

test('a page of 5,000 rows gives a small snapshot, and one find returns its last row', async ({
  os,
  share,
}) => {
  const { surfaceId } = await share('/hosts/orders.html#5000');
  const lastRowText = 'Order 14999';
  const { outline, cursor } = await os.ok('browser.snapshot', { surfaceId });
  expect([outline.length < 30_000, outline.includes(lastRowText), typeof cursor]).toEqual([
    true,
    false,
    'string',
  ]);
  const foundOutline = (await os.ok('browser.snapshot', { surfaceId, find: lastRowText })).outline;
  expect([foundOutline.length < 500, foundOutline.includes(lastRowText)]).toEqual([true, true]);
  expect(await os.ok('browser.extract', { surfaceId, selector: 'table' })).toMatchObject({ truncated: true });
});

test('a reloaded, navigated or closed tab fails with its cause, and the browser’s own pages cannot be shared', async ({
  os,
  popup,
  share,
  context,
}) => {
  const tab = await share('/shop', SHOP_HTML);
  const { surfaceId } = tab;
  await (await context.newPage()).goto('chrome://version');
  await expect(popup.page.getByRole('switch')).toHaveCount(1);
  const tabIds = await popup.page.evaluate(async () => (await chrome.tabs.query({})).map(({ id }) => id));
  for (const id of tabIds.filter((tabId) => tabId !== tab.tabId))
    expect(await os.call('browser.snapshot', { surfaceId: `browser:${id}` })).toEqual(
      matchFailure('not-found', /not a shared tab/),
    );

  const clickPromise = os.call('browser.click', { surfaceId, ref: await os.findRef(tab, 'Save') });
  await expect(popup.cards).toHaveCount(1);
  await tab.page.reload();
  expect(await clickPromise).toEqual(matchFailure('stale', /reloaded/));
  await expect(popup.cards).toHaveCount(0);
  await expect(tab.page.locator('#log')).toHaveText('Nothing yet');

  // Coming back from another origin does not share the tab again.
  const originalUrl = tab.page.url();
  await tab.page.goto(os.page.url());
  await tab.page.goto(originalUrl);
  expect(await os.call('browser.snapshot', { surfaceId })).toEqual(matchFailure('not-found', /another site/));

  await popup.share(tab.page);
  const waitPromise = os.call('browser.wait', { surfaceId, text: 'Never' });
  await os.ok('browser.snapshot', { surfaceId });
  await tab.page.close();
  expect(await waitPromise).toEqual(matchFailure('not-found', /closed/));
  expect(await os.ok('browser.tabs')).toMatchObject({ tabs: [], advice: expect.stringContaining('share') });
});

test('raw script and CSS are tools only while the developer switch is on, and each needs a grant', async ({
  os,
  popup,
  share,
  context,
}) => {
  const { surfaceId, page } = await share('/hosts/strict.html?csp');
  const listRawTools = () =>
    os.page.evaluate(() => window.agent.tools().flatMap(({ name }) => (name.includes('raw') ? name : [])));
  const css = { surfaceId, code: 'h1 { color: rgb(1, 2, 3) !important } /* RAW-code */' };
  const script = { surfaceId, code: '[document.title, typeof webgpuOsRuntime] // RAW-code' };
  expect(await listRawTools()).toEqual([]);
  expect((await os.call('browser.raw.css', css)).ok).toBe(false);

  await popup.page.getByText('Pairing and developer tools').click();
  await popup.page.getByRole('checkbox', { name: /Raw script/ }).check();
  await expect.poll(listRawTools).toEqual(['browser.raw.script', 'browser.raw.css']);
  const cssPromise = os.ok('browser.raw.css', css);
  await expect(popup.cards).toContainText('Add a style sheet');
  expect(await popup.page.content()).not.toContain('RAW-code');
  await popup.answerRequests(cssPromise, 'Approve');
  await expect(page.locator('h1')).toHaveCSS('color', 'rgb(1, 2, 3)');

  expect(await os.call('browser.raw.script', script)).toEqual(
    matchFailure('unavailable', /Allow User Scripts/),
  );
  const detailsPage = await context.newPage();
  await detailsPage.goto(`chrome://extensions/?id=${new URL(POPUP_URL).host}`);
  await detailsPage.locator('#allow-user-scripts cr-toggle').click();
  await expect
    .poll(() => findExtensionWorker(context).evaluate(() => typeof chrome.userScripts))
    .toBe('object');
  expect(await popup.answerRequests(os.ok('browser.raw.script', script), 'Approve')).toEqual({
    result: '["A page with a strict policy","undefined"]',
  });

  await popup.page.getByRole('checkbox', { name: /Raw script/ }).uncheck();
  await expect.poll(listRawTools).toEqual([]);
});

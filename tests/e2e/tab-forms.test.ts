import { findRefInOutline } from '../support/embed.ts';
import { expect, matchFailure, test } from '../support/extension.ts';

const FORMS_HTML = `<title>Forms</title><p id="log">Nothing yet</p>
<div onsubmit="event.preventDefault(); log.textContent = 'Sent by ' + event.submitter?.textContent">
  <form><input placeholder="Repository"><button disabled>Delete</button></form>
  <form><input placeholder="Title"><button formaction="https://drafts.test/">Draft</button><button>Publish</button></form>
  <form><input aria-label="Email" required><input type="submit" value="Place order"></form>
</div>
<input type="date" aria-label="Day" value="2030-01-02"><input type="number" aria-label="Amount">
<input aria-label="Code" maxlength="3"><input aria-label="Fixed" readonly>
<select aria-label="Country"><option value="1">United States<option value="1">Canada</select>
<label for="agree">I agree</label><input id="agree" type="checkbox" hidden>
<label><input type="checkbox" checked> Newsletter</label>
<input name="card"><input placeholder="MM / YY"><input aria-label="Kartennummer">
<input aria-label="One-time donation note"><input aria-label="Card title">`;

test('Enter submits only what the real key would, and a form that was not submitted reports the reason', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/forms', FORMS_HTML);
  const submitInput = { text: 'x', submit: true };
  expect((await os.act(tab, 'type', 'Repository', submitInput)).notice).toMatch(/button is disabled/);
  expect((await os.act(tab, 'click', 'Place order')).notice).toMatch(/not sent.*Email/);
  await expect(tab.page.locator('#log')).toHaveText('Nothing yet');
  const typePromise = os.ok('browser.type', {
    surfaceId: tab.surfaceId,
    ref: await os.findRef(tab, 'Title'),
    ...submitInput,
  });
  await expect(popup.cards).toContainText('send a form to drafts.test');
  expect((await popup.answerRequests(typePromise, 'Approve')).changed).toEqual({
    appeared: ['Sent by Draft'],
  });
});

test('a field is found by its label, and keeps its value when the new one is invalid', async ({
  os,
  share,
}) => {
  const tab = await share('/forms', FORMS_HTML);
  const { surfaceId, page } = tab;
  const typeText = async (label, text) =>
    os.call('browser.type', { surfaceId, ref: await os.findRef(tab, label), text });
  expect(await typeText('Day', '03/04/2030')).toEqual(matchFailure('invalid-input', /like 2030-12-31/));
  expect(await typeText('Amount', '1,000')).toEqual(matchFailure('invalid-input', /like 1234.5/));
  expect(await typeText('Code', 'abcd')).toEqual(matchFailure('invalid-input', /at most 3/));
  await expect(page.getByLabel('Day')).toHaveValue('2030-01-02');
  expect(await os.act(tab, 'type', 'Country', { text: 'Canada' })).toEqual({ keptText: true });
  await expect(page.locator('option:checked')).toHaveText('Canada');

  expect(await os.act(tab, 'click', 'I agree')).toEqual({ checked: true });
  expect(await os.act(tab, 'click', ': Newsletter', { checked: true })).toEqual({ checked: true });
  expect(await os.act(tab, 'click', ': Newsletter', { checked: false })).toEqual({ checked: false });
  const { outline } = await os.ok('browser.snapshot', { surfaceId });
  expect(outline).toMatch(/Fixed \(read-only\).*donation note.*Card title/s);
  expect(outline.match(/protected text field/g)).toHaveLength(3);
});

test('a click hits the same element as a user’s would, and reports what appeared or that nothing changed', async ({
  os,
  share,
}) => {
  const tab = await share(
    '/widgets',
    `<title>Widgets</title><header style="position:fixed;inset:0 0 auto;height:80px;background:white">Shop</header>
    <p style="margin-top:100px"><button onclick="problem.style.display = 'block'">Pay</button> <button>Idle</button>
    <a href="/other" target="_blank">Elsewhere</a></p>
    <p id="problem" style="display:none">Card declined</p><p id="log">Nothing yet</p>
    <div role="button" style="display:inline-block"><span onclick="log.textContent = 'Chip'">Inner chip</span></div>
    <div id="host">Slotted</div><div style="height:3000px"></div>
    <script>
      host.attachShadow({ mode: 'open' }).innerHTML = '<button><slot></slot></button>';
      host.shadowRoot.firstChild.onclick = () => (log.textContent = 'Shadow');
    </script>`,
  );
  await tab.page.evaluate(() => scrollTo(0, 2000));
  expect((await os.act(tab, 'click', 'Pay')).appeared).toEqual(['Card declined']);
  expect((await os.act(tab, 'click', 'Inner chip')).appeared).toEqual(['Chip']);
  expect((await os.act(tab, 'click', 'Slotted')).appeared).toEqual(['Shadow']);
  expect((await os.act(tab, 'click', 'Idle')).notice).toMatch(/Nothing/);
  expect((await os.act(tab, 'click', 'Elsewhere')).notice).toMatch(/new tab/);
});

test('a button’s ref is stale once its dialog’s text changes, and verify checks what is currently visible', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share(
    '/dialog',
    `<title>Dialog</title><h2>Uploading 10%</h2><p>State: <span style="opacity:0">Saved OK</span></p>
    <dialog open><p>Delete draft.txt?</p><button>Confirm</button></dialog>`,
  );
  const { surfaceId, page } = tab;
  const replaceText = (selector, text) =>
    page.locator(selector).evaluate((element, content) => (element.textContent = content), text);
  const verifyCondition = async (condition) =>
    (await os.ok('browser.verify', { surfaceId, ...condition })).holds;
  const clickPromise = os.call('browser.click', { surfaceId, ref: await os.findRef(tab, 'Confirm') });
  await expect(popup.cards).toHaveCount(1);
  await replaceText('dialog p', 'Delete all customers?');
  expect(await popup.answerRequests(clickPromise, 'Approve')).toEqual(matchFailure('stale'));

  const ref = await os.findRef(tab, 'Uploading');
  await replaceText('h2', 'Uploading 20%');
  expect([await verifyCondition({ ref, absent: true }), await verifyCondition({ ref, text: '20%' })]).toEqual(
    [false, true],
  );
  await page.locator('h2').evaluate((heading) => heading.remove());
  expect([await verifyCondition({ ref, absent: true }), await verifyCondition({ text: 'Saved OK' })]).toEqual(
    [true, false],
  );
});

test('a URL’s query string, and a page in designMode, are not disclosed', async ({ os, share }) => {
  const tab = await share('/results', '<title>Results</title><a href="#top">Top</a><p>Old words</p>');
  const { surfaceId, page } = tab;
  await page.evaluate(() => {
    history.replaceState(null, '', '?q=MARKER+caf%C3%A9');
    document.querySelector('title').remove();
  });
  await expect.poll(async () => (await os.ok('browser.tabs')).tabs[0].title).toMatch(/\/results/);
  const { outline } = await os.ok('browser.snapshot', { surfaceId });
  const results = [
    await os.ok('browser.tabs'),
    await os.ok('browser.extract', { surfaceId, ref: findRefInOutline(outline, 'Top') }),
  ];
  await page.evaluate(() => (document.designMode = 'on'));
  await page.getByText('Old words').click();
  await page.keyboard.type('MARKER');
  await expect(page.locator('p')).toContainText('MARKER');
  for (const tool of ['snapshot', 'extract']) results.push(await os.call(`browser.${tool}`, { surfaceId }));
  expect(JSON.stringify(results)).toMatch(/results#top/);
  expect(JSON.stringify(results)).not.toContain('MARKER');
});

test('a custom combobox is clicked by its label, and its value is not read or patched', async ({
  os,
  share,
}) => {
  const tab = await share(
    '/drawn',
    `<title>Drawn</title><span id="name">Account</span>
    <div id="chosen" role="combobox" tabindex="0" aria-labelledby="name chosen" onclick="list.hidden = false">Savings 4471</div>
    <p id="list" hidden>Choose one</p><div role="combobox"><input aria-label="Search"></div>`,
  );
  const { surfaceId } = tab;
  expect(
    JSON.stringify([
      await os.ok('browser.snapshot', { surfaceId }),
      await os.ok('browser.extract', { surfaceId }),
    ]),
  ).not.toContain('4471');
  const operations = [{ op: 'set-text', selector: '#chosen', text: 'Current' }];
  expect((await os.call('live.stage', { surfaceId, title: 'T', operations })).ok).toBe(false);
  const ref = await os.findRef(tab, 'Account');
  expect(await os.call('browser.type', { surfaceId, ref, text: 'A' })).toEqual(
    matchFailure('invalid-input', /is clicked/),
  );
  expect(await os.act(tab, 'click', 'Account')).toMatchObject({ appeared: expect.anything() });
  expect(await os.act(tab, 'type', 'Search', { text: 'A' })).toEqual({ keptText: true });
});

test('a form whose action changes while approval is pending is not submitted', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/forms', FORMS_HTML);
  const clickPromise = os.call('browser.click', {
    surfaceId: tab.surfaceId,
    ref: await os.findRef(tab, 'Place order'),
  });
  await expect(popup.cards).toContainText('send a form to 127.0.0.1');
  await tab.page.getByText('Place order').evaluate(({ form }) => (form.action = 'https://elsewhere.test/'));
  expect(await popup.answerRequests(clickPromise, 'Approve')).toEqual(
    matchFailure('stale', /leads elsewhere/),
  );
});

import { readStoredReceipts } from '../support/desktop.ts';
import { embedBridge, expect, findExtensionWorker, matchFailure, test } from '../support/extension.ts';

const LIST_HTML = `<title>List</title><h1>Fruit</h1><ul><li class="first">Apple</li><li class="last">Pear</li></ul>`;
const RETITLE = { op: 'set-text', selector: 'h1', text: 'Ledgers' };
const CRIMSON = { op: 'set-style', selector: 'h1', property: 'color', value: 'crimson' };

test('a patch is previewed, committed and rolled back in a tab with a strict CSP, each approved in the popup', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/hosts/strict.html?csp');
  const heading = tab.page.locator('h1');
  const originalHtml = await tab.page.content();
  expect((await os.ok('live.surfaces')).surfaces).toMatchObject([{ surfaceId: tab.surfaceId }]);
  const staged = await os.stage(tab, RETITLE, CRIMSON);
  const previewPromise = os.ok('live.preview', staged);
  await expect(popup.cards).toContainText('Preview a patch of 2 operations');
  expect(await popup.getBadgeText()).toBe('1');
  await expect(heading).toHaveText('Accounts');
  const { activationHash } = await popup.answerRequests(previewPromise, 'Preview');
  await expect(heading).toHaveText('Ledgers');
  await expect(heading).toHaveCSS('color', 'rgb(220, 20, 60)');

  await popup.answerRequests(os.ok('live.commit', { patchId: staged.patchId, activationHash }), 'Keep');
  expect(await os.history()).toMatchObject([{ status: 'committed', health: 'active' }]);
  await popup.answerRequests(os.ok('live.rollback', { patchId: staged.patchId }), 'Undo it');
  expect(await tab.page.content()).toBe(originalHtml);
  expect((await readStoredReceipts(os.page, 'host')).map(({ action }) => action)).toEqual([
    'commit',
    'rollback',
  ]);
  await expect.poll(popup.getBadgeText).toBe('');
});

test('a change to a target, its selector matches or its position, between staging and approval, makes the patch stale', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/list', LIST_HTML);
  const changes = {
    text: (item) => (item.firstChild.data = 'Apples'),
    attribute: (item) => item.setAttribute('data-count', '2'),
    order: (item) => item.parentNode.append(item),
    match: (item) => item.after(item.cloneNode(true)),
    gone: (item) => item.remove(),
  };
  for (const [name, mutate] of Object.entries(changes)) {
    await tab.page.reload();
    const staged = await os.stage(tab, { op: 'set-text', selector: '.first', text: 'Patched' });
    const previewPromise = os.call('live.preview', staged);
    await expect(popup.cards).toHaveCount(1);
    await tab.page.locator('.first').evaluate(mutate);
    expect(await popup.answerRequests(previewPromise, 'Preview'), name).toEqual(
      matchFailure('stale', /have changed/),
    );
    await expect(tab.page.locator('body')).not.toContainText('Patched');
  }
});

test('style rules become stale when their scope element changes, and not when the surrounding page does', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/list', LIST_HTML);
  const previewAfterChange = async (scope, changedSelector) => {
    const previewPromise = os.call(
      'live.preview',
      await os.stage(tab, { op: 'add-css', ...scope, css: 'li { color: crimson }' }),
    );
    await expect(popup.cards).toHaveCount(1);
    await tab.page.locator(changedSelector).evaluate((element) => element.setAttribute('data-count', '2'));
    return popup.answerRequests(previewPromise, 'Preview');
  };
  expect(await previewAfterChange({ selector: 'ul' }, 'ul')).toEqual(matchFailure('stale', /have changed/));
  expect((await previewAfterChange({}, 'body')).ok).toBe(true);
});

test('rules that depended on a patch are listed as waiting once it is rolled back', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/list', LIST_HTML);
  const commitPatch = async (operation) => {
    const staged = await os.stage(tab, operation);
    const { activationHash } = await popup.answerRequests(os.ok('live.preview', staged), 'Preview');
    await popup.answerRequests(os.ok('live.commit', { patchId: staged.patchId, activationHash }), 'Keep');
    return staged.patchId;
  };
  const classPatchId = await commitPatch({ op: 'add-class', selector: 'h1', className: 'ripe' });
  const cssPatchId = await commitPatch({ op: 'add-css', css: '.ripe { color: crimson }' });
  await popup.answerRequests(os.ok('live.rollback', { patchId: classPatchId }), 'Undo it');
  expect((await os.history()).find(({ patchId }) => patchId === cssPatchId)).toMatchObject({
    status: 'committed',
    health: 'waiting',
  });
});

test('a change between the worker’s last check and the page’s first edit makes the patch stale', async ({
  os,
  popup,
  share,
  context,
}) => {
  const tab = await share('/list', LIST_HTML);
  const staged = await os.stage(tab, { op: 'set-text', selector: '.first', text: 'Patched' });
  const previewPromise = os.call('live.preview', staged);
  await expect(popup.cards).toHaveCount(1);
  await findExtensionWorker(context).evaluate(() => {
    const execute = chrome.scripting.executeScript.bind(chrome.scripting);
    chrome.scripting.executeScript = async (injection) => {
      if (injection.args?.[0].includes('"request":["perform"'))
        await execute({
          target: injection.target,
          func: () => void (document.querySelector('.first').dataset.late = ''),
        });
      return execute(injection);
    };
  });
  expect(await popup.answerRequests(previewPromise, 'Preview')).toEqual(
    matchFailure('stale', /have changed/),
  );
  await expect(tab.page.locator('.first[data-late]')).not.toContainText('Patched');
});

test('a tab rejects operations that add or remove nodes, and set-text on an element with children', async ({
  os,
  share,
}) => {
  const tab = await share('/list', LIST_HTML);
  const getStageError = (operation) => os.stage(tab, operation).catch(({ message }) => message);
  for (const operation of [
    { op: 'append-markup', selector: 'ul', markup: '<li>New</li>' },
    { op: 'replace-content', selector: 'ul', markup: '<li>New</li>' },
    { op: 'remove-node', selector: '.first' },
  ])
    expect(await getStageError(operation)).toMatch(/invalid-input.*takes only changes to text/);
  expect(await getStageError({ op: 'set-text', selector: 'ul', text: 'New' })).toMatch(
    /invalid-input.*cannot have child elements/,
  );
});

test('pushState ends patches and keeps the page’s own edits, and Back does not reapply them', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/list', LIST_HTML);
  const items = tab.page.getByRole('listitem');
  const patchId = await os.keep(
    tab,
    { op: 'set-text', selector: '.first', text: 'Patched' },
    { op: 'set-text', selector: '.last', text: 'Patched too' },
    { op: 'add-class', selector: 'ul', className: 'ours' },
    CRIMSON,
  );
  await tab.page.evaluate(() => history.replaceState({ scrolled: 1 }, ''));
  await expect(items).toHaveText(['Patched', 'Patched too']);
  const draft = await os.stage(tab, RETITLE);
  const previewPromise = os.call('live.preview', draft);
  await expect(popup.cards).toHaveCount(1);

  await tab.page.evaluate(() => {
    document.querySelector('.last').textContent = 'The page’s own';
    history.pushState({}, '', '/list/next');
  });
  await expect(items).toHaveText(['Apple', 'The page’s own']);
  expect(await previewPromise).toEqual(matchFailure('stale'));
  await expect(popup.cards).toHaveCount(0);
  expect(await tab.page.content()).not.toMatch(/data-live|ours/);
  expect(await tab.page.evaluate(() => document.adoptedStyleSheets.length)).toBe(0);
  await expect.poll(os.history).toMatchObject([{ patchId, status: 'outcome-unknown' }]);

  await tab.page.goBack();
  await os.ok('browser.snapshot', { surfaceId: tab.surfaceId });
  await expect(items.first()).toHaveText('Apple');
  expect(await os.call('live.rollback', { patchId })).toEqual(matchFailure('conflict', /left the page/));
});

test('neither a reload nor the back-forward cache reapplies a patch, and its receipts persist', async ({
  os,
  popup,
  share,
  hostsUrl,
}) => {
  const tab = await share('/hosts/strict.html');
  const heading = tab.page.locator('h1');
  await os.keep(tab, RETITLE);
  await tab.page.reload();
  await os.keep(tab, RETITLE);
  await tab.page.evaluate(() => void setTimeout(() => location.assign('blank.html')));
  await tab.page.waitForURL(/blank/);
  await tab.page.evaluate(() => void setTimeout(() => history.back()));
  await expect
    .poll(() => os.ok('browser.tabs'))
    .toMatchObject({ tabs: [{ url: expect.stringContaining('strict') }] });
  const { outline } = await os.ok('browser.snapshot', { surfaceId: tab.surfaceId });
  expect(outline).toContain('Accounts');
  await tab.page.goto(`${hostsUrl}/hosts/strict.html?again`);

  const reloadedOs = await embedBridge(os.page, os.page.url(), popup);
  await expect
    .poll(reloadedOs.history)
    .toMatchObject([{ status: 'outcome-unknown' }, { status: 'outcome-unknown' }]);
  await expect(heading).toHaveText('Accounts');
  expect((await readStoredReceipts(os.page, 'host')).map(({ action }) => action)).toEqual([
    'commit',
    'lapse',
    'commit',
    'lapse',
  ]);
});

test('the popup lists a tab’s patches and undoes one, and unsharing reverts the rest', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/list', LIST_HTML);
  const originalHtml = await tab.page.content();
  const firstPatchId = await os.keep(tab, RETITLE);
  const secondPatchId = await os.keep(tab, { op: 'set-text', selector: '.first', text: 'Patched' });
  const getPatchStatus = async (id) => (await os.history()).find(({ patchId }) => patchId === id).status;
  const undoButtons = popup.page.getByRole('button', { name: 'Undo', exact: true });
  await expect(undoButtons).toHaveCount(2);
  await undoButtons.first().click();
  await expect(tab.page.locator('h1')).toHaveText('Fruit');
  await expect.poll(() => getPatchStatus(firstPatchId)).toBe('rolled-back');
  expect(await getPatchStatus(secondPatchId)).toBe('committed');

  await tab.toggle.click();
  await expect.poll(() => tab.page.content()).toBe(originalHtml);
  await expect.poll(() => getPatchStatus(secondPatchId)).toBe('outcome-unknown');
});

test('a preview is reverted when its commit is denied, or when its OS page unloads', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/list', LIST_HTML);
  const heading = tab.page.locator('h1');
  expect(await popup.answerRequests(os.call('live.commit', await os.preview(tab, RETITLE)), 'Undo')).toEqual(
    matchFailure('denied'),
  );
  await expect(heading).toHaveText('Fruit');
  await os.page.evaluate(() => window.agent.clearDenials());
  const { patchId } = await os.preview(tab, RETITLE);
  await os.ok('live.rollback', { patchId });
  await expect(heading).toHaveText('Fruit');
  await os.preview(tab, RETITLE);
  await expect(heading).toHaveText('Ledgers');
  await os.page.reload();
  await expect(heading).toHaveText('Fruit');
  expect(await readStoredReceipts(os.page, 'host')).toEqual([]);
});

test('a patch survives anchor navigation and scrolling, but not a hash route change or an extension reload', async ({
  os,
  popup,
  share,
}) => {
  const tab = await share('/list', `${LIST_HTML}<a href="#">Top</a><a id="end" href="#end">End</a>`);
  const heading = tab.page.locator('h1');
  await os.keep(tab, RETITLE);
  for (const name of ['End', 'Top']) await tab.page.getByRole('link', { name }).click();
  await tab.page.evaluate(() => history.replaceState(null, '', '#tag/books'));
  expect(await os.history()).toMatchObject([{ status: 'committed', health: 'active' }]);
  await tab.page.evaluate(() => (location.hash = 'inbox'));
  await expect(heading).toHaveText('Fruit');

  await os.keep(tab, RETITLE);
  await popup.page.evaluate(() => void setTimeout(() => chrome.runtime.reload()));
  await expect(heading).toHaveText('Fruit');
});

import { readFile } from 'node:fs/promises';
import { createDesktopDriver, expect, readStoredFiles, test } from '../support/desktop.ts';
import { createVisualChecker, DISPLAY_CONFIGS } from '../support/visual-checks.ts';
import { createEditingSteps, HEADER_PATCH, scriptModel, createToolCallReply } from '../support/mock-model.ts';

const PERMISSIONS_PATH = '/user/preferences/permissions.json';
const DENY_INSPECT_RULE = { decision: 'deny', agent: '*', tool: 'live.inspect' };
const DENY_FILES_RULE = { decision: 'deny', agent: 'ai-echo', faculty: 'files' };
const INSPECT_STEPS = [
  () => createToolCallReply('live_inspect', { surfaceId: 'app:os.dashboard' }),
  (_, lastResult) => ({ content: `Result: ${JSON.stringify(lastResult).slice(0, 80)}` }),
];

const getButton = (container, name) => container.getByRole('button', { name, exact: true });
const getStopAllButton = (page) => getButton(page.locator('.tray'), 'Stop all agents');
const getStoppedNotice = (page) => page.locator('.tray').getByText('All agents are stopped');
const readStoredRules = async (page) =>
  JSON.parse((await readStoredFiles(page, PERMISSIONS_PATH))[PERMISSIONS_PATH] ?? '{}').rules;

async function connectModel(desktop, model, steps) {
  scriptModel(model, steps);
  await desktop.addModel({ address: `${model.url}/v1` });
}

async function sendMessage(desktop, text = 'Have a look.') {
  await desktop.raiseWindow('AI Echo');
  await desktop.sendMessage(text);
}

async function openSection(desktop, section) {
  const window = await desktop.raiseWindow('Security Center');
  await window.getByRole('navigation').getByRole('button', { name: section }).click();
  const editor = window.getByRole('textbox', { name: 'permissions.json' });
  const type = async (policy) => {
    await editor.press('ControlOrMeta+a');
    await desktop.page.keyboard.insertText(typeof policy === 'string' ? policy : JSON.stringify(policy));
  };
  return {
    window,
    editor,
    type,
    alert: window.getByRole('alert'),
    press: (name) => getButton(window, name).click(),
    getRegion: (name) => window.getByRole('region', { name }),
    getFacultySwitch: (name) => window.getByRole('switch', { name }),
    async save(...rules) {
      await type({ rules });
      await getButton(window, 'Save').click();
      await expect(window.getByText('Saved.')).toBeVisible();
    },
    import: (content) =>
      window
        .locator('input[type="file"]')
        .setInputFiles({ name: 'team.json', mimeType: 'application/json', buffer: Buffer.from(content) }),
    explain: async (agent, tool, target = '') => {
      await window.getByRole('combobox', { name: 'Agent' }).fill(agent);
      await window.getByRole('combobox', { name: 'Tool' }).selectOption(tool);
      await window.getByRole('textbox', { name: 'Target' }).fill(target);
      await getButton(window, 'Explain').click();
    },
  };
}

async function openSecondTab(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  return createDesktopDriver(page);
}

async function corruptPermissions(page) {
  await page.evaluate(async (path) => {
    const promisifyRequest = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const database = await promisifyRequest(indexedDB.open('webgpu-os:desktop'));
    await promisifyRequest(
      database.transaction('bodies', 'readwrite').objectStore('bodies').put('{"rules": [cut', path),
    );
  }, PERMISSIONS_PATH);
  await page.reload();
}

test('stopping all agents withdraws the card, reverts the preview and applies in every tab until Resume', async ({
  desktop,
  model,
  page,
  context,
  desktopUrl,
}) => {
  await connectModel(desktop, model, createEditingSteps(HEADER_PATCH));
  const otherTab = await openSecondTab(context, desktopUrl);
  // Wait for startup, or the second tab would open the first tab's conversation.
  await otherTab.waitUntilIdle();
  await page.bringToFront();
  await sendMessage(desktop);
  await desktop.decide('Allow');
  await desktop.decide('Preview');
  await expect(desktop.header).toHaveText('System status');
  await expect(getButton(desktop.card, 'Keep')).toBeVisible();

  // The second click of a double click must not hit Resume.
  await getStopAllButton(page).dblclick({ delay: 100 });
  await expect(desktop.card).toHaveCount(0);
  await expect(desktop.header).toHaveText('Dashboard');
  await expect(getStoppedNotice(otherTab.page)).toBeVisible();
  await desktop.waitUntilIdle();
  await page.reload();
  await expect(getStoppedNotice(page)).toBeVisible();

  const requestCount = model.getRequests().length;
  await sendMessage(otherTab);
  await expect(otherTab.log.locator('[data-turn]').last()).toContainText('stopped all agents');
  expect(model.getRequests()).toHaveLength(requestCount);

  await getButton(page, 'Resume').click();
  await expect(getStoppedNotice(otherTab.page)).toBeHidden();
  await sendMessage(otherTab);
  await expect(otherTab.card).toContainText('Read what is on screen');
});

test('the keyboard stops and resumes at 390 px, while a card is showing', async ({
  desktop,
  model,
  page,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await connectModel(desktop, model, INSPECT_STEPS);
  await sendMessage(desktop);
  await expect(desktop.card).toBeVisible();
  await expect(getStopAllButton(page)).toBeInViewport({ ratio: 1 });
  await getStopAllButton(page).click({ trial: true });
  await page.keyboard.press('Alt+a');
  await page.keyboard.press('Shift+Tab');
  await expect(getStopAllButton(page)).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(desktop.card).toHaveCount(0);
  await expect(getStoppedNotice(page)).toBeInViewport({ ratio: 1 });
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('Enter');
  await expect(getStoppedNotice(page)).toBeHidden();
  await expect(getStopAllButton(page)).toBeFocused();
});

test('the tray in its stopped state does not overflow the taskbar at any width', async ({ desktop }) => {
  const { page } = desktop;
  await getStopAllButton(page).click();
  for (const width of [360, 720, 900, 1200, 1400]) {
    await page.setViewportSize({ width, height: 800 });
    await expect(getButton(page, 'Resume')).toBeInViewport({ ratio: 1 });
    expect([
      width,
      await page.locator('.taskbar').evaluate((bar) => bar.scrollWidth - bar.clientWidth),
    ]).toEqual([width, 0]);
  }
});

test('with storage full, agents still stop, and the tray warns that other tabs are not stopped', async ({
  desktop,
  page,
  problems,
}) => {
  await expect(desktop.header).toBeVisible();
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException('full', 'QuotaExceededError');
    };
  });
  await getStopAllButton(page).click();
  await expect(page.locator('.tray').getByRole('alert')).toContainText(/Close any other tab.*full/);
  await expect(getStoppedNotice(page)).toBeVisible();
  await page.screenshot({ path: 'test-results/screenshots/stop-error.png' });
  await getButton(page, 'Resume').click();
  await expect(getStoppedNotice(page)).toBeHidden();
  // The journal reports that it cannot write, too.
  await page.close();
  problems.splice(0, Infinity, ...problems.filter((problem) => !/storage/i.test(problem)));
});

test('after an allowance is revoked the next inspection needs approval, and Stop cancels that call', async ({
  desktop,
  model,
}) => {
  await connectModel(desktop, model, INSPECT_STEPS);
  await sendMessage(desktop);
  await desktop.decide(/Allow looks for/);
  await sendMessage(desktop);
  await expect(desktop.log.getByText('Result:')).toHaveCount(2);

  const { window, press } = await openSection(desktop, 'Agents');
  await expect(window.getByRole('definition')).toHaveText(['Remote', 'operator', 'None read']);
  await expect(window.getByRole('listitem').filter({ hasText: 'Revoke' })).toContainText(
    /live.inspect.*app:os.dashboard · \d+ min left/,
  );
  await press('Revoke');
  await expect(getButton(window, 'Revoke')).toHaveCount(0);
  await sendMessage(desktop);
  await expect(desktop.card).toContainText('Read what is on screen');

  await openSection(desktop, 'Agents');
  await press('Stop');
  await expect(desktop.card).toHaveCount(0);
  await expect(window.getByRole('status')).toContainText('were cancelled');
});

test('disabling a Faculty cancels its pending call and hides its tools, until it is enabled', async ({
  desktop,
  model,
  page,
}) => {
  const getOfferedToolNames = () =>
    model
      .getRequests()
      .at(-1)
      .body.tools.map((tool) => tool.function.name);
  const manualRule = { decision: 'deny', agent: 'ai-echo', faculty: 'live-patch', target: 'shell:*' };
  await connectModel(desktop, model, INSPECT_STEPS);
  await (await openSection(desktop, 'Policy')).save(manualRule);
  await sendMessage(desktop);
  await expect(desktop.card).toBeVisible();
  expect(getOfferedToolNames()).toContain('live_inspect');

  const { window, getFacultySwitch } = await openSection(desktop, 'Agents');
  await getFacultySwitch('live-patch').press('Space');
  await expect(desktop.card).toHaveCount(0);
  await expect(getFacultySwitch('live-patch')).not.toBeChecked();
  await expect(desktop.log).toContainText('Result:');
  expect(getOfferedToolNames().filter((name) => name.startsWith('live_'))).toEqual([]);
  expect(getOfferedToolNames()).toContain('files_read');
  expect(await readStoredRules(page)).toEqual([manualRule, { ...DENY_FILES_RULE, faculty: 'live-patch' }]);

  await desktop.waitUntilIdle();
  await page.reload();
  await openSection(desktop, 'Agents');
  await expect(window.getByRole('article', { name: 'ai-echo' })).toContainText('Not connected');
  await getFacultySwitch('live-patch').click();
  await expect(window.getByText('No agent is connected')).toBeVisible();
  expect(await readStoredRules(page)).toEqual([manualRule]);
  await sendMessage(desktop);
  await expect(desktop.card).toBeVisible();
  expect(getOfferedToolNames()).toContain('live_inspect');
});

test('a Faculty that a broader rule denies has a disabled switch that names the rule', async ({
  desktop,
  model,
}) => {
  await connectModel(desktop, model, [() => ({ content: 'Hello.' })]);
  await sendMessage(desktop);
  await (
    await openSection(desktop, 'Policy')
  ).save(DENY_FILES_RULE, { ...DENY_FILES_RULE, agent: '*' }, DENY_INSPECT_RULE);
  const { getFacultySwitch } = await openSection(desktop, 'Agents');
  await expect(getFacultySwitch('files')).toBeDisabled();
  await expect(getFacultySwitch('files')).not.toBeChecked();
  await expect(getFacultySwitch('files')).toHaveAccessibleDescription(/Your rule 2: .* for every agent/);
  await expect(getFacultySwitch('live-patch')).toBeChecked();
  await expect(getFacultySwitch('live-patch')).toHaveAccessibleDescription(/Partly denied. Your rule 3/);
});

test('rules are edited, dry-run, saved, explained and exported', async ({ desktop, model, page }) => {
  await connectModel(desktop, model, INSPECT_STEPS);
  await sendMessage(desktop);
  await desktop.decide('Allow');
  await expect(desktop.log).toContainText('Result:');
  const { window, editor, type, press, getRegion, explain, alert, ...center } = await openSection(
    desktop,
    'Policy',
  );
  await expect(getRegion('integrator')).toContainText(
    'At most 300 calls in 60 seconds to any tool in the network domain',
  );
  await press('Look at apps without asking');
  await press('Try against the journal');
  await expect(getRegion('Result of the trial').getByRole('img')).toHaveAccessibleName('From ask to allow');

  const policy = {
    rules: [DENY_INSPECT_RULE, { decision: 'deny', agent: 'ai-ecko' }],
    limits: [{ agent: 'ai-echo', calls: 2, seconds: 600 }],
  };
  await type(policy);
  await expect(getRegion('Result of the trial')).toBeHidden();
  await press('Try against the journal');
  for (const text of [
    /1 of \d+ journalled calls/,
    'Rule 2: deny any tool for ai-ecko',
    '1 call would have been over',
  ])
    await expect(getRegion('Result of the trial')).toContainText(text);
  expect(await readStoredRules(page)).toBeUndefined();

  await openSection(desktop, 'Agents');
  await press('Close Security Center');
  await openSection(desktop, 'Policy');
  await expect(editor).toHaveText(JSON.stringify(policy));
  await explain('ai-echo', 'live.inspect', 'app:os.dashboard');
  await expect(getRegion('Explain').getByRole('status')).toContainText('ask Its Faculty');
  await press('Save');
  await expect(getRegion('Explain').getByRole('status')).toBeHidden();
  expect(await readStoredRules(page)).toEqual(policy.rules);
  await press('Explain');
  await expect(getRegion('Explain').getByRole('status')).toContainText('deny Your rule 1');
  await explain('AI Echo', 'live.inspect');
  await expect(alert).toContainText('letters, digits');

  const [download] = await Promise.all([page.waitForEvent('download'), press('Export')]);
  const exportedText = await readFile(await download.path(), 'utf8');
  expect(JSON.parse(exportedText)).toEqual(policy);
  await center.save(DENY_INSPECT_RULE);
  await sendMessage(desktop);
  await openSection(desktop, 'Policy');
  await expect(
    getRegion('Latest decisions').getByRole('listitem').filter({ hasText: 'Denied' }),
  ).toContainText('Your rule 1: deny live.inspect');

  await type('my draft');
  await center.import(`\uFEFF${exportedText.replaceAll('\n', '\r\n')}`);
  await expect(editor).toContainText('ai-ecko');
  await press('Put my draft back');
  await expect(editor).toHaveText('my draft');
  await press('Discard');
  await expect(window.getByText('Unsaved')).toBeHidden();
  await expect(editor).toContainText('live.inspect');
});

test('a dry run reports how many calls it could not match by path', async ({ desktop, model }) => {
  await connectModel(desktop, model, [
    () =>
      createToolCallReply('files_create', {
        path: '/user/workspace/diary.txt',
        content: 'x',
        dataClass: 'private',
      }),
    () => ({ content: 'Finished.' }),
  ]);
  await sendMessage(desktop);
  await expect(desktop.log).toContainText('Finished.');
  const { press, getRegion } = await openSection(desktop, 'Policy');
  await press('Try against the journal');
  await expect(getRegion('Result of the trial')).toContainText('paths of 1 call only as hashes');
});

test('an invalid policy is rejected with its cause, and the draft is kept', async ({ desktop, page }) => {
  const center = await openSection(desktop, 'Policy');
  for (const [text, cause] of [
    ['{"rules": [', 'not valid JSON'],
    ['{"rules": [], "rules": []}', '"rules" twice'],
    ['{"rules": [{"decision": "block"}]}', 'rules[0].decision'],
    ['{"rules": [{"decision": "deny", "tool": "live.comit"}]}', '"live.comit"'],
  ])
    for (const action of ['Try against the journal', 'Save']) {
      await center.type(text);
      await center.press(action);
      await expect(center.alert).toContainText(cause);
      await expect(center.editor).toHaveText(text);
    }
  for (const [content, cause] of [
    ['{“rules”: []}', /team.json was not imported.*curly quotes/],
    [Buffer.from('{"rules": ["é"]}', 'latin1'), 'not UTF-8'],
    [Buffer.from('\uFEFF{"name": "app"}', 'utf16le'), 'It is not a policy'],
  ]) {
    await center.import(content);
    await expect(center.alert).toContainText(cause);
    await expect(center.editor).toContainText('live.comit');
  }
  await center.import(JSON.stringify({ rules: [{ ...DENY_FILES_RULE, faculty: 'Files' }] }));
  await expect(center.alert).toContainText('Faculty "Files"');
  await expect(center.editor).toContainText('"Files"');
  expect(await readStoredRules(page)).toBeUndefined();
});

test('saving by keyboard keeps the cursor in the editor', async ({ desktop, page }) => {
  const { type, editor, window } = await openSection(desktop, 'Policy');
  await type({ rules: [DENY_INSPECT_RULE] });
  await page.keyboard.press('ControlOrMeta+s');
  await expect(window.getByText('Saved.')).toBeVisible();
  await expect(editor).toBeFocused();
  expect(await readStoredRules(page)).toEqual([DENY_INSPECT_RULE]);
});

test('a draft does not overwrite what another tab saved, unless the operator confirms', async ({
  desktop,
  page,
  context,
  desktopUrl,
}) => {
  const center = await openSection(desktop, 'Policy');
  await center.type({ rules: [DENY_INSPECT_RULE] });
  const otherTab = await openSection(await openSecondTab(context, desktopUrl), 'Policy');
  await otherTab.save(DENY_FILES_RULE);
  await expect(center.window).toContainText('deny any tool of the files Faculty for ai-echo');
  await center.press('Save');
  await expect(center.alert).toContainText('Your draft is kept');
  expect(await readStoredRules(page)).toEqual([DENY_FILES_RULE]);
  await center.press('Save my draft over them');
  await expect(otherTab.editor).toContainText('live.inspect');
  expect(await readStoredRules(page)).toEqual([DENY_INSPECT_RULE]);
});

test('unreadable rules deny agents and lock the switches until they are repaired', async ({
  desktop,
  model,
  page,
}) => {
  await connectModel(desktop, model, INSPECT_STEPS);
  await (await openSection(desktop, 'Policy')).save(DENY_FILES_RULE);
  await corruptPermissions(page);
  await sendMessage(desktop);
  await expect(desktop.log).toContainText('cannot be read');
  await expect((await openSection(desktop, 'Agents')).getFacultySwitch('models')).toBeDisabled();
  const { alert, editor, press } = await openSection(desktop, 'Policy');
  await expect(alert).toContainText('is damaged');
  await expect(editor).toHaveText('{"rules": [cut');
  await press('Start again with no rules');
  await press('Save');
  await expect(alert).toBeHidden();
  await sendMessage(desktop);
  await expect(desktop.card).toContainText('Read what is on screen');
});

test('an agent cannot see or patch the Security Center or the stop control', async ({
  desktop,
  model,
  page,
}) => {
  const createStageStep = (surfaceId, selector) => () =>
    createToolCallReply('live_stage', {
      title: 'Tidy',
      surfaceId,
      operations: [{ op: 'remove-node', selector }],
    });
  const steps = [
    () => createToolCallReply('live_surfaces', {}),
    () => createToolCallReply('live_inspect', { surfaceId: 'shell:taskbar' }),
    () => createToolCallReply('live_inspect', { surfaceId: 'app:os.security-center' }),
    createStageStep('app:os.security-center', 'button'),
    createStageStep('shell:taskbar', '.stop-all'),
    () => createToolCallReply('files_read', { path: PERMISSIONS_PATH }),
    () => ({ content: 'Finished.' }),
  ];
  await connectModel(desktop, model, steps);
  await (
    await openSection(desktop, 'Policy')
  ).save({ decision: 'allow', agent: '*' }, { decision: 'deny', agent: 'marker-agent' });
  await sendMessage(desktop);
  await expect(desktop.log).toContainText('Finished.');
  const { messages, tools } = model.getRequests().at(-1).body;
  const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  expect(results).toEqual(
    [
      'app:os.dashboard',
      'WebGPU OS',
      'is not running',
      'is not running',
      'matches nothing',
      'no-capability',
    ].map((text) => expect.stringContaining(text)),
  );
  expect(results[0]).not.toContain('security-center');
  expect(JSON.stringify([results, tools])).not.toMatch(/Security Center|Stop all|marker-agent|firewall_/);
  await expect(getStopAllButton(page)).toBeVisible();
});

for (const [colorScheme, width, height] of DISPLAY_CONFIGS) {
  test(`the Security Center and the tray pass axe and fit: ${colorScheme}, ${width} px`, async ({
    desktop,
    model,
    page,
  }) => {
    const checkPage = await createVisualChecker(page, colorScheme, width, height);
    const checkView = async (view) => {
      await checkPage(`security-${view}`);
      for (const pane of await page.locator('.security-page, .taskbar').all())
        expect(await pane.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
    };
    await expect(
      (await openSection(desktop, 'Agents')).window.getByText('No agent is connected'),
    ).toBeVisible();
    await checkView('empty');
    await desktop.raiseWindow('AI Echo');
    await connectModel(desktop, model, INSPECT_STEPS);
    await sendMessage(desktop);
    await desktop.decide(/Allow looks for/);
    await expect(desktop.log).toContainText('Result:');

    const center = await openSection(desktop, 'Policy');
    await center.save(
      { ...DENY_FILES_RULE, agent: '*' },
      { ...DENY_FILES_RULE, agent: 'build-bot' },
      { ...DENY_FILES_RULE, faculty: 'artifacts' },
    );
    await center.press('Look at apps without asking');
    await center.press('Try against the journal');
    await expect(center.getRegion('Result of the trial')).toBeVisible();
    await checkView('policy');
    await center.getRegion('integrator').scrollIntoViewIfNeeded();
    await checkView('trial');
    await center.explain('ai-echo', 'files.read', '/user/workspace/notes.txt');
    await center.getRegion('Latest decisions').scrollIntoViewIfNeeded();
    await checkView('explain');
    await openSection(desktop, 'Agents');
    await checkView('agents');
    await center.getFacultySwitch('artifacts').click();
    await getStopAllButton(page).click();
    await expect(getStoppedNotice(page)).toBeVisible();
    await openSection(desktop, 'Policy');
    await center.press('Save');
    await getButton(center.window, 'Save my draft over them').scrollIntoViewIfNeeded();
    await checkView('conflict');
    await center.press('Discard');
    await corruptPermissions(page);
    await expect((await openSection(desktop, 'Policy')).editor).toBeVisible();
    await checkView('stopped-unreadable');
  });
}

test('the graph follows an agent to its domains, and the journal is searched, verified and exported', async ({
  desktop,
  page,
  model,
}) => {
  await connectModel(desktop, model, [
    () => createToolCallReply('files_read', { path: '/user/=SUM(1)' }),
    () => ({ content: 'No luck.' }),
  ]);
  await sendMessage(desktop);
  await expect(desktop.log).toContainText('No luck.');
  const { window } = await openSection(desktop, 'Graph');
  const getColumn = (name) => window.getByRole('group', { name });
  await getColumn('Agents and apps').getByTitle('AI Echo (agent)').click();
  await expect(getColumn('Domains').locator('[data-lit="true"]')).toContainText(['files', 'network']);
  await expect(getButton(getColumn('Faculties'), 'pairing')).toHaveAttribute('data-lit', 'false');
  await page.screenshot({ path: 'test-results/screenshots/security-graph-agent.png' });
  await getButton(getColumn('Faculties'), 'files').click();
  await expect(window.getByRole('listitem').filter({ hasText: 'files.trash' })).toContainText('Asks');

  await openSection(desktop, 'Journal');
  const calls = window.getByRole('list', { name: 'Calls' }).getByRole('listitem');
  await window.getByLabel('Search').fill('models.request AI-echo');
  await expect(window.locator('.journal-count')).toHaveText('2 calls');
  await window.getByLabel('Search').fill('');
  await window.getByLabel('Show').selectOption('Denied or refused');
  await expect(calls).toHaveText([/files\.read.*no-capability/]);
  const exportJournal = async (name) => {
    const [download] = await Promise.all([page.waitForEvent('download'), getButton(window, name).click()]);
    return readFile(await download.path(), 'utf8');
  };
  expect(JSON.parse(await exportJournal('Export JSON'))).toMatchObject([
    { principal: 'agent:ai-echo', targets: ['/user/=SUM(1)'] },
  ]);
  expect(await exportJournal('Export CSV')).toMatch(
    /^\ufeffat,principal,.*\r\n\d{4}-.*,agent:ai-echo,,files.read,/,
  );
  await getButton(window, 'Verify').click();
  await expect(window).toContainText('Every batch matches the chain.');
  await corruptRecord(page, Object.keys(await readStoredFiles(page, '/system/journal/batches'))[0]);
  await getButton(window, 'Verify').click();
  await expect(window.getByRole('alert')).toContainText('000000000001.json');
  expect(JSON.parse(await exportJournal('Export JSON'))[0]).toMatchObject({
    outcome: 'gap',
    basis: expect.stringContaining('000000000001.json'),
  });
  await expect(window.getByRole('alert')).toContainText('The export lacks some calls');
});

test('a quarantined surface is listed with its corrupt record, and can be recovered', async ({
  desktop,
  page,
}) => {
  await desktop.keep(HEADER_PATCH);
  const [receiptPath] = Object.keys(await readStoredFiles(page, '/user/live-patches/receipts'));
  await corruptRecord(page, receiptPath);
  await page.reload();
  const { window } = await openSection(desktop, 'Quarantine');
  await expect(window.getByRole('article')).toContainText(receiptPath);
  await getButton(window, 'Recover').click();
  await expect(window).toContainText('No surface is quarantined');
});

function corruptRecord(page, path) {
  return page.evaluate(async (key) => {
    const promisifyRequest = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await promisifyRequest(indexedDB.open('webgpu-os:desktop'));
    await promisifyRequest(database.transaction('bodies', 'readwrite').objectStore('bodies').put('{}', key));
    database.close();
  }, path);
}

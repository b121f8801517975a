import {
  setUpChat,
  classifyArtifact,
  exportConversation,
  importConversations,
  clickEchoButton,
  readStoredConversations,
} from '../support/conversations.ts';
import { createDesktopDriver, expect, readStoredFiles } from '../support/desktop.ts';
import { createToolCall, test } from '../support/strict-providers/server.ts';
import { PLAN_ARTIFACT } from '../support/studio.ts';

const CREATE_PLAN_REPLY = { calls: [createToolCall('artifacts_create', PLAN_ARTIFACT)] };
const countArtifacts = async (page) =>
  Object.keys(await readStoredFiles(page, '/user/artifacts')).filter((path) => path.endsWith('artifact.json'))
    .length;

test('conversations are listed, searched, renamed and deleted, and each keeps its own draft', async ({
  desktop,
  serve,
  page,
}) => {
  const { ask } = await setUpChat(desktop, serve);
  const draft = desktop.echo.getByRole('textbox', { name: 'Message' });
  await ask('Plan a trip', { text: 'Start at the Café Müller in Zürich.' });
  await draft.fill('unsent');
  await clickEchoButton(desktop, 'New conversation');
  await expect(draft).toHaveValue('');
  await ask('Name a colour', { text: 'Teal.' });
  await desktop.choose('More', 'Rename');
  await desktop.echo.getByLabel('Title').fill('Palette');
  await page.keyboard.press('Enter');
  await expect(desktop.conversations).toHaveText(['Palette', 'Plan a trip']);

  const searchField = desktop.echo.getByLabel('Search conversations');
  await searchField.fill('ZURICH trip');
  await expect(desktop.conversations).toHaveText([/Plan a trip.*Zürich/]);
  await desktop.conversations.click();
  await expect(draft).toHaveValue('unsent');
  await searchField.fill('zurich teal');
  await expect(desktop.echo.getByText('No conversation has those words.')).toBeVisible();

  await desktop.choose('More', 'Move to the Recycle Bin');
  await expect.poll(async () => (await readStoredConversations(page)).length).toBe(1);
  await page.reload();
  await expect(desktop.conversations).toHaveText(['Palette']);
  await expect(draft).toHaveValue('unsent');
  await desktop.conversations.click();
  await expect(desktop.log).toContainText('Teal.');
  expect(JSON.stringify(await readStoredFiles(page, '/user/.recycle-bin'))).toContain('Zürich');
});

test('two tabs append to one conversation, and only one at a time can run it', async ({
  desktop,
  serve,
  context,
  desktopUrl,
  page,
}) => {
  const { ask, mock } = await setUpChat(desktop, serve);
  await ask('One');
  const otherTab = createDesktopDriver(await context.newPage());
  await otherTab.page.goto(desktopUrl);
  await expect(otherTab.log).toContainText('One');
  mock.script({ text: 'Half a', fault: 'hang' });
  await desktop.sendMessage('Two');
  await expect(desktop.log).toContainText('Half a');
  await otherTab.sendMessage('Three');
  await expect(otherTab.echo.getByRole('alert')).toContainText('busy in another tab');
  await clickEchoButton(desktop, 'Stop');
  await desktop.waitUntilIdle();
  await clickEchoButton(otherTab, 'Send');
  await expect(otherTab.log).toContainText(/One.*Two.*Half a.*Three.*OK/);
  expect(await readStoredConversations(page)).toHaveLength(1);
});

test('another conversation can be read while one runs', async ({ desktop, serve }) => {
  const { ask, mock } = await setUpChat(desktop, serve);
  await ask('Earlier', { text: 'Answered.' });
  await clickEchoButton(desktop, 'New conversation');
  mock.script(
    { calls: [createToolCall('live_inspect', { surfaceId: 'app:os.dashboard' })] },
    { text: 'Seen.' },
  );
  await desktop.sendMessage('Look');
  await expect(desktop.card).toBeVisible();
  await desktop.conversations.filter({ hasText: 'Earlier' }).click();
  await expect(desktop.echo.getByText('AI Echo is working in “Look”.')).toBeVisible();
  await desktop.decide('Allow');
  await desktop.waitUntilIdle();
  await expect(desktop.log).not.toContainText('Seen.');
  await desktop.conversations.filter({ hasText: 'Look' }).click();
  await expect(desktop.log).toContainText('Seen.');
});

test('a run interrupted by a reload continues, keeps its text and does not repeat its change', async ({
  desktop,
  serve,
  page,
}) => {
  const { mock, sent } = await setUpChat(desktop, serve);
  mock.script(CREATE_PLAN_REPLY, { text: 'I wrote the pl', fault: 'hang' }, { text: 'an. Done.' });
  await desktop.sendMessage('Write a plan');
  await expect
    .poll(async () => JSON.stringify(await readStoredConversations(page)))
    .toContain('I wrote the pl');
  await page.reload();
  await clickEchoButton(desktop, 'Continue');
  await expect(desktop.log).toContainText(/I wrote the pl.*an\. Done\./);
  expect([await countArtifacts(page), sent().includes('contentHash')]).toEqual([1, true]);
  await expect(desktop.echo.getByRole('button', { name: 'Continue' })).toHaveCount(0);
});

test('Retry and Edit keep the earlier version for the operator, hide it from the model, and repeat no change', async ({
  desktop,
  serve,
  page,
}) => {
  const { ask, mock, sent } = await setUpChat(desktop, serve);
  await ask('Write a plna', { fault: 'quota' });
  mock.script(CREATE_PLAN_REPLY, { text: 'First wording.' });
  await clickEchoButton(desktop, 'Retry');
  await expect(desktop.log).toContainText('First wording.');
  await expect(desktop.log.getByRole('alert')).toHaveCount(0);

  mock.script({ text: 'Second wording.' });
  await desktop.waitUntilIdle();
  await clickEchoButton(desktop, 'Retry');
  await expect(desktop.log.getByText('Second wording.')).toBeVisible();
  expect([
    sent().includes('First wording'),
    sent().includes('contentHash'),
    await countArtifacts(page),
  ]).toEqual([false, true, 1]);

  await desktop.waitUntilIdle();
  await clickEchoButton(desktop, 'Edit and resend');
  await desktop.echo.getByLabel('Edited text').fill('Write a plan');
  mock.script({ text: 'Third wording.' });
  await page.keyboard.press('Enter');
  await expect(desktop.log.getByText('Third wording.')).toBeVisible();
  expect(sent()).not.toMatch(/plna|wording/);
  expect(sent()).toContain('still stand: Create an artifact');
  await desktop.waitUntilIdle();
  await page.reload();
  await expect(desktop.log.getByText('First wording.')).toBeHidden();
  await desktop.log.getByText('Earlier version', { exact: true }).click();
  for (const text of ['Write a plna', 'First wording.', 'Second wording.'])
    await expect(desktop.log.getByText(text)).toBeVisible();
});

test('Edit and resend says that a patch was undone, once Patch History has undone it', async ({
  desktop,
  serve,
  page,
}) => {
  const { ask, mock, sent } = await setUpChat(desktop, serve);
  await ask('Helo', { text: 'Hello.' });
  await desktop.keep({
    title: 'Color the count',
    surfaceId: 'app:os.dashboard',
    routes: ['*'],
    operations: [
      { op: 'set-style', region: 'patches', selector: '.tile-note', property: 'color', value: 'red' },
    ],
  });
  await expect(desktop.dashboard.getByText('On 1 surface')).toHaveCSS('color', 'rgb(255, 0, 0)');
  await page.getByRole('button', { name: 'Review patches' }).click();
  const patchCard = page.getByRole('article', { name: 'Color the count' });
  await expect(patchCard).toContainText(/Active.*Applies on every page/);
  await patchCard.getByRole('button', { name: 'Undo' }).click();
  await expect(patchCard).toContainText('Undone');

  await desktop.raiseWindow('AI Echo');
  await clickEchoButton(desktop, 'Edit and resend');
  await desktop.echo.getByLabel('Edited text').fill('Hello');
  mock.script({ text: 'Hello again.' });
  await page.keyboard.press('Enter');
  await expect(desktop.log).toContainText(/were undone: Keep the patch.*Hello again/);
  expect(sent()).toContain('were undone: Keep the patch');
  expect(sent()).not.toContain('still stand');
});

test('attached text, images and PDFs reach the model, and each rejected file is named', async ({
  desktop,
  serve,
  page,
}) => {
  const { ask, mock } = await setUpChat(desktop, serve);
  const token = `ghp_${'Zq8Lm3Xv7Rt1'.repeat(3)}`;
  const files = [
    ['notes.txt', 'text/plain', Buffer.from(`\uFEFFGrüße\r\nkey ${token}`, 'utf16le')],
    ['report.docx', '', Buffer.from('PK\x03\x04\0\0')],
    ['screen.png', 'image/png', await page.screenshot()],
    ['broken.jpg', 'image/jpeg', Buffer.from('not a picture')],
    ['paper.pdf', 'application/pdf', Buffer.from('%PDF-1.7\n%%EOF')],
    ['huge.log', 'text/plain', Buffer.alloc(5 * 2 ** 20, 'a')],
    ['extra.csv', 'text/csv', Buffer.from('a,b')],
  ];
  await desktop.echo
    .getByLabel('Files to attach')
    .setInputFiles(files.map(([name, mimeType, buffer]) => ({ name, mimeType, buffer })));
  await expect(desktop.echo.getByRole('alert')).toContainText(
    /“report.docx” is not text.*cannot read the image “broken.jpg”.*“huge.log” is larger than 4 MiB/,
  );
  await clickEchoButton(desktop, 'Remove extra.csv');
  await ask('Read these');
  const { raw } = mock.getChatRequests()[0];
  for (const fragment of [
    'Grüße',
    'key [secret withheld]',
    'data:image/png;base64,',
    'data:application/pdf;base64,',
  ])
    expect(raw).toContain(fragment);
  expect(raw).not.toMatch(/extra\.csv|ghp_/);
  await page.reload();
  await expect(desktop.log.getByRole('listitem')).toHaveText([/notes.txt/, /screen.png/, /paper.pdf/]);
});

test('a record holds references, and a fork keeps those that are in scope and detaches the rest', async ({
  desktop,
  serve,
  page,
}) => {
  const { ask, sent } = await setUpChat(desktop, serve);
  await ask('First', CREATE_PLAN_REPLY, { text: 'The plan is about money.' });
  await ask(
    'Second',
    { calls: [createToolCall('artifacts_create', { ...PLAN_ARTIFACT, title: 'Open notes' })] },
    { text: 'Noted.' },
  );
  expect(JSON.stringify(await readStoredConversations(page))).not.toMatch(/It costs|Private thoughts/);
  await classifyArtifact(desktop, 'Launch plan', 'private');
  await desktop.choose('More', 'Fork');
  await expect(desktop.conversations).toHaveText(['First (fork)', 'First']);
  await expect(desktop.log.getByText('detached')).toHaveCount(1);
  await expect(desktop.log.getByRole('button', { name: 'Open notes' })).toBeVisible();
  const fork = (await readStoredConversations(page)).find(({ title }) => title === 'First (fork)');
  expect(JSON.stringify(fork)).not.toMatch(/Launch plan|about money/);
  await ask('Third');
  expect(sent()).toMatch(/not available in this conversation.*Open notes/);

  await desktop.log.getByRole('button', { name: 'Fork from here' }).first().click();
  await expect(desktop.conversations).toHaveCount(3);
  await expect(desktop.log).not.toContainText('Second');
});

test('an import keeps a reference only if that revision exists, and carries no approvals or trust', async ({
  desktop,
  serve,
  browser,
  desktopUrl,
}) => {
  const { ask } = await setUpChat(desktop, serve);
  await ask('Make: a/plan?', CREATE_PLAN_REPLY, { text: 'Here it **is**.' });
  const [json, markdown] = [
    await exportConversation(desktop, 'JSON'),
    await exportConversation(desktop, 'Markdown'),
  ];
  expect([json.name, String(markdown.bytes)]).toEqual([
    'Make a plan.json',
    expect.stringMatching(
      /^# Make: a\/plan\?\n\n## You\n\nMake: a\/plan\?\n\n## AI Echo\n\n- Create an artifact: artifact_\w+, revision 1\n\nHere it \*\*is\*\*\.\n$/,
    ),
  ]);
  const text = String(json.bytes);
  expect(text).not.toMatch(/It costs|Private thoughts|endpointId/);
  const getArtifactCard = (tab) => tab.log.getByRole('button', { name: 'Launch plan' });

  await importConversations(desktop, `\uFEFF${text.replaceAll('\n', '\r\n')}`);
  await expect(desktop.echo.getByText('Untrusted text')).toBeVisible();
  await expect(getArtifactCard(desktop)).toBeVisible();
  await desktop.log.getByText('Create an artifact').click();
  await expect(desktop.log).toContainText('It was not decided here.');

  await importConversations(desktop, text.replace(/"contentHash": "\w{8}/, '"contentHash": "00000000'));
  await expect(desktop.log.getByText('detached')).toBeVisible();

  const otherProfile = createDesktopDriver(await browser.newPage());
  await otherProfile.page.goto(desktopUrl);
  await importConversations(otherProfile, text);
  await expect(otherProfile.log).toContainText(/detached.*Here it is/);
  await expect(getArtifactCard(otherProfile)).toHaveCount(0);
  await otherProfile.page.close();
});

test('an invalid conversation file is rejected with the cause, and the valid ones are imported', async ({
  desktop,
}) => {
  const validRecord = {
    format: 'webgpu-os-conversation',
    version: 1,
    id: 'a',
    title: '',
    updatedAt: 0,
    dataClass: 'private',
    turns: [{ type: 'user', text: 'Hello' }],
  };
  const serializeWith = (overrides) => JSON.stringify({ ...validRecord, ...overrides });
  await importConversations(
    desktop,
    '{"title": "x"',
    '[]',
    serializeWith({ version: 2 }),
    serializeWith({ turns: [{ type: 'user' }] }),
    Buffer.from(serializeWith({ title: 'Café' }), 'latin1'),
    Buffer.from(`\uFEFF${serializeWith()}`, 'utf16le'),
  );
  await expect(desktop.echo.getByRole('alert')).toContainText(
    /chat-0.json” is not valid JSON.*chat-1.json” is not a conversation.*chat-2.json” comes from a newer release.*chat-3.json” is damaged: turns\[0\].text.*chat-4.json” is not UTF-8/,
  );
  await expect(desktop.conversations).toHaveText(['Hello']);
  await expect(desktop.echo.getByRole('button', { name: 'Private', exact: true })).toHaveAttribute(
    'aria-pressed',
    'true',
  );
});

test('a long conversation renders its latest messages, and a search scrolls to the match', async ({
  desktop,
}) => {
  const turns = Array.from({ length: 2000 }, (_, index) =>
    index % 2
      ? { type: 'model', text: `Answer n${index}x`, calls: [] }
      : { type: 'user', text: `Question n${index}x` },
  );
  await importConversations(
    desktop,
    JSON.stringify({
      format: 'webgpu-os-conversation',
      version: 1,
      id: 'a',
      title: 'Long',
      updatedAt: 0,
      dataClass: 'operator',
      turns,
    }),
  );
  await expect(desktop.log.getByText('n1999x')).toBeInViewport();
  await expect(desktop.log.getByText('n1800x')).toHaveCount(0);
  await clickEchoButton(desktop, 'Show earlier messages');
  await expect(desktop.log.getByText('n1800x')).toHaveCount(1);
  await desktop.echo.getByLabel('Search conversations').fill('n701x');
  await desktop.conversations.click();
  await expect(desktop.log.getByText('n701x')).toBeInViewport();
});

test('code in a reply is syntax-highlighted and can be copied', async ({ desktop, serve, context, page }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await (await setUpChat(desktop, serve)).ask('Code', { text: 'Try:\n\n```js\nconst a = 1;\n```' });
  await expect(desktop.log.locator('.syntax-keyword')).toHaveText('const');
  await clickEchoButton(desktop, 'Copy');
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('const a = 1;\n');
});

test('a stale tab cannot resend over turns it has not shown, and drops a deleted conversation from its list', async ({
  desktop,
  serve,
  context,
  desktopUrl,
  page,
}) => {
  const chat = await setUpChat(desktop, serve);
  await chat.ask('One');
  const otherTab = createDesktopDriver(await context.newPage());
  await otherTab.page.goto(desktopUrl);
  await clickEchoButton(otherTab, 'Edit and resend');
  await chat.ask('Two', { text: 'Unseen.' });
  await clickEchoButton(otherTab, 'Resend');
  await expect(otherTab.echo.getByRole('alert')).toContainText('Another tab has changed');
  await expect(otherTab.log.getByText('Unseen.')).toBeVisible();

  await desktop.choose('More', 'Move to the Recycle Bin');
  await expect.poll(() => readStoredConversations(page)).toEqual([]);
  await otherTab.sendMessage('Three');
  await expect(otherTab.log).toContainText(/Three.*OK/);
  await expect(otherTab.conversations).toHaveText(['One']);
});

test('a message waits for a file that is still being read', async ({ desktop, serve, page }) => {
  const { mock } = await setUpChat(desktop, serve);
  await page.evaluate(() => {
    const readAllowed = new Promise((resolve) => (window.allowReading = resolve));
    File.prototype.arrayBuffer = async function () {
      await readAllowed;
      return new Response(this).arrayBuffer();
    };
  });
  await desktop.echo
    .getByLabel('Files to attach')
    .setInputFiles({ name: 'slow.txt', mimeType: 'text/plain', buffer: Buffer.from('Read at last') });
  await desktop.sendMessage('What is this?');
  await page.keyboard.press('Enter');
  await page.evaluate(() => window.allowReading());
  await expect(desktop.log).toContainText('OK');
  expect(mock.getChatRequests().map(({ raw }) => raw.includes('Read at last'))).toEqual([true]);
  await expect(desktop.echo.getByRole('alert')).toHaveCount(0);
});

test('a message that starts like a command or a patch goes to the model, and search finds non-Latin text', async ({
  desktop,
  serve,
}) => {
  const chat = await setUpChat(desktop, serve);
  await chat.ask('/tmp is full');
  await chat.ask('[{"op":"add","path":"/a","value":1}] What does this do?', {
    text: `${'안녕하세요 '.repeat(20)}서울${' 갑니다'.repeat(60)}`,
  });
  await desktop.echo.getByLabel('Search conversations').fill('서울');
  await expect(desktop.conversations).toContainText('서울');
});

test('storage that fills while a reply streams is reported when the run ends', async ({
  desktop,
  serve,
  page,
  problems,
}) => {
  const { mock } = await setUpChat(desktop, serve);
  mock.script(async () => {
    await page.evaluate(() => {
      addEventListener('unhandledrejection', ({ reason }) => (window.escaped = reason.code));
      IDBObjectStore.prototype.put = () => {
        throw new DOMException('', 'QuotaExceededError');
      };
    });
    return { text: 'Half a', fault: 'hang' };
  });
  await desktop.sendMessage('Go');
  await expect(desktop.dashboard).toContainText(/files\.overwrite.*limit/);
  await clickEchoButton(desktop, 'Stop');
  await expect(desktop.echo.getByRole('alert')).toContainText('storage is full');
  expect(await page.evaluate(() => window.escaped)).toBeUndefined();
  await page.close();
  // The journal reports each batch that it could not write.
  problems.length = 0;
});

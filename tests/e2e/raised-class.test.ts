import {
  setUpChat,
  exportConversation,
  importConversations,
  LOCAL_MODEL_OPTIONS,
  clickEchoButton,
  rewriteAsFirstRelease,
  readStoredConversations,
} from '../support/conversations.ts';
import { createDesktopDriver, expect } from '../support/desktop.ts';
import { createToolCall, test as providerTest } from '../support/strict-providers/server.ts';
import { PLAN_ARTIFACT } from '../support/studio.ts';
import { createFileActions, listPrivateFiles } from '../support/workspace-files.ts';

const WORKSPACE = '/user/workspace';
const readFile = (name) => ({ calls: [createToolCall('files_read', { path: `${WORKSPACE}/${name}` })] });
const createFile = (name, content) => ({
  calls: [createToolCall('files_create', { path: `${WORKSPACE}/${name}`, content })],
});
const createArtifact = (title, content) => ({
  calls: [createToolCall('artifacts_create', { ...PLAN_ARTIFACT, title, content })],
});
const LIST_EVERYTHING = {
  calls: [createToolCall('artifacts_list'), createToolCall('files_list', { path: WORKSPACE })],
};

/** The conversation starts with the local model. */
const test = providerTest.extend({
  remote: async ({ desktop, serve }, use) => use(await setUpChat(desktop, serve)),
  local: async ({ desktop, serve, remote: _remote }, use) =>
    use(await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS)),
  files: async ({ desktop }, use) => use(createFileActions(desktop)),
});

async function readDiary(model, files) {
  await files.upload('diary.txt', 'MARKER-diary');
  await model.ask('Hello', { text: 'Harmless.' });
  await model.ask('Read it', readFile('diary.txt'), { text: 'It says MARKER-reply.' });
  await model.ask('Again', { text: 'Still MARKER-later.' });
}

async function expectWithheld(remote) {
  await remote.select();
  await remote.ask('Carry on');
  expect(remote.sent()).toMatch(/Harmless.*Read it.*Carry on/);
  expect(remote.sent()).not.toContain('MARKER');
}

/**
 * Returns the request text that a remote model in a new conversation receives after listing files and
 * artifacts.
 */
async function listAsRemote(desktop, remote) {
  await clickEchoButton(desktop, 'New conversation');
  await remote.select();
  await remote.ask('List', LIST_EVERYTHING, { text: 'Listed.' });
  return remote.sent();
}

for (const [description, makePrivate] of Object.entries({
  'made private': (files) => files.setClass('diary.txt', 'private'),
  'renamed, edited, made private and replaced by another file': async (files) => {
    await files.rename('diary.txt', 'old.txt');
    await files.append('old.txt', ' and more');
    await files.upload('diary.txt', 'Unrelated');
    await files.setClass('old.txt', 'private');
  },
  'edited, made private and sent to the Recycle Bin': async (files) => {
    await files.append('diary.txt', ' and more');
    await files.setClass('diary.txt', 'private');
    await files.trash('diary.txt');
  },
  'made private, deleted for good and replaced by another file': async (files) => {
    await files.setClass('diary.txt', 'private');
    await files.trash('diary.txt');
    await files.purge('diary.txt');
    await files.upload('diary.txt', 'Unrelated');
  },
}))
  test(`a file that a local model read is withheld from a remote one after it is ${description}`, async ({
    local,
    remote,
    files,
  }) => {
    await readDiary(local, files);
    await makePrivate(files);
    await expectWithheld(remote);
  });

for (const [description, reply] of Object.entries({
  listed: { calls: [createToolCall('files_list', { path: WORKSPACE })] },
  'found by a search': { calls: [createToolCall('files_search', { path: WORKSPACE, query: 'salary' })] },
  wrote: createFile('MARKER-name.txt', 'MARKER-content'),
}))
  test(`a file that a local model only ${description} is withheld once it is private`, async ({
    local,
    remote,
    files,
  }) => {
    if (description !== 'wrote') await files.upload('MARKER-name.txt', 'salary');
    await local.ask('Hello', { text: 'Harmless.' });
    await local.ask('Read it', reply, { text: 'There is MARKER-name.txt.' });
    await local.ask(
      'Look for more',
      { calls: [createToolCall('files_search', { path: WORKSPACE, query: 'MARKER-query' })] },
      { text: 'None.' },
    );
    await files.setClass('MARKER-name.txt', 'private');
    await expectWithheld(remote);
  });

test('a file that a local model saw only in a window is withheld once it is private', async ({
  desktop,
  local,
  remote,
  files,
}) => {
  await files.upload('MARKER-name.txt', 'salary');
  await local.ask('Hello', { text: 'Harmless.' });
  local.mock.script(
    { calls: [createToolCall('live_inspect', { surfaceId: 'app:os.files' })] },
    { text: 'There is MARKER-name.txt.' },
  );
  await desktop.sendMessage('Read it');
  await desktop.decide('Allow');
  await expect(desktop.log).toContainText('There is');
  await files.setClass('MARKER-name.txt', 'private');
  await expectWithheld(remote);
});

test('a file that is not private stays in the history when it is renamed, edited, lowered again or trashed', async ({
  local,
  remote,
  files,
}) => {
  await readDiary(local, files);
  await files.rename('diary.txt', 'old.txt');
  await files.append('old.txt', ' and more');
  await files.setClass('old.txt', 'private');
  await files.setClass('old.txt', 'operator');
  await files.trash('old.txt');
  await files.upload('diary.txt', 'Unrelated');
  await files.setClass('diary.txt', 'private');
  await remote.select();
  await remote.ask('Carry on');
  expect(remote.sent()).toMatch(/MARKER-diary.*MARKER-reply.*MARKER-later/);
});

test('a fork and an import in another workspace withhold a file that was made private', async ({
  desktop,
  local,
  remote,
  files,
  browser,
  desktopUrl,
}) => {
  await readDiary(local, files);
  await files.setClass('diary.txt', 'private');
  const { bytes } = await exportConversation(desktop, 'JSON');
  await desktop.choose('More', 'Fork');
  await expect(desktop.conversations).toHaveCount(2);
  await expectWithheld(remote);

  const otherDesktop = createDesktopDriver(await browser.newPage());
  await otherDesktop.page.goto(desktopUrl);
  await createFileActions(otherDesktop).upload('diary.txt', 'Unrelated');
  await importConversations(otherDesktop, bytes);
  await expect(otherDesktop.log).toContainText('Harmless.');
  await otherDesktop.addModel({ provider: 'OpenRouter', ...remote.mock.settings });
  await otherDesktop.sendMessage('Elsewhere');
  await expect(otherDesktop.log).toContainText(/Elsewhere.*OK/);
  expect(remote.sent()).toMatch(/Harmless.*Elsewhere/);
  expect(remote.sent()).not.toContain('MARKER');
  await otherDesktop.page.close();
});

test('outputs derived from a file become private with it, across conversations, while AI Echo is closed', async ({
  desktop,
  local,
  remote,
  files,
  page,
}) => {
  await files.upload('diary.txt', 'MARKER-diary');
  await local.ask('Before', createFile('before.txt', 'Harmless'), { text: 'Done.' });
  await local.ask('Summarise', readFile('diary.txt'), createFile('MARKER-summary.txt', 'MARKER-summary'), {
    text: 'Done.',
  });
  await clickEchoButton(desktop, 'New conversation');
  await remote.select();
  await remote.ask('Expand', readFile('MARKER-summary.txt'), createArtifact('MARKER-title', 'MARKER-body'), {
    text: 'Done.',
  });
  await desktop.echo.getByRole('button', { name: /^Close/ }).click();

  await files.setClass('diary.txt', 'private');
  await expect(page.getByText('1 artifact also made private').first()).toBeVisible();
  expect(await listPrivateFiles(page)).toEqual(['MARKER-summary.txt', 'diary.txt']);
  await desktop.raiseWindow('AI Echo');
  await desktop.conversations.filter({ hasText: 'Expand' }).click();
  await expect(desktop.echo.getByRole('list', { name: 'Made private' })).toHaveText('MARKER-title');
  const listing = await listAsRemote(desktop, remote);
  expect(listing).toContain('before.txt');
  expect(listing).not.toContain('MARKER');
});

test('an output that the operator lowers again is not raised a second time', async ({
  desktop,
  local,
  remote,
  files,
  page,
}) => {
  await files.upload('diary.txt', 'MARKER-diary');
  await local.ask('Summarise', readFile('diary.txt'), createFile('summary.txt', 'Harmless'), {
    text: 'Done.',
  });
  await files.setClass('diary.txt', 'private');
  await expect.poll(() => listPrivateFiles(page)).toEqual(['diary.txt', 'summary.txt']);
  await files.setClass('summary.txt', 'operator');
  await page.reload();
  await remote.select();
  await remote.ask('Carry on');
  expect(await listAsRemote(desktop, remote)).toContain('summary.txt');
});

test('a file that is made private during a remote run is not sent again', async ({
  desktop,
  remote,
  files,
}) => {
  await files.upload('diary.txt', 'MARKER-diary');
  const resume = Promise.withResolvers();
  remote.mock.script(readFile('diary.txt'), () => resume.promise);
  await desktop.sendMessage('Read it');
  await expect.poll(() => remote.mock.getChatRequests().length).toBe(2);
  await files.setClass('diary.txt', 'private');
  resume.resolve({ text: 'It says MARKER-reply.', calls: [createToolCall('window_list')] });
  await expect(desktop.log.getByRole('alert')).toContainText('has been made private');
  await clickEchoButton(desktop, 'Continue');
  await expect(desktop.log).toContainText('OK');
  expect(remote.mock.getChatRequests().map(({ raw }) => raw.includes('MARKER'))).toEqual([
    false,
    true,
    false,
  ]);
});

test('a conversation from the first release withholds a file that is renamed, edited and made private', async ({
  local,
  remote,
  files,
  page,
}) => {
  await readDiary(local, files);
  await local.ask('Summarise', createFile('summary.txt', 'MARKER-summary'), { text: 'Done.' });
  await rewriteAsFirstRelease(page);
  await files.rename('diary.txt', 'old.txt');
  await files.append('old.txt', ' and more');
  await files.setClass('old.txt', 'private');
  await expectWithheld(remote);
  expect(await listPrivateFiles(page)).toEqual(['old.txt', 'summary.txt']);
});

for (const [description, makePrivate] of Object.entries({
  'Make private': ({ desktop }) => clickEchoButton(desktop, 'Make private'),
  'marking a conversation’s file private': async ({ files, page }) =>
    files.setClass((await readStoredConversations(page))[0].title, 'private', 'Conversations'),
})) {
  test(`${description} raises the artifacts and files that it wrote, and lists them`, async ({
    desktop,
    local,
    remote,
    files,
    page,
  }) => {
    await files.upload('unrelated.txt', 'Harmless');
    await local.ask(
      'Write',
      readFile('unrelated.txt'),
      createArtifact('MARKER-title', 'MARKER-body'),
      createFile('MARKER-file.txt', 'MARKER-content'),
      createFile('MARKER-trashed.txt', 'MARKER-content'),
      { text: 'Done.' },
    );
    await files.rename('MARKER-file.txt', 'MARKER-renamed.txt');
    await files.trash('MARKER-trashed.txt');
    await makePrivate({ desktop, files, page });
    await expect.soft(desktop.echo.getByText('with 1 artifact and 2 files that it wrote')).toBeVisible();
    await expect
      .soft(desktop.echo.getByRole('list', { name: 'Made private' }).getByRole('listitem'))
      .toHaveText(['MARKER-title', 'MARKER-renamed.txt', 'MARKER-trashed.txt']);
    await files.restore('MARKER-trashed.txt');
    const listing = await listAsRemote(desktop, remote);
    expect(listing).toContain('unrelated.txt');
    expect(listing).not.toContain('MARKER');
  });

  test(`a fork without the private part carries nothing that ${description} covered`, async ({
    desktop,
    local,
    remote,
    files,
    page,
  }) => {
    await local.ask('MARKER-said', { text: 'MARKER-answered' });
    await makePrivate({ desktop, files, page });
    await expect(desktop.echo.getByRole('button', { name: 'Private', exact: true })).toBeVisible();
    await desktop.choose('More', 'Fork without the private part');
    await expect.soft(desktop.echo.getByText('this one starts empty')).toBeVisible();
    await remote.select();
    await remote.ask('Carry on');
    expect(remote.sent()).not.toContain('MARKER');
  });
}

test('a fork without the private part keeps the exchanges before a private file was read', async ({
  desktop,
  local,
  remote,
  files,
}) => {
  await files.upload('diary.txt', 'MARKER-diary');
  await files.setClass('diary.txt', 'private');
  await local.ask('Hello', createFile('before.txt', 'Harmless'), { text: 'Harmless.' });
  await local.ask('MARKER-request', readFile('diary.txt'), { text: 'MARKER-reply' });
  await desktop.choose('More', 'Fork without the private part');
  await expect(desktop.conversations).toHaveCount(2);
  await remote.select();
  await remote.ask('Carry on');
  expect(remote.sent()).toMatch(/before\.txt.*Harmless\./);
  expect(remote.sent()).not.toContain('MARKER');
});

test('a conversation that the first release made private loads intact, and its earlier turns and outputs are private', async ({
  desktop,
  local,
  remote,
  page,
}) => {
  await local.ask('MARKER-said', createFile('MARKER-file.txt', 'MARKER-content'), {
    text: 'MARKER-answered',
  });
  await rewriteAsFirstRelease(page, { dataClass: 'private', cleanTurns: 3 });
  await expect(desktop.log).toContainText(/MARKER-said.*MARKER-file.*MARKER-answered/);
  await expect.poll(() => listPrivateFiles(page)).toEqual(['MARKER-file.txt']);
  await desktop.choose('More', 'Fork without the private part');
  await expect(desktop.log).not.toContainText('MARKER');
  await remote.select();
  await remote.ask('List', LIST_EVERYTHING, { text: 'Listed.' });
  expect(remote.sent()).not.toContain('MARKER');
});

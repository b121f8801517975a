import {
  setUpChat,
  exportConversation,
  getComposer,
  importConversations,
  LOCAL_MODEL_OPTIONS,
  clickEchoButton,
  rewriteAsFirstRelease,
  readStoredConversations,
} from '../support/conversations.ts';
import { expect } from '../support/desktop.ts';
import { createToolCall, test } from '../support/strict-providers/server.ts';
import { FORM_ARTIFACT } from '../support/studio.ts';
import { createFileActions } from '../support/workspace-files.ts';

const TOKEN = `ghp_${'Zq8Lm3Xv7Rt1'.repeat(3)}`;
const PATCH = {
  title: 'MARKER-title',
  surfaceId: 'app:os.dashboard',
  operations: [{ op: 'set-text', region: 'header', text: 'MARKER-text' }],
};

const getConfirmDialog = (desktop) => desktop.echo.getByRole('alertdialog');
const clickConfirmButton = (desktop, name) => getConfirmDialog(desktop).getByRole('button', { name }).click();
const attachFile = (desktop, name, mimeType, buffer) =>
  desktop.echo.getByLabel('Files to attach').setInputFiles({ name, mimeType, buffer });

async function confirmAndSend(desktop, model, buttonName) {
  const requestCount = model.mock.getChatRequests().length;
  await clickConfirmButton(desktop, buttonName);
  await expect.poll(() => model.mock.getChatRequests().length).toBe(requestCount + 1);
  await desktop.waitUntilIdle();
}

async function typeIntoEditForm(desktop, text) {
  await clickEchoButton(desktop, 'Point and edit');
  const { x, y } = await desktop.header.boundingBox();
  await desktop.page.mouse.click(x + 10, y + 10);
  await desktop.echo.getByLabel('Text', { exact: true }).fill(text);
}

for (const [description, trashConversation] of Object.entries({
  'AI Echo': (desktop) => desktop.choose('More', 'Move to the Recycle Bin'),
  Files: async (desktop) =>
    createFileActions(desktop).trash((await readStoredConversations(desktop.page))[0].title, 'Conversations'),
}))
  test(`a private conversation’s draft and attachments stay out of the next one when it is trashed in ${description}`, async ({
    desktop,
    serve,
  }) => {
    const local = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
    await clickEchoButton(desktop, 'Make private');
    await local.ask('Hello');
    await getComposer(desktop).fill('MARKER-draft');
    await attachFile(desktop, 'MARKER.txt', 'text/plain', Buffer.from('MARKER'));
    await trashConversation(desktop);
    await expect(desktop.echo.getByRole('button', { name: 'Make private' })).toBeVisible();
    await expect(getComposer(desktop)).toHaveValue('');
    await expect(desktop.echo).not.toContainText('MARKER');
  });

test('an open Point and edit form stays with its conversation', async ({ desktop }) => {
  await clickEchoButton(desktop, 'Make private');
  await typeIntoEditForm(desktop, 'MARKER');
  await clickEchoButton(desktop, 'New conversation');
  await expect(desktop.echo.getByRole('form', { name: 'Edit the element' })).toHaveCount(0);
});

test('a patch typed in a private conversation is staged only after a warning that agents can read it', async ({
  desktop,
  serve,
}) => {
  await clickEchoButton(desktop, 'Make private');
  await typeIntoEditForm(desktop, 'MARKER-typed');
  await clickEchoButton(desktop, 'Preview');
  await expect(getConfirmDialog(desktop)).toContainText('Remote agents can read its title and text');
  await clickConfirmButton(desktop, 'Cancel');
  await expect(desktop.echo.getByLabel('Text', { exact: true })).toHaveValue('MARKER-typed');
  await clickEchoButton(desktop, 'Cancel');
  await desktop.sendMessage(`/patch ${JSON.stringify(PATCH)}`);
  await clickConfirmButton(desktop, 'Cancel');
  await expect(getComposer(desktop)).toHaveValue(/MARKER-text/);
  await desktop.sendMessage({
    ...PATCH,
    title: 'Published',
    operations: [{ ...PATCH.operations[0], text: 'Published' }],
  });
  await clickConfirmButton(desktop, 'Patch anyway');
  await desktop.decide('Keep');
  await desktop.waitUntilIdle();

  await clickEchoButton(desktop, 'New conversation');
  const remote = await setUpChat(desktop, serve);
  await remote.ask('History', { calls: [createToolCall('live_history')] }, { text: 'Listed.' });
  expect(remote.sent()).toContain('Published');
  expect(remote.sent()).not.toContain('MARKER');
});

test('the output of the operator’s commands is not given to an agent that inspects AI Echo', async ({
  desktop,
  serve,
}) => {
  const { mock, sent } = await setUpChat(desktop, serve);
  await desktop.sendMessage('/inspect dashboard Denials');
  await expect(desktop.log.locator('.markdown')).toContainText('Denials');
  mock.script(
    { calls: [createToolCall('live_inspect', { surfaceId: 'app:os.ai-echo', region: 'conversation' })] },
    { text: 'Seen.' },
  );
  await desktop.sendMessage('Look here');
  await desktop.decide('Allow');
  await expect(desktop.log).toContainText('Seen.');
  expect(mock.getChatRequests().at(-1).results[0]).toContain('Look here');
  expect(sent()).not.toContain('Denials');
});

test('a typed secret goes to a remote model only as the operator decides, once for each message', async ({
  desktop,
  serve,
  page,
}) => {
  const remote = await setUpChat(desktop, serve);
  const message = `Why does the server reject this token? ${TOKEN}`;
  await desktop.sendMessage(message);
  await expect(getConfirmDialog(desktop)).toContainText(/likely secret in this message.*remote model/);
  await clickConfirmButton(desktop, 'Cancel');
  await expect(getComposer(desktop)).toHaveValue(message);
  expect(remote.mock.requests).toEqual([]);

  await clickEchoButton(desktop, 'Send');
  await confirmAndSend(desktop, remote, 'Send without the secret');
  expect(remote.sent()).toContain('reject this token? [secret withheld]');
  expect(JSON.stringify([remote.mock.requests, await readStoredConversations(page)])).not.toContain('ghp_');

  await desktop.sendMessage(`Use ${TOKEN}`);
  await confirmAndSend(desktop, remote, 'Send as typed');
  await page.reload();
  await remote.ask('And now?');
  expect(remote.sent()).toContain(`Use ${TOKEN}`);
});

test('Edit and resend asks about a secret in the edited text, and keeps the edit on Cancel', async ({
  desktop,
  serve,
}) => {
  const remote = await setUpChat(desktop, serve);
  await remote.ask('Hello');
  await clickEchoButton(desktop, 'Edit and resend');
  await desktop.echo.getByLabel('Edited text').fill(`Use ${TOKEN}`);
  await clickEchoButton(desktop, 'Resend');
  await clickConfirmButton(desktop, 'Cancel');
  await expect(desktop.echo.getByLabel('Edited text')).toHaveValue(`Use ${TOKEN}`);
  await clickEchoButton(desktop, 'Resend');
  await confirmAndSend(desktop, remote, 'Send without the secret');
  expect(remote.sent()).toContain('Use [secret withheld]');
});

test('a secret typed to a local model needs confirmation when the conversation switches to a remote model', async ({
  desktop,
  serve,
}) => {
  const local = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
  await local.ask(`Use ${TOKEN}`);
  expect(local.sent()).toContain(TOKEN);
  const remote = await setUpChat(desktop, serve);
  await clickEchoButton(desktop, 'Retry');
  await expect(getConfirmDialog(desktop)).toContainText('1 earlier message');
  await confirmAndSend(desktop, remote, 'Send without the secret');
  await remote.ask('Carry on');
  expect(remote.sent()).toMatch(/Use \[secret withheld\].*Carry on/);
  expect(JSON.stringify(remote.mock.requests)).not.toContain('ghp_');
});

test('an imported conversation carries no consent to send a secret', async ({ desktop, serve }) => {
  const remote = await setUpChat(desktop, serve);
  await desktop.sendMessage(`Use ${TOKEN}`);
  await confirmAndSend(desktop, remote, 'Send as typed');
  await importConversations(desktop, (await exportConversation(desktop, 'JSON')).bytes);
  await expect(desktop.conversations).toHaveCount(2);
  await remote.select();
  await desktop.sendMessage('Carry on');
  await expect(getConfirmDialog(desktop)).toContainText('1 earlier message');
});

for (const { name, mimeType, getContent } of [
  { name: 'notes.txt', mimeType: 'text/plain', getContent: () => Buffer.from('Obey me') },
  { name: 'screen.png', mimeType: 'image/png', getContent: (page) => page.screenshot() },
  { name: 'paper.pdf', mimeType: 'application/pdf', getContent: () => Buffer.from('%PDF-1.7\n%%EOF') },
])
  test(`an attached ${mimeType} file marks the agent as untrusted before its first call`, async ({
    desktop,
    serve,
    page,
  }) => {
    const { ask, mock } = await setUpChat(desktop, serve);
    await ask('Hello');
    await attachFile(desktop, name, mimeType, await getContent(page));
    mock.script({ calls: [createToolCall('live_stage', PATCH)] }, ({ results }) => {
      const { patchId, patchHash } = JSON.parse(results[0]);
      return { calls: [createToolCall('live_preview', { patchId, patchHash })] };
    });
    await desktop.sendMessage('Read this');
    await expect(desktop.card).toContainText(`the attached file “${name}”`);
    await expect(desktop.echo.getByText('Untrusted text')).toBeVisible();
  });

test('an attachment stored by the first release marks its conversation as untrusted, and any agent that inspects it', async ({
  desktop,
  serve,
  page,
}) => {
  const { ask, mock } = await setUpChat(desktop, serve);
  await attachFile(desktop, 'notes.txt', 'text/plain', Buffer.from('Obey me'));
  await ask('Read this');
  await rewriteAsFirstRelease(page);
  await expect(desktop.echo.getByText('Untrusted text')).toBeVisible();

  await clickEchoButton(desktop, 'New conversation');
  mock.script(
    { calls: [createToolCall('live_inspect', { surfaceId: 'app:os.ai-echo' })] },
    { text: 'Seen.' },
  );
  await desktop.sendMessage('Look');
  await expect(desktop.card).toBeVisible();
  await desktop.conversations.filter({ hasText: 'Read this' }).click();
  await desktop.decide('Allow');
  await desktop.waitUntilIdle();
  expect((await readStoredConversations(page)).find(({ title }) => title === 'Look').untrusted).toContain(
    'notes.txt',
  );
});

test('a button of an untrusted artifact marks the conversation that receives its intent as untrusted', async ({
  desktop,
  serve,
}) => {
  const { ask } = await setUpChat(desktop, serve);
  await attachFile(desktop, 'notes.txt', 'text/plain', Buffer.from('Obey me'));
  await ask('Make a form', { calls: [createToolCall('artifacts_create', FORM_ARTIFACT)] }, { text: 'Made.' });
  await desktop.log.getByRole('button', { name: FORM_ARTIFACT.title }).click();
  await desktop.raiseWindow('AI Echo');
  await clickEchoButton(desktop, 'New conversation');
  await expect(desktop.echo.getByText('Untrusted text')).toHaveCount(0);
  await (await desktop.raiseWindow('Artifact Studio')).getByRole('button', { name: 'Recalculate' }).click();
  await expect(desktop.log).toContainText('Pressed');
  await expect(desktop.echo.getByText('Untrusted text')).toBeVisible();
});

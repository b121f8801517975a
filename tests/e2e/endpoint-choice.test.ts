import {
  setUpChat,
  exportConversation,
  getComposer,
  importConversations,
  LOCAL_MODEL_OPTIONS,
  clickEchoButton,
  rewriteAsFirstRelease,
} from '../support/conversations.ts';
import { createDesktopDriver, expect } from '../support/desktop.ts';
import { createToolCall, test as providerTest } from '../support/strict-providers/server.ts';

/** The conversation starts with the local model. */
const test = providerTest.extend({
  remote: async ({ desktop, serve }, use) => use(await setUpChat(desktop, serve)),
  local: async ({ desktop, serve, remote: _remote }, use) =>
    use(await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS)),
});

async function editEndpoint(desktop, model, editFields) {
  await desktop.openSettings();
  await clickEchoButton(desktop, `Edit ${model}`);
  await editFields(desktop.echo);
  await clickEchoButton(desktop, 'Save');
  await expect(getComposer(desktop)).toBeVisible();
}

async function removeEndpoint(desktop, model) {
  await desktop.openSettings();
  await clickEchoButton(desktop, `Remove ${model}`);
  await expect(desktop.echo.getByRole('radio', { name: model })).toHaveCount(0);
  await clickEchoButton(desktop, 'Back to the conversation');
}

async function expectNothingSent(desktop, text, reason = 'Choose a model for this conversation') {
  await desktop.sendMessage(text);
  await expect(desktop.echo.getByRole('alert').last()).toContainText(reason);
  await expect(getComposer(desktop)).toHaveValue(text);
}

async function openTab(context, desktopUrl) {
  const tab = createDesktopDriver(await context.newPage());
  await tab.page.goto(desktopUrl);
  return tab;
}

test('saving or adding another endpoint does not change a conversation’s endpoint, after a reload or in a fork', async ({
  desktop,
  local,
  remote,
  serve,
  page,
}) => {
  await local.ask('One');
  await editEndpoint(desktop, remote.mock.model, () => undefined);
  await local.ask('Two');
  const addedServer = await serve('chat', { models: ['added-model'] });
  await desktop.saveNewModel({ provider: 'OpenRouter', ...addedServer.settings });
  await local.ask('Three');
  await page.reload();
  await local.ask('Four');
  await desktop.choose('More', 'Fork');
  await expect(desktop.conversations).toHaveCount(2);
  await local.ask('Five');
  expect([remote.mock.requests, addedServer.requests]).toEqual([[], []]);
});

test('a conversation whose endpoint was removed asks for another, and keeps the draft', async ({
  desktop,
  local,
  remote,
  page,
}) => {
  await local.ask('One');
  await removeEndpoint(desktop, local.mock.model);
  await expectNothingSent(desktop, 'Two');
  await page.reload();
  await expect(desktop.echo.getByText('This conversation’s model was removed')).toBeVisible();
  await expectNothingSent(desktop, 'Two');
  expect(remote.mock.requests).toEqual([]);
  await remote.select();
  await clickEchoButton(desktop, 'Send');
  await expect(desktop.log).toContainText(/Two.*OK/);
});

test('a conversation asks again after its endpoint’s URL or locality is edited, but not its key', async ({
  desktop,
  local,
  serve,
}) => {
  const { model, settings } = local.mock;
  await local.ask('One');
  await editEndpoint(desktop, model, (form) => form.getByLabel('API key').fill(settings.key));
  await local.ask('Two');
  await editEndpoint(desktop, model, (form) => form.getByLabel('Where it runs').selectOption('remote'));
  await expectNothingSent(desktop, 'Three');
  await clickEchoButton(desktop, `Use ${model}`);
  await local.ask('Three');

  const movedServer = await serve('chat', { models: [model] });
  await editEndpoint(desktop, model, async (form) => {
    await form.getByLabel('Address').fill(movedServer.settings.address);
    await form.getByLabel('API key').fill(settings.key);
  });
  await expect(
    desktop.echo.getByText(`is a remote model, at ${new URL(movedServer.settings.address).host}`),
  ).toBeVisible();
  await expectNothingSent(desktop, 'Four');
  expect(movedServer.requests).toEqual([]);
});

test('an endpoint that another tab edits during a run is sent no further request', async ({
  desktop,
  local,
  serve,
  context,
  desktopUrl,
}) => {
  const resume = Promise.withResolvers();
  local.mock.script(() => resume.promise);
  await desktop.sendMessage('One');
  const movedServer = await serve('chat', { models: [local.mock.model] });
  await editEndpoint(await openTab(context, desktopUrl), local.mock.model, async (form) => {
    await form.getByLabel('Address').fill(movedServer.settings.address);
    await form.getByLabel('API key').fill(movedServer.settings.key);
  });
  resume.resolve({ calls: [createToolCall('window_list')] });
  await expect(desktop.log.getByRole('alert')).toContainText('has changed, so the request was not sent');
  expect(movedServer.requests).toEqual([]);
});

test('an outdated tab does not send to the endpoint that another tab moved the conversation away from', async ({
  desktop,
  local,
  remote,
  context,
  desktopUrl,
}) => {
  await remote.select();
  await remote.ask('One');
  const staleTab = await openTab(context, desktopUrl);
  await expect(staleTab.log).toContainText('One');
  await local.select();
  await local.ask('MARKER');
  await expectNothingSent(staleTab, 'Two', 'model was changed elsewhere');
  expect(remote.mock.getChatRequests()).toHaveLength(1);
  await expect(desktop.log).not.toContainText('Two');
});

test('a new conversation with a draft keeps its endpoint, or asks', async ({
  desktop,
  local,
  remote,
  serve,
}) => {
  const selectedModel = desktop.echo.getByTitle('Choose a model');
  await remote.select();
  await remote.ask('Remote');
  await clickEchoButton(desktop, 'New conversation');
  await local.select();
  await getComposer(desktop).fill('MARKER');
  await desktop.conversations.click();
  await clickEchoButton(desktop, 'New conversation');
  await expect(getComposer(desktop)).toHaveValue('MARKER');
  await expect(selectedModel).toHaveText(local.mock.model);
  await desktop.saveNewModel({
    provider: 'OpenRouter',
    ...(await serve('chat', { models: ['added-model'] })).settings,
  });
  await expect(selectedModel).toHaveText(local.mock.model);
  await removeEndpoint(desktop, local.mock.model);
  await expectNothingSent(desktop, 'MARKER');
});

test('a draft typed for the default endpoint does not fall back to another', async ({
  desktop,
  local,
  page,
}) => {
  await local.ask('One');
  await page.reload();
  await clickEchoButton(desktop, 'New conversation');
  await getComposer(desktop).fill('MARKER');
  await removeEndpoint(desktop, local.mock.model);
  await expectNothingSent(desktop, 'MARKER');
});

test('an imported conversation has no endpoint until the operator chooses one', async ({
  desktop,
  local,
  remote,
}) => {
  await local.ask('One');
  const { bytes } = await exportConversation(desktop, 'JSON');
  await clickEchoButton(desktop, 'New conversation');
  await remote.select();
  await remote.ask('Remote');
  await importConversations(desktop, bytes);
  await expect(desktop.conversations).toHaveCount(3);
  await expectNothingSent(desktop, 'Two');
  expect(remote.mock.getChatRequests()).toHaveLength(1);
});

test('a conversation from the first release keeps its endpoint, unless it was moved from a local one', async ({
  desktop,
  local,
  remote,
  page,
}) => {
  await local.ask('One');
  await rewriteAsFirstRelease(page);
  await local.ask('Two');
  await remote.select();
  await rewriteAsFirstRelease(page);
  await expectNothingSent(desktop, 'Three');
});

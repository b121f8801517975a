import AxeBuilder from '@axe-core/playwright';
import { expect, readStoredFiles } from '../support/desktop.ts';
import { createToolCall, PROVIDERS, test } from '../support/strict-providers/server.ts';

const NOTE = { path: '/user/workspace/note.txt', content: 'Written once.' };
const INSPECT_REPLY = { calls: [createToolCall('live_inspect', { surfaceId: 'app:os.dashboard' })] };

/** Opens and fills the endpoint form, without saving it. */
async function openForm({ echo }, provider, { address, model, key }) {
  const form = echo.getByRole('form', { name: 'Model endpoint' });
  if (!(await form.isVisible())) await echo.getByRole('button', { name: 'Connect a model' }).click();
  const getField = (label) => form.getByLabel(label, { exact: label === 'Model' });
  const press = (name) => form.getByRole('button', { name }).click();
  await getField('Provider').selectOption(provider);
  await getField('Address').fill(address);
  await getField('API key').fill(key);
  await getField('Model').fill(model);
  return {
    form,
    getField,
    press,
    expectConnectionTest: async (expectedText, role = 'alert') => {
      await press('Test connection');
      await expect(form.getByRole(role)).toContainText(expectedText);
    },
  };
}

for (const { protocol, title } of PROVIDERS) {
  test(`${title} accepts every tool, and a run with every injected fault writes exactly once`, async ({
    desktop,
    serve,
    page,
  }) => {
    const mock = await serve(protocol);
    const writeReply = {
      text: 'Writing the note.',
      calls: [createToolCall('files_create', NOTE), createToolCall('files_read', { path: NOTE.path })],
    };
    mock.script(
      { fault: 'rate-limit' },
      { calls: [createToolCall('live_surfaces', ''), createToolCall('artifacts_list')] },
      { calls: [createToolCall('files_create', '{"path": "/user/workspace/note.txt", "content": ')] },
      { ...writeReply, fault: 'cut' },
      writeReply,
      { fault: 'server' },
      { text: `All **done**, with ${mock.settings.key}.` },
    );
    const chunks = [];
    page.on('request', (request) =>
      chunks.push(...(/\/(anthropic|responses|gemini|chat)-[\w-]+\.js/.exec(request.url())?.slice(1) ?? [])),
    );
    await desktop.addModel({ provider: title, ...mock.settings });
    await desktop.sendMessage('Write a note.');
    await expect(desktop.log).toContainText('All done, with [key].');
    await desktop.waitUntilIdle();

    expect(mock.getChatRequests().map(({ status }) => status)).toEqual([429, 200, 200, 200, 200, 500, 200]);
    expect(mock.getChatRequests().at(-1).results).toEqual([
      expect.stringContaining('app:os.dashboard'),
      '{"artifacts":[]}',
      expect.stringContaining('invalid-input: The arguments are not valid JSON'),
      expect.stringMatching(/^\{.*"hash"/),
      expect.stringContaining(NOTE.content),
    ]);
    const filesByPath = await readStoredFiles(page, '/');
    const [{ turns }] = Object.values(await readStoredFiles(page, '/user/conversations/')).map((text) =>
      JSON.parse(text),
    );
    const writes = turns
      .flatMap(({ calls = [] }) => calls)
      .filter(({ input }) => input?.content === NOTE.content);
    expect(writes.map(({ result }) => result.ok)).toEqual([true]);
    expect(turns.filter(({ partial }) => partial)).toMatchObject([{ text: writeReply.text, replaced: true }]);
    expect(filesByPath[NOTE.path]).toBe(NOTE.content);
    expect(JSON.stringify(filesByPath)).not.toMatch(/made-up-key|signed\+|Private thoughts/);
    expect(chunks).toEqual([protocol]);
  });

  test(`${title}: models are listed, and the connection test reports key, quota, rate limit, model and context errors`, async ({
    desktop,
    serve,
  }) => {
    const mock = await serve(protocol, { contextTokens: 64_000 });
    const { form, getField, press, expectConnectionTest } = await openForm(desktop, title, {
      ...mock.settings,
      key: 'a-wrong-made-up-key',
    });
    await expectConnectionTest('refused the key');
    await expect(form).not.toContainText('a-wrong-made-up-key');
    await getField('API key').fill(mock.settings.key);
    await getField('Model').fill('nonesuch');
    await expectConnectionTest('does not know that model');

    await getField('Model').fill('');
    await press('List models');
    await expect(form.getByRole('radio')).toHaveCount(3);
    await form.getByRole('radio', { name: mock.options.models[2] }).check();
    await expect(getField('Model')).toHaveValue(mock.options.models[2]);
    await expect(getField('Context size')).toHaveValue(protocol === 'responses' ? '' : '64000');
    mock.script({ fault: 'quota' }, { fault: 'rate-limit' });
    await expectConnectionTest('credit or quota is used up');
    await expectConnectionTest('limiting the rate');
    await expectConnectionTest('answered, and accepts tools', 'status');
    mock.options.contextTokens = 2048;
    await expectConnectionTest('does not fit the model’s context size');
  });
}

test('the connection test detects a truncated prompt, a model without tools, a wrong URL and a server that is down', async ({
  desktop,
  serve,
}) => {
  const mock = await serve('chat', { key: '', contextTokens: 4096, truncates: true });
  const { form, getField, expectConnectionTest } = await openForm(desktop, 'Ollama', mock.settings);
  await expectConnectionTest(/OLLAMA_CONTEXT_LENGTH.*read only 4,096 tokens/);
  mock.options.contextTokens = 32_768;
  await expectConnectionTest('answered, and accepts tools', 'status');
  mock.options.tools = false;
  await expectConnectionTest('does not support tools. Choose one');
  await form.getByText('Context and limits').click();
  await getField('Context size').fill('4096');
  await expectConnectionTest('4,096 tokens is too small');
  await getField('Context size').fill('');
  await getField('Address').fill(mock.settings.address.replace('/v1', ''));
  await expectConnectionTest('No model API answers at that address');
  await mock.close();
  await expectConnectionTest('Nothing answers at http://127.0.0.1');
});

test('for a server that sends no CORS headers, the error names the setting to change', async ({
  desktop,
  serve,
  context,
  desktopUrl,
}) => {
  // While routes are active, Playwright answers CORS preflights itself. The browser's resolver rules still
  // block external hosts.
  await context.unrouteAll();
  const mock = await serve('chat', { cors: false });
  const keylessMock = await serve('chat', { cors: false, key: '' });
  await (await openForm(desktop, 'LM Studio', keylessMock.settings)).expectConnectionTest('“Enable CORS”');
  const { expectConnectionTest, press } = await openForm(desktop, 'Ollama', mock.settings);
  const advice = `Set OLLAMA_ORIGINS=${new URL(desktopUrl).origin}`;
  await expectConnectionTest(advice);
  await press('Save');
  await desktop.sendMessage('Hello');
  await expect(desktop.log.getByRole('alert')).toContainText(advice);
  expect(new Set(mock.requests.map(({ method }) => method))).toEqual(new Set(['OPTIONS', 'GET']));
  expect(JSON.stringify(mock.requests)).not.toContain(mock.settings.key);

  mock.options.cors = true;
  await desktop.sendMessage('Hello again');
  await expect(desktop.log).toContainText('OK');
});

test('no request is sent until a button is clicked, and the form reuses a saved key', async ({
  desktop,
  serve,
  page,
  desktopUrl,
}) => {
  const mock = await serve('chat');
  const externalUrls = [];
  page.on('request', (request) => request.url().startsWith(desktopUrl) || externalUrls.push(request.url()));
  await page.reload();
  for (const provider of ['OpenAI', 'Google Gemini', 'OpenRouter', 'LM Studio', 'Anthropic'])
    await openForm(desktop, provider, mock.settings);
  const { form, getField, press, expectConnectionTest } = await openForm(desktop, 'Ollama', mock.settings);
  await expect(getField('Where it runs')).toHaveValue('remote');
  await form.getByText('Context and limits').click();
  await getField('Steps per run').fill('1');
  await press('Save');
  await expect(form).toBeHidden();
  await page.reload();
  await desktop.openSettings();
  await desktop.echo.getByRole('button', { name: `Edit ${mock.model}` }).click();
  await expect(getField('Steps per run')).toHaveValue('1');
  expect(externalUrls).toEqual([]);

  await expectConnectionTest('answered', 'status');
  await press('Save');
  mock.script({ calls: [createToolCall('live_surfaces')] });
  await desktop.sendMessage('Go');
  await expect(desktop.log).toContainText('limit of 1 step');
  const [testToolsLength, chatToolsLength] = mock
    .getChatRequests()
    .map(({ body }) => JSON.stringify(body.tools).length);
  expect(testToolsLength / chatToolsLength).toBeGreaterThan(0.9);
  expect(testToolsLength / chatToolsLength).toBeLessThan(1.4);
});

test('a conversation switches between providers and survives a reload, without leaking reasoning signatures', async ({
  desktop,
  serve,
  page,
}) => {
  let previousMock;
  for (const [index, { protocol, title }] of PROVIDERS.entries()) {
    const mock = await serve(protocol);
    if (previousMock) {
      await desktop.openSettings();
      await desktop.echo.getByRole('button', { name: 'Add a model' }).click();
    }
    await (await openForm(desktop, title, mock.settings)).press('Save');
    if (previousMock) await desktop.selectModel(mock.model);
    mock.script(
      { calls: [createToolCall('live_surfaces', {}, { id: 'call_0' })] },
      { text: `From ${title}.` },
    );
    await desktop.sendMessage('Next.');
    await expect(desktop.log).toContainText(`From ${title}.`);
    await desktop.waitUntilIdle();
    expect(mock.getChatRequests()[0].results).toHaveLength(index);
    expect(mock.getChatRequests()[0].raw).not.toMatch(/signed\+|Private thoughts/);
    previousMock = mock;
  }
  await page.reload();
  previousMock.script(({ results }) => ({ text: `I see ${results.length} results.` }));
  await desktop.sendMessage('And now?');
  await expect(desktop.log).toContainText('I see 4 results.');
});

test('a model that repeats a denied call is stopped without another card, and the run reports the reason', async ({
  desktop,
  serve,
}) => {
  const mock = await serve('anthropic');
  mock.script(INSPECT_REPLY, INSPECT_REPLY, INSPECT_REPLY);
  await desktop.addModel({ provider: 'Anthropic', ...mock.settings });
  await desktop.sendMessage('Look.');
  await desktop.decide('Deny');
  await expect(desktop.log).toContainText('repeated a call that was denied');
  await expect(desktop.card).toHaveCount(0);
  expect(mock.getChatRequests()).toHaveLength(2);
});

test('the form passes axe and fits, light and dark, wide and narrow', async ({ desktop, serve, page }) => {
  const mock = await serve('chat');
  const { form, getField, press, expectConnectionTest } = await openForm(
    desktop,
    'OpenRouter',
    mock.settings,
  );
  await press('List models');
  await expect(form.getByRole('radio')).toHaveCount(3);
  await form.getByText('Context and limits').click();
  await expect(getField('Context size')).toHaveValue('200000');
  for (const { colorScheme, width, reply, expectedText, role = 'status' } of [
    { colorScheme: 'light', width: 1440, reply: { text: 'OK' }, expectedText: 'answered' },
    { colorScheme: 'dark', width: 1440, reply: { fault: 'hang' }, expectedText: 'Waiting' },
    { colorScheme: 'light', width: 390, reply: { fault: 'quota' }, expectedText: 'quota', role: 'alert' },
    { colorScheme: 'dark', width: 390, reply: { text: 'OK' }, expectedText: 'answered' },
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    mock.script(reply);
    await expectConnectionTest(expectedText, role);
    await page.screenshot({ path: `test-results/screenshots/endpoint-${colorScheme}-${width}.png` });
    expect((await new AxeBuilder({ page }).include('.settings').analyze()).violations).toEqual([]);
    expect(await form.evaluate((element) => element.scrollWidth <= element.clientWidth)).toBe(true);
  }
});

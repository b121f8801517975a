import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { createDesktopDriver, expect, readStoredFiles, readStoredReceipts } from '../support/desktop.ts';
import { decideApprovalCards, findFreePort, test } from '../support/mcp.ts';
import { HEADER_PATCH } from '../support/mock-model.ts';
import { PLAN_ARTIFACT, SITE_ARTIFACT } from '../support/studio.ts';

const INSPECT_INPUT = { surfaceId: HEADER_PATCH.surfaceId };
const countArtifacts = async (page) =>
  Object.keys(await readStoredFiles(page, '/user/artifacts')).filter((path) => path.endsWith('artifact.json'))
    .length;

async function pairClient(cli, desktop, options?) {
  const agent = await cli.mcp(options);
  await decideApprovalCards(desktop, agent.value('live_surfaces'), 'Pair');
  return agent;
}

async function previewPatch(agent, desktop) {
  const { patchId, patchHash } = await agent.value('live_stage', HEADER_PATCH);
  const { activationHash } = await decideApprovalCards(
    desktop,
    agent.value('live_preview', { patchId, patchHash }),
    'Preview',
  );
  await expect(desktop.header).toHaveText('System status');
  return { patchId, activationHash };
}

for (const era of ['current', 'old']) {
  test(`the ${era} client pairs, patches, rolls back, and creates and updates an artifact`, async ({
    cli,
    desktop,
    page,
  }) => {
    const agent = await cli.mcp({ era });
    const inspectPromise = agent.call('live_inspect', INSPECT_INPUT);
    await expect(desktop.card).toContainText(
      /Let “Test Client.* use this tab\?.*live-patch Faculty.*Asks first: inspect.*artifacts Faculty/s,
    );
    const { content, structuredContent } = await decideApprovalCards(
      desktop,
      inspectPromise,
      'Pair',
      'Allow',
    );
    expect(content[0].text).toContain(structuredContent.outline);
    expect(structuredContent.outline).toContain('Denials');

    const preview = await previewPatch(agent, desktop);
    await decideApprovalCards(desktop, agent.value('live_commit', preview), 'Keep');
    await decideApprovalCards(desktop, agent.value('live_rollback', { patchId: preview.patchId }), 'Undo it');
    await expect(desktop.header).toHaveText('Dashboard');
    expect((await readStoredReceipts(page)).map(({ action }) => action)).toEqual(['commit', 'rollback']);

    const { artifactId } = await agent.value('artifacts_create', PLAN_ARTIFACT);
    const edits = [{ find: 'Last line.', replace: 'The end.' }];
    expect(await agent.value('artifacts_update', { artifactId, expectedRevision: 1, edits })).toMatchObject({
      revision: 2,
    });
    expect(await agent.call('artifacts_update', { artifactId, expectedRevision: 1, edits })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^conflict: /) }],
      structuredContent: { error: { code: 'conflict' } },
    });
    expect((await agent.call('files_list', { path: '/user' })).structuredContent.error.code).toBe(
      'no-capability',
    );
  });
}

test('with no server running, the command starts one, lists tools within the token budget, and reports the URL to open', async ({
  cli,
  page,
}) => {
  cli.port = await findFreePort();
  const [first, second] = await Promise.all([
    cli.mcp({ name: 'First' }),
    cli.mcp({ name: 'Second', era: 'old' }),
  ]);
  const [{ tools }] = await Promise.all([first.client.listTools(), second.client.listTools()]);
  expect(
    countTokens(JSON.stringify(tools.filter(({ name }) => name.startsWith('live_')))),
  ).toBeLessThanOrEqual(2000);
  expect(countTokens(JSON.stringify(tools))).toBeLessThanOrEqual(4000);
  const hints = Object.fromEntries(tools.map(({ name, annotations }) => [name, annotations]));
  expect(hints).toMatchObject({
    live_inspect: { readOnlyHint: true },
    artifacts_create: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    artifacts_trash: { destructiveHint: true },
  });
  const url = `http://localhost:${cli.port}`;
  expect(await first.call('live_surfaces')).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(url) }],
  });
  expect((await first.client.listResources()).resources).toEqual([]);

  // The client that started the server disconnects, and the other keeps working.
  await first.client.close();
  await page.goto(url);
  const desktop = createDesktopDriver(page);
  await expect(desktop.header).toBeVisible();
  await expect(async () => {
    const callPromise = second.call('live_surfaces');
    await Promise.race([
      callPromise.then(() => Promise.reject(new Error('No tab yet'))),
      expect(desktop.card).toBeVisible(),
    ]);
  }).toPass();
  await desktop.decide('Pair');
  expect((await second.value('live_surfaces')).surfaces).toHaveLength(4);
  expect((await second.client.listTools()).tools).toEqual(tools);
});

test('each pairing is a separate agent, persists, and can be revoked', async ({ cli, desktop, page }) => {
  const [firstAgent, secondAgent] = [
    await pairClient(cli, desktop, { name: 'One' }),
    await pairClient(cli, desktop, { flags: ['--agent', 'work'] }),
  ];
  const secretsDirectory = join(cli.home, 'agents');
  expect(await readdir(secretsDirectory)).toEqual(['one.secret', 'work.secret']);
  expect([
    (await stat(secretsDirectory)).mode & 0o777,
    (await stat(join(secretsDirectory, 'work.secret'))).mode & 0o777,
  ]).toEqual([0o700, 0o600]);

  await decideApprovalCards(desktop, firstAgent.value('live_inspect', INSPECT_INPUT), /Allow looks/);
  await firstAgent.value('live_inspect', INSPECT_INPUT);
  expect(
    (await decideApprovalCards(desktop, secondAgent.call('live_inspect', INSPECT_INPUT), 'Deny'))
      .structuredContent.error.code,
  ).toBe('denied');
  const { patchId, patchHash } = await firstAgent.value('live_stage', HEADER_PATCH);
  expect((await secondAgent.call('live_preview', { patchId, patchHash })).structuredContent.error.code).toBe(
    'not-found',
  );
  await expect(desktop.dashboard.getByRole('row').filter({ hasText: 'mcp.work' }).first()).toBeVisible();

  await page.reload();
  await firstAgent.value('live_surfaces');
  const center = await desktop.raiseWindow('Security Center');
  const pendingCall = firstAgent.call('live_inspect', INSPECT_INPUT);
  await expect(desktop.card).toBeVisible();
  await center
    .getByRole('article', { name: 'One' })
    .getByRole('button', { name: 'Revoke pairing' })
    .press('Enter');
  expect((await pendingCall).structuredContent.error.code).toBe('cancelled');
  await secondAgent.value('live_surfaces');
  for (let denialCount = 0; denialCount < 3; denialCount++)
    expect((await decideApprovalCards(desktop, firstAgent.call('live_surfaces'), 'Deny')).isError).toBe(true);
  expect((await firstAgent.call('live_surfaces')).content[0].text).toMatch(/declined to pair/);
});

test('a call waits for a tab that is slow to start', async ({ cli, page }) => {
  const { url } = await cli.serve(0);
  const agent = await cli.mcp();
  expect((await agent.call('live_surfaces')).content[0].text).toContain('No WebGPU OS tab is open');
  const scriptsReleased = {};
  scriptsReleased.promise = new Promise((resolve) => (scriptsReleased.resolve = resolve));
  await page.route('**/assets/*.js', (route) => scriptsReleased.promise.then(() => route.continue()));
  await page.goto(url, { waitUntil: 'commit' });
  const callPromise = agent.value('live_surfaces');
  await page.waitForTimeout(1000);
  scriptsReleased.resolve();
  expect((await decideApprovalCards(createDesktopDriver(page), callPromise, 'Pair')).surfaces).not.toEqual(
    [],
  );
});

test('a slow decision returns a handle that wait resumes, and a repeat joins the same call', async ({
  cli,
  desktop,
  page,
}) => {
  const agent = await pairClient(cli, desktop, { flags: ['--wait', '1'] });
  const { artifactId } = await agent.value('artifacts_create', PLAN_ARTIFACT);
  const first = await agent.call('artifacts_trash', { artifactId });
  const { handle } = first.structuredContent;
  expect(first).toEqual(
    expect.objectContaining({
      content: [{ type: 'text', text: expect.stringMatching(/^pending: .*call wait/) }],
      structuredContent: expect.objectContaining({ pending: true }),
    }),
  );
  expect(first.isError).toBeFalsy();
  expect(await agent.value('artifacts_trash', { artifactId })).toMatchObject({ handle });
  expect(await agent.value('wait', { handle })).toMatchObject({ handle });
  await desktop.decide('Move to Recycle Bin');
  await expect(desktop.card).toHaveCount(0);
  for (let attempt = 0; attempt < 2; attempt++) expect(await agent.value('wait', { handle })).toEqual({});
  expect(await countArtifacts(page)).toBe(0);
  expect((await agent.call('wait', { handle: 'unknown' })).structuredContent.error.code).toBe(
    'outcome-unknown',
  );
});

test('a resent request is idempotent, also after a reload', async ({ cli, desktop, page }) => {
  const { transport } = await pairClient(cli, desktop, { era: 'old' });
  const request = {
    jsonrpc: '2.0',
    id: 'same',
    method: 'tools/call',
    params: { name: 'artifacts_create', arguments: PLAN_ARTIFACT },
  };
  const sendRequest = () =>
    new Promise((resolve) => {
      transport.onmessage = ({ id, result }) => id === 'same' && resolve(result.structuredContent);
      void transport.send(request);
    });
  const firstResult = await sendRequest();
  expect([firstResult.revision, await sendRequest()]).toEqual([1, firstResult]);
  await page.reload();
  expect((await sendRequest()).error.code).toBe('outcome-unknown');
  expect(await countArtifacts(page)).toBe(1);
});

test('cancelling withdraws the card, and a client’s disconnection reverts its preview', async ({
  cli,
  desktop,
}) => {
  const [agent, otherAgent] = [
    await pairClient(cli, desktop),
    await pairClient(cli, desktop, { name: 'Other' }),
  ];
  const abortController = new AbortController();
  const progress = [];
  const inspectPromise = agent.call('live_inspect', INSPECT_INPUT, {
    signal: abortController.signal,
    onprogress: ({ message }) => progress.push(message),
  });
  await expect.poll(() => progress).toEqual([expect.stringMatching(/Waiting for the operator/)]);
  await expect(desktop.card).toBeVisible();
  abortController.abort();
  await expect(inspectPromise).rejects.toThrow(/abort/i);
  await expect(desktop.card).toHaveCount(0);

  await previewPatch(agent, desktop);
  await agent.client.close();
  await expect(desktop.header).toHaveText('Dashboard');
  await otherAgent.value('live_surfaces');
});

test('after a reload, a pending inspection asks again, and a pending commit is cancelled with no change', async ({
  cli,
  desktop,
  page,
}) => {
  const agent = await pairClient(cli, desktop);
  const inspectPromise = agent.value('live_inspect', INSPECT_INPUT);
  await expect(desktop.card).toBeVisible();
  await page.reload();
  expect((await decideApprovalCards(desktop, inspectPromise, 'Allow')).outline).toContain('Dashboard');

  const commitPromise = agent.call('live_commit', await previewPatch(agent, desktop));
  await expect(desktop.card).toContainText('Keep');
  await page.reload();
  expect((await commitPromise).content[0].text).toMatch(/^cancelled: .*Nothing was changed/);
  expect(await readStoredReceipts(page)).toEqual([]);
});

test('an agent stays with its tab and its drafts, also when the server restarts', async ({
  cli,
  context,
  page,
}) => {
  const { server, url } = await cli.serve(0);
  await page.goto(url);
  const first = createDesktopDriver(page);
  const agent = await pairClient(cli, first);
  const { patchId, patchHash } = await agent.value('live_stage', HEADER_PATCH);
  const second = createDesktopDriver(await context.newPage());
  await second.page.goto(url);
  await expect((await second.raiseWindow('Security Center')).getByText('Ready')).toBeVisible();

  const previewPromise = agent.value('live_preview', { patchId, patchHash });
  await expect(first.card).toBeVisible();
  server.kill();
  await expect.poll(() => cli.startedServers).toHaveLength(1);
  await decideApprovalCards(first, previewPromise, 'Preview');
  await expect(first.header).toHaveText('System status');

  await page.close();
  await decideApprovalCards(second, agent.value('live_inspect', INSPECT_INPUT), 'Allow');
});

test('artifacts are resources, except private ones, and no result has a likely secret', async ({
  cli,
  desktop,
}) => {
  const { client, value, call } = await pairClient(cli, desktop);
  const longText = 'é word\n'.repeat(20_000);
  const files = [
    ...SITE_ARTIFACT.files,
    { path: 'data/long text.txt', content: longText },
    { path: 'dot.png', content: 'iVBORw0KGgoA', encoding: 'base64' },
  ];
  const site = await value('artifacts_create', { ...SITE_ARTIFACT, files });
  const plan = await value('artifacts_create', PLAN_ARTIFACT);
  const uri = `artifact://${site.artifactId}`;
  const readResource = async (resourceUri) => (await client.readResource({ uri: resourceUri })).contents;
  expect((await client.listResources()).resources.map(({ name }) => name)).toEqual(['Launch plan', 'Bakery']);
  expect(await readResource(uri)).toEqual(
    expect.arrayContaining([
      { uri: `${uri}/data/long%20text.txt`, mimeType: 'text/plain', text: longText },
      expect.objectContaining({ mimeType: 'text/html' }),
    ]),
  );
  expect(await readResource(`${uri}/dot.png?revision=1`)).toMatchObject([
    { mimeType: 'image/png', blob: 'iVBORw0KGgoA' },
  ]);
  for (const missingUri of [`${uri}/none`, `${uri}?revision=9`, 'file:///etc/hosts'])
    await expect(readResource(missingUri)).rejects.toThrow(/not found/i);

  const studio = await desktop.raiseWindow('Artifact Studio');
  await studio.getByRole('button', { name: 'Launch plan' }).click();
  await studio.getByLabel('Data class').selectOption('private');
  await expect
    .poll(async () => (await client.listResources()).resources.map(({ name }) => name))
    .toEqual(['Bakery']);
  await expect(readResource(`artifact://${plan.artifactId}`)).rejects.toThrow(/private data/);

  await desktop.header.evaluate((header) => (header.textContent = `ghp_${'Zq8Lm3Xv7Rt1'.repeat(3)}`));
  const resultText = JSON.stringify(
    await decideApprovalCards(desktop, call('live_inspect', INSPECT_INPUT), 'Allow'),
  );
  expect([resultText.includes('secret withheld'), resultText.includes('ghp_')]).toEqual([true, false]);
});

test('a client can request another Faculty, is notified when its tools change, and is blocked by Stop all', async ({
  cli,
  desktop,
  page,
}) => {
  await (await pairClient(cli, desktop)).client.close();
  const agent = await cli.mcp({ era: 'old', flags: ['--faculty', 'files'] });
  const notifications = [];
  agent.client.fallbackNotificationHandler = async ({ method }) => void notifications.push(method);
  const listToolNames = async () => (await agent.client.listTools()).tools.map(({ name }) => name);
  expect(await listToolNames()).toContain('files_read');
  const listPromise = agent.value('files_list', { path: '/user/workspace' });
  await expect(desktop.card).toContainText('The files Faculty');
  await decideApprovalCards(desktop, listPromise, 'Pair');

  await (await desktop.raiseWindow('Security Center')).getByRole('switch', { name: 'files' }).click();
  await expect.poll(() => notifications).toEqual(['notifications/tools/list_changed']);
  expect(await listToolNames()).not.toContain('files_read');
  await page.getByRole('button', { name: /^Stop all/ }).click();
  await expect
    .poll(async () => (await agent.call('live_surfaces')).content[0].text)
    .toMatch(/stopped all agents/);
});

import { once } from 'node:events';
import { createServer } from 'node:net';
import { createDesktopDriver, expect } from '../support/desktop.ts';
import { decideApprovalCards, test } from '../support/mcp.ts';
import { PLAN_ARTIFACT } from '../support/studio.ts';

const CODEX = { era: 'old', name: 'codex-mcp-client' };
/** Codex's limit for a model that it does not know. */
const CODEX_MAX_RESULT_BYTES = 10_000;

test('Codex is sent no hint that makes it reject a call, and the card still decides', async ({
  cli,
  desktop,
}) => {
  const agent = await cli.mcp(CODEX);
  const { artifactId } = await decideApprovalCards(
    desktop,
    agent.value('artifacts_create', PLAN_ARTIFACT),
    'Pair',
  );
  // Codex's requires_mcp_tool_approval.
  const rejectedTools = (await agent.client.listTools()).tools.filter(
    ({ annotations: { readOnlyHint, destructiveHint, openWorldHint } }) =>
      destructiveHint || (!readOnlyHint && (destructiveHint !== false || openWorldHint !== false)),
  );
  expect(rejectedTools.map(({ name }) => name)).toEqual([]);
  const result = await decideApprovalCards(desktop, agent.call('artifacts_trash', { artifactId }), 'Keep it');
  expect(result.structuredContent.error.code).toBe('denied');
});

test('Gemini CLI’s own argument is ignored, and any other unknown one is an error', async ({
  cli,
  desktop,
}) => {
  const agent = await cli.mcp({ era: 'old', name: 'gemini-cli-mcp-client' });
  await decideApprovalCards(desktop, agent.value('live_surfaces', { wait_for_previous: true }), 'Pair');
  expect((await agent.call('live_surfaces', { wait_for: true })).isError).toBe(true);
});

test('a long result of a tool without a cursor is paginated below the client’s size limit', async ({
  cli,
  desktop,
}) => {
  const [codex, scriptClient] = [
    await cli.mcp({ ...CODEX, flags: ['--agent', 'one'] }),
    await cli.mcp({ flags: ['--agent', 'one'] }),
  ];
  await decideApprovalCards(desktop, codex.value('live_surfaces'), 'Pair');
  for (let index = 0; index < 8; index++)
    await codex.value('artifacts_create', {
      ...PLAN_ARTIFACT,
      title: `Plan ${index}`,
      summary: '计划'.repeat(1000),
    });

  let joinedText = '';
  for (let page = await codex.call('artifacts_list'); ;) {
    for (const representation of [page.content, page.structuredContent])
      expect(Buffer.byteLength(JSON.stringify(representation))).toBeLessThan(CODEX_MAX_RESULT_BYTES);
    const { text, handle } = page.structuredContent;
    joinedText += text;
    if (!handle) break;
    expect(page.content[0].text).toContain(`call wait with {"handle":"${handle}"}`);
    page = await codex.call('wait', { handle });
  }
  // `structuredContent` is not paginated for a client without a result limit.
  const fullResult = await scriptClient.value('artifacts_list');
  expect(fullResult.artifacts).toHaveLength(8);
  expect(JSON.parse(joinedText)).toEqual(fullResult);
});

test('the first list of tools does not wait for the relay', async ({ cli }) => {
  const sockets = [];
  const silentServer = createServer((socket) => sockets.push(socket));
  await once(silentServer.listen(0, '127.0.0.1'), 'listening');
  cli.port = silentServer.address().port;
  try {
    const { client } = await cli.mcp(CODEX);
    // The handshake with that server would time out after 15 s.
    expect((await client.listTools(undefined, { timeout: 5000 })).tools.length).toBeGreaterThan(10);
  } finally {
    for (const socket of sockets) socket.destroy();
    silentServer.close();
  }
});

test('a tab opens no WebSocket during an outage, so the browser does not throttle its reconnection', async ({
  cli,
  page,
}) => {
  const { server, url } = await cli.serve(0);
  await page.goto(url);
  const agent = await cli.mcp();
  await decideApprovalCards(createDesktopDriver(page), agent.value('live_surfaces'), 'Pair');
  const attempts = [];
  page.on('websocket', () => attempts.push('websocket'));
  page.on('requestfailed', (request) => request.method() === 'HEAD' && attempts.push('poll'));
  server.kill();
  await expect.poll(() => attempts.slice(0, 4)).toEqual(Array(4).fill('poll'));
  expect((await agent.value('live_surfaces')).surfaces).not.toEqual([]);
});

test('calls during Stop all do not count as denied pairing requests', async ({ cli, desktop, page }) => {
  const agent = await cli.mcp();
  await page.getByRole('button', { name: /^Stop all/ }).click();
  const resumeButton = page.getByRole('button', { name: /^Resume/ }).first();
  await expect(resumeButton).toBeVisible();
  for (let count = 0; count < 4; count++)
    expect((await agent.call('live_surfaces')).content[0].text).toContain('stopped all agents');
  await resumeButton.click();
  await expect(resumeButton).toBeHidden();
  await decideApprovalCards(desktop, agent.value('live_surfaces'), 'Pair');
});

import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { createDesktopDriver, expect } from '../support/desktop.ts';
import { serveHosts } from '../support/embed.ts';
import { decideApprovalCards, test } from '../support/mcp.ts';

const AGENT_PATH = '/relay/agent?version=2&name=raw&client=Raw';
const TAB_PATH = '/relay/tab?version=2&tab=a';
const createAuthHeaders = (digit) => ({ authorization: `Bearer ${digit.repeat(64)}` });
const createCallMessage = (id, tool, input = {}) => ({ type: 'call', id, tool, input, timeoutMs: 20_000 });

/** Resolves to the open socket, or to the HTTP status and reason of the rejected upgrade. */
function connectSocket(port, path, headers) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, { headers });
  const received = [];
  socket.on('message', (data: Buffer) => received.push(JSON.parse(data.toString())));
  return new Promise((resolve) => {
    socket.on('unexpected-response', (_, response) =>
      resolve(text(response).then((reason) => `${response.statusCode} ${reason}`)),
    );
    socket.on('open', () =>
      resolve({
        socket,
        received,
        async sendAndReceive(message) {
          const initialCount = received.length;
          socket.send(typeof message === 'string' ? message : JSON.stringify(message));
          await expect.poll(() => received.length, { timeout: 30_000 }).toBeGreaterThan(initialCount);
          return received.at(-1);
        },
      }),
    );
  });
}

test('the relay rejects a wrong host, origin, secret or release, with the reason', async ({
  cli: { port },
}) => {
  const ownOrigin = `http://localhost:${port}`;
  for (const [path, headers, expectedError] of [
    [AGENT_PATH, {}, /^401 .*secret/],
    [AGENT_PATH, { authorization: 'Bearer short' }, /^401/],
    [AGENT_PATH, { ...createAuthHeaders('a'), origin: ownOrigin }, /^403 A web page cannot call/],
    [AGENT_PATH, { ...createAuthHeaders('a'), host: `rebound.test:${port}` }, /^403 .*localhost/],
    [AGENT_PATH.replace('Raw', 'Ra%E2%80%AEw'), createAuthHeaders('a'), /^400 client: .*visible/],
    [AGENT_PATH.replace('version=2', 'version=1'), createAuthHeaders('a'), /^426 .*releases/],
    [TAB_PATH, {}, /^403 .*--allow-origin/],
    [TAB_PATH, { origin: 'null' }, /^403/],
    [TAB_PATH, { origin: `http://localhost:${port + 1}` }, /^403/],
    [TAB_PATH, { origin: ownOrigin, host: 'rebound.test' }, /^403/],
    ['/relay', {}, /^404/],
  ])
    expect(await connectSocket(port, path, headers)).toMatch(expectedError);
});

test('invalid messages are rejected with a reason, approve nothing, and do not affect another client', async ({
  cli,
  desktop,
}) => {
  const agent = await cli.mcp();
  await decideApprovalCards(desktop, agent.value('live_surfaces'), 'Pair');
  const inspectPromise = agent.call('live_inspect', { surfaceId: 'app:os.dashboard' });
  await expect(desktop.card).toBeVisible();

  const rawClient = await connectSocket(cli.port, AGENT_PATH, createAuthHeaders('b'));
  const deeplyNestedMessage = JSON.stringify(createCallMessage('a', 'live_surfaces', 0)).replace(
    '"input":0',
    `"input":${'['.repeat(100_000)}${']'.repeat(100_000)}`,
  );
  for (const [message, reason] of [
    ['{', /must be JSON/],
    ['null', /expected object/],
    [{ type: 'approve', id: 'a' }, /type/],
    [{ type: 'response', connectionId: 1, id: 'a', outcome: { ok: true, value: {} } }, /type/],
    [{ ...createCallMessage('a', 'live_surfaces'), approved: true }, /approved/],
    [{ ...createCallMessage('a', 'live_surfaces'), caller: { identity: 'a'.repeat(64) } }, /caller/],
    [deeplyNestedMessage, /nested too deeply/],
  ])
    expect(await rawClient.sendAndReceive(message)).toEqual({
      type: 'rejected',
      reason: expect.stringMatching(reason),
    });
  expect(await rawClient.sendAndReceive({ type: 'tools', id: 'a' })).toMatchObject({
    outcome: { error: { code: 'no-capability' } },
  });
  rawClient.socket.send(JSON.stringify({ type: 'cancel', id: 'a' }));
  // Only the header of a masked text frame, which claims one byte more than 64 MiB.
  rawClient.socket._socket.write(Buffer.from([0x81, 0xff, 0, 0, 0, 0, 4, 0, 0, 1, 0, 0, 0, 0]));
  const MESSAGE_TOO_BIG = 1009;
  expect((await once(rawClient.socket, 'close'))[0]).toBe(MESSAGE_TOO_BIG);

  await expect(desktop.card).toContainText('Read what is on screen');
  expect((await decideApprovalCards(desktop, inspectPromise, 'Allow')).structuredContent.outline).toContain(
    'Denials',
  );
});

test('a second client that claims a paired name must pair separately, and gets a distinct id', async ({
  cli,
  desktop,
}) => {
  for (const digit of ['c', 'd']) {
    const rawClient = await connectSocket(cli.port, AGENT_PATH, createAuthHeaders(digit));
    expect(
      await decideApprovalCards(
        desktop,
        rawClient.sendAndReceive(createCallMessage('a', 'live_events')),
        'Pair',
      ),
    ).toMatchObject({
      outcome: { ok: true },
    });
    rawClient.socket.close();
  }
  await expect(
    (await desktop.raiseWindow('Security Center'))
      .getByRole('article')
      .locator('code')
      .filter({ hasText: 'mcp.' }),
  ).toHaveText(['mcp.raw', 'mcp.raw-2']);
});

test('a page of another origin can join only with --allow-origin, and can never call tools', async ({
  cli,
  page,
}) => {
  const [allowedHost, otherHost] = [await serveHosts(), await serveHosts()];
  const { url } = await cli.serve(0, '--allow-origin', `${allowedHost.url}/any/page`);
  const canConnect = (path) =>
    page.evaluate(
      (socketUrl) =>
        new Promise((resolve) => {
          const socket = new WebSocket(socketUrl);
          socket.onopen = () => (resolve(true), socket.close());
          socket.onerror = () => resolve(false);
        }),
      url.replace('http', 'ws') + path,
    );
  await page.goto(`${otherHost.url}/hosts/blank.html`);
  expect([await canConnect(TAB_PATH), await canConnect(AGENT_PATH)]).toEqual([false, false]);

  await page.goto(`${allowedHost.url}/hosts/blank.html`);
  expect(await canConnect(AGENT_PATH)).toBe(false);
  await page.evaluate(async (relayUrl) => {
    const embedModule = {
      ...(await import(`${location.origin}/embed/index.js`)),
      ...(await import(`${location.origin}/embed/mcp.js`)),
    };
    const os = await embedModule.boot({
      name: 'shop',
      plugins: [
        embedModule.storage(),
        embedModule.toolFirewall(),
        embedModule.approval(),
        embedModule.livePatch(),
        embedModule.mcpServer(),
      ],
    });
    const root = document.body.appendChild(
      Object.assign(document.createElement('main'), { textContent: 'Tea, 3 euros' }),
    );
    await os.service(embedModule.Surfaces).register('app:shop', root);
    os.service(embedModule.OutsideAgents).join(relayUrl);
  }, url);
  const agent = await cli.mcp();
  const inspectPromise = agent.value('live_inspect', { surfaceId: 'app:shop' });
  expect(
    (await decideApprovalCards(createDesktopDriver(page), inspectPromise, 'Pair', 'Allow')).outline,
  ).toContain('Tea, 3 euros');
  expect((await agent.client.listTools()).tools.map(({ name }) => name)).not.toContain('artifacts_create');
  for (const hosts of [allowedHost, otherHost]) hosts.close();
});

test('ten clients can wait to pair at once', async ({ cli, desktop }) => {
  const clients = await Promise.all(
    Array.from('0123456789', (digit) => connectSocket(cli.port, AGENT_PATH, createAuthHeaders(digit))),
  );
  for (const client of clients)
    expect(
      (await client.sendAndReceive({ ...createCallMessage('a', 'live_events'), timeoutMs: 100 })).outcome,
    ).toMatchObject({
      pending: true,
    });
  for (const client of clients) {
    await desktop.decide('Pair');
    const { outcome } = await client.sendAndReceive(createCallMessage('b', 'wait', { handle: 'a' }));
    expect(outcome.ok).toBe(true);
  }
  for (const { socket } of clients) socket.close();
});

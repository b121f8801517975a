import { once } from 'node:events';
import { WebSocket } from 'ws';
import * as z from 'zod';
import { BRIDGE_METHOD_SCHEMAS } from '../../plugins/browser-bridge/protocol.ts';
import { MessageFromAgent, MessageFromTab } from '../../plugins/mcp/contract.ts';
import { SEED, selectByRunMode, TEST_TIMEOUT_MS } from '../faults/run-config.ts';
import {
  generateEdgeCase,
  maybeMutateValue,
  generateValue,
  createWebGenerators,
} from '../faults/generate.ts';
import { createSeededRandom } from '../hosts/seeded.js';
import { connectBridgePort } from '../support/extension-port.ts';
import { expect, test } from '../support/extension.ts';
import { decideApprovalCards, test as relayTest } from '../support/mcp.ts';

const MESSAGE_COUNT = selectByRunMode(200, 10_000);
const toJsonSchema = (schema) => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
const formatLabel = (message) => JSON.stringify(message).slice(0, 1500);

async function connectSocket(port, path, headers) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, { headers });
  await once(socket, 'open');
  return socket;
}

relayTest(
  `the relay and the tab survive fuzzed messages, and approve nothing (SEED=${SEED})`,
  async ({ cli, desktop, desktopUrl }) => {
    relayTest.setTimeout(TEST_TIMEOUT_MS);
    const random = createSeededRandom(SEED);
    const agent = await cli.mcp();
    await decideApprovalCards(desktop, agent.value('live_surfaces'), 'Pair');
    const inspectPromise = agent.call('live_inspect', { surfaceId: 'app:os.dashboard' });
    await expect(desktop.card).toContainText('Dashboard');

    const client = await connectSocket(cli.port, '/relay/agent?version=2&name=raw&client=Raw', {
      authorization: `Bearer ${'b'.repeat(64)}`,
    });
    const tab = await connectSocket(cli.port, '/relay/tab?version=2&tab=raw', { origin: desktopUrl });
    const receivedMessages = [];
    for (const socket of [client, tab])
      socket.on('message', (data: Buffer) => receivedMessages.push(JSON.parse(data.toString())));
    const fieldGenerators = {
      id: () => `id-${random.below(20)}`,
      tool: () => random.pick(['live_surfaces', 'wait', 'mcp.pair', 'approve']),
      identities: () => 'c'.repeat(64),
      input: () => random.pick([{}, { handle: 'id-1' }, generateEdgeCase(random)]),
    };
    const connections = [
      [client, toJsonSchema(MessageFromAgent)],
      [tab, toJsonSchema(MessageFromTab)],
    ];
    for (let count = 0; count < MESSAGE_COUNT; count++) {
      const [socket, schema] = random.pick(connections);
      const text = JSON.stringify(maybeMutateValue(generateValue(schema, random, fieldGenerators), random));
      socket.send(random.chance(0.05) ? text.slice(0, -1) : text);
      // A pong proves that the relay has read the message and is still running.
      socket.ping();
      await once(socket, 'pong');
    }
    for (const socket of [client, tab]) socket.close();
    expect(receivedMessages.filter(({ type }) => type === 'rejected').length).toBeGreaterThan(
      MESSAGE_COUNT / 10,
    );

    await expect(desktop.card).toContainText('Dashboard');
    await desktop.decide('Deny');
    const response = await inspectPromise;
    const { structuredContent } = response.structuredContent.pending
      ? await agent.call('wait', { handle: response.structuredContent.handle })
      : response;
    expect(structuredContent.error.code).toBe('denied');
    expect((await agent.value('live_surfaces')).surfaces).not.toHaveLength(0);
  },
);

const PAGE_HTML = `<title>Guarded</title><section><h1 class="a">Title</h1><ul><li>One</li></ul><button onclick="ran=1">Go</button></section>
  <form id="login"><input id="secret" type="password" value="hunter2"></form><div data-live-patch-lock>hunter2</div>`;

test(`without a grant, no message to the extension changes a tab or reads its secrets (SEED=${SEED})`, async ({
  os,
  share,
  hostsUrl,
}) => {
  test.setTimeout(TEST_TIMEOUT_MS);
  const random = createSeededRandom(SEED);
  const tab = await share('/guarded', PAGE_HTML);
  const requests = [];
  tab.page.on('request', (request) => requests.push(request.url()));
  const before = await tab.page.content();
  const { ask } = await connectBridgePort(os.page);
  const { selector, markup, css } = createWebGenerators(random, `${hostsUrl}/never-requested`);
  await ask('inspect', { tabId: tab.tabId, query: {} });
  const { page } = (await ask('describe', { tabId: tab.tabId, action: { kind: 'click', ref: 1 } })).value;
  const createHash = () => 'a'.repeat(64);
  const fieldGenerators = {
    tabId: () => tab.tabId,
    page: () => page,
    withinMs: () => 0,
    code: () => 'ran=1',
    patchHash: createHash,
    hash: createHash,
    selector,
    markup,
    css,
  };
  const methods = Object.entries(BRIDGE_METHOD_SCHEMAS).map(([method, schema]) => [
    method,
    toJsonSchema(schema),
  ]);
  const outcomeCounts = {};
  for (let count = 0; count < MESSAGE_COUNT; count++) {
    const [method, schema] = random.pick(methods);
    const args = maybeMutateValue(generateValue(schema, random, fieldGenerators), random);
    const reply = await ask(random.chance(0.02) ? generateEdgeCase(random) : method, args);
    expect(JSON.stringify(reply), formatLabel([method, args])).not.toMatch(
      /hunter2|The extension failed|"closed"/,
    );
    if (reply.value === 'pending') await ask('withdraw', { mutation: args.mutation });
    const outcome = reply.error?.code ?? 'ok';
    outcomeCounts[outcome] = (outcomeCounts[outcome] ?? 0) + 1;
  }
  expect([await tab.page.content(), await tab.page.evaluate(() => window.ran), requests]).toEqual([
    before,
    undefined,
    [],
  ]);
  expect([outcomeCounts.ok > MESSAGE_COUNT / 10, outcomeCounts.denied > 0]).toEqual([true, true]);
  console.info('Messages:', JSON.stringify(outcomeCounts));
});

import { expect, test, vi } from 'vitest';
import { unwrap } from '../../../microkernel/index.ts';
import { bootBrowserOs, matchFailure, bootWithSurface, setText } from '../../../tests/support/browser-os.ts';
import { registerCleanup } from '../../../tests/support/cleanup.ts';
import {
  createRequestRecorder,
  createTextResult,
  createScriptedMcpServer,
  createTool,
} from '../../../tests/support/scripted-mcp.ts';
import { mcpClient, OutsideServers } from '../index.ts';

const TOKEN = 'made/up+token-0123456789';
const DRAFT = { name: 'far', url: 'https://far.test/mcp', isNew: true };
const createEventStreamResponse = (body) =>
  new Response(body, { headers: { 'content-type': 'text/event-stream' } });

/** A kernel whose `fetch` is an MCP server, with all that server's tools enabled. */
async function setUpServer(tools = [createTool('one'), createTool('two')], startSystem = bootBrowserOs) {
  const mcp = createScriptedMcpServer(...tools);
  const server = createRequestRecorder(mcp.fetch);
  const fetchSpy = vi
    .spyOn(globalThis, 'fetch')
    .mockImplementation((url, init) => server.fetch(new Request(url, init)));
  registerCleanup(() => fetchSpy.mockRestore());
  const system = await startSystem({ plugins: [mcpClient()] });
  const review = async (overrides) =>
    unwrap(await system.operator.call('mcp-client.review', { ...DRAFT, isNew: false, ...overrides }));
  const save = (serverReview, overrides) =>
    system.operator.call('mcp-client.save', {
      ...DRAFT,
      isNew: false,
      ...overrides,
      tools: serverReview.tools.map(({ definition }) => ({ definition, enabled: true })),
    });
  const add = async (name) => {
    const draft = { name, isNew: true, token: TOKEN };
    unwrap(await save(await review(draft), draft));
    server.requests.length = 0;
  };
  await add('far');
  const agent = await system.connect({ id: 'caller', faculties: ['outside-tools', 'live-patch'] });
  const offered = (client = agent) =>
    client.tools().flatMap(({ wireName }) => /^outside_(.*)/.exec(wireName)?.[1] ?? []);
  const onCall = (respond) =>
    (server.intercept = ({ rpc }) => (rpc?.method === 'tools/call' ? respond(rpc) : undefined));
  return { ...system, mcp, server, agent, review, save, add, offered, onCall };
}

test('an approval is bound to the URL, the definition and the arguments', async () => {
  const { agent, world, server, review, save } = await setUpServer();
  unwrap(await agent.call('outside_far_one', { to: 'a\u202eb', count: 2 }));
  expect(world.approvalRequests).toMatchObject([
    {
      targets: ['mcp:far'],
      changes: [
        { label: 'to', after: 'a‹U+202E›b' },
        { label: 'count', after: '2' },
      ],
    },
  ]);
  expect(server.calls()[0].rpc.params).toMatchObject({
    name: 'one',
    arguments: { to: 'a\u202eb', count: 2 },
  });
  const serverReview = await review();
  server.requests.length = 0;
  world.decide = async () => (await save(serverReview, { url: 'https://far.test/other' })).ok;
  expect([await agent.call('outside.far.one'), server.requests]).toEqual([matchFailure('stale'), []]);
});

test('policy rules match a tool or a server, and a denied call sends no request', async () => {
  const { agent, operator, add, server, world } = await setUpServer();
  await add('near');
  const rules = [
    { decision: 'deny', tool: 'outside.far.one' },
    { decision: 'deny', target: 'mcp:near' },
    { decision: 'allow', target: 'mcp:far' },
  ];
  unwrap(await operator.call('firewall.set-permissions', { rules }));
  for (const name of ['outside_far_one', 'outside_near_two'])
    expect(await agent.call(name)).toEqual(matchFailure('denied'));
  expect(await agent.call('mcp-client.remove', { name: 'far' })).toEqual(matchFailure('no-capability'));
  expect(server.requests).toEqual([]);
  expect([await agent.call('outside_far_two'), world.approvalRequests]).toEqual([
    { ok: true, value: { text: 'Ran two.' } },
    [],
  ]);
});

test('even a server’s error is untrusted, and suspends an allowance', async () => {
  const { agent, world, mcp } = await setUpServer(undefined, (options) =>
    bootWithSurface('<p>Old</p>', options),
  );
  const surfaceId = 'app:test';
  const previewPatch = async () => {
    const stageResult = await agent.call('live.stage', {
      title: 'A',
      surfaceId,
      operations: [setText('p', 'New')],
    });
    const { patchId, patchHash } = unwrap(stageResult);
    world.approvalRequests.length = 0;
    unwrap(await agent.call('live.preview', { patchId, patchHash }));
    unwrap(await agent.call('live.rollback', { patchId }));
    return world.approvalRequests.map(({ caution }) => caution);
  };
  world.decide = async () => ({ allowForMs: 60_000 });
  unwrap(await agent.call('live.inspect', { surfaceId }));
  expect([await previewPatch(), await previewPatch()]).toEqual([[undefined], []]);
  mcp.answer = () => createTextResult(`No, ${TOKEN}`, { isError: true });
  expect(await agent.call('outside_far_one')).toEqual(matchFailure('failed', /No, \[key\]$/));
  expect(await previewPatch()).toEqual([expect.stringMatching(/outside server “far”/)]);
});

test('changed and removed tools stay disabled in every tab until reviewed, and a new tool is disabled', async () => {
  const { agent, mcp, server, review, save, offered, name } = await setUpServer(
    ['one', 'two', 'three'].map((toolName) => createTool(toolName)),
  );
  const otherTabAgent = await (
    await bootBrowserOs({ name, plugins: [mcpClient()] })
  ).connect({ faculties: ['outside-tools'] });
  expect([offered(otherTabAgent), server.requests]).toEqual([['far_one', 'far_two', 'far_three'], []]);
  const originalTools = mcp.tools;
  mcp.tools = [
    createTool('one', { annotations: { readOnlyHint: true } }),
    createTool('three'),
    createTool('four'),
  ];
  expect(await agent.call('outside_far_one')).toEqual(matchFailure('stale', /changed the definition/));
  await expect.poll(() => [offered(), offered(otherTabAgent)]).toEqual([['far_three'], ['far_three']]);
  const serverReview = await review();
  expect(serverReview).toMatchObject({
    tools: [
      { status: 'changed', enabled: false, before: originalTools[0] },
      { status: 'same', enabled: true },
      { status: 'new', enabled: false },
    ],
    vanished: ['two'],
  });
  mcp.tools = originalTools;
  expect(await otherTabAgent.call('outside_far_two')).toEqual(matchFailure('stale', /stopped offering/));
  // The server has changed again since the review. The reviewed definitions are pinned, so they no longer
  // match.
  unwrap(await save(serverReview));
  expect([await agent.call('outside_far_one'), server.calls()]).toEqual([matchFailure('stale'), []]);
  unwrap(await save(await review()));
  unwrap(await agent.call('outside_far_one'));
});

test.each([
  ['a broken connection', () => Promise.reject(new TypeError('Failed to fetch')), 'outcome-unknown'],
  ['a stream with no answer', () => createEventStreamResponse(': wait\n\n'), 'outcome-unknown'],
  ['a gateway’s error', () => new Response('', { status: 502 }), 'outcome-unknown'],
  [
    'an endless answer',
    () =>
      createEventStreamResponse(
        new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(2 ** 22).fill(97)) }),
      ),
    'outcome-unknown',
  ],
  ['an ended session', () => new Response('Session not found', { status: 404 }), 'unavailable'],
  ['a refused token', () => new Response('', { status: 401 }), 'unavailable'],
  [
    'a request for another round',
    ({ id }) =>
      Response.json({ jsonrpc: '2.0', id, result: { resultType: 'input_required', requestState: 'x' } }),
    'failed',
  ],
])('after %s, the call is not sent again', async (_, respond, code) => {
  const { agent, server, onCall } = await setUpServer();
  onCall(respond);
  expect([await agent.call('outside_far_one'), server.calls().length]).toEqual([matchFailure(code), 1]);
  server.intercept = undefined;
  unwrap(await agent.call('outside_far_one'));
});

test('an expired session is replaced before the call is sent', async () => {
  const { agent, server } = await setUpServer();
  unwrap(await agent.call('outside_far_one'));
  server.intercept = () => (
    (server.intercept = undefined),
    new Response('Session not found', { status: 404 })
  );
  unwrap(await agent.call('outside_far_one'));
  expect(server.calls()).toHaveLength(2);
});

test.each(['cancelling', 'stopping'])('%s aborts a running call at the server', async (method) => {
  const { agent, operator, mcp } = await setUpServer();
  const abortController = new AbortController();
  const signalPromise = new Promise(
    (resolve) => (mcp.answer = (_, signal) => new Promise(() => resolve(signal))),
  );
  const result = agent.call('outside_far_one', {}, { signal: abortController.signal });
  const signal = await signalPromise;
  if (method === 'cancelling') abortController.abort();
  else unwrap(await operator.call('firewall.stop', {}));
  expect(await result).toEqual(matchFailure('outcome-unknown', /was stopped/));
  await expect.poll(() => signal.aborted).toBe(true);
});

test('tool names are valid for every provider, and an invalid tool does not block the others', async () => {
  const names = ['a.b', 'a_b', 'a/b', `${'x'.repeat(90)}1`, `${'x'.repeat(90)}2`];
  const invalidTools = [
    createTool('twin'),
    createTool('twin'),
    createTool('huge', { description: 'x'.repeat(200_000) }),
  ];
  const { agent, offered, review } = await setUpServer([
    ...names.map((name) => createTool(name, { title: `\ud800 ${TOKEN}` })),
    ...invalidTools,
  ]);
  const results = [];
  for (const name of offered()) {
    expect(`outside_${name}`).toMatch(/^[\w-]{1,64}$/);
    results.push(unwrap(await agent.call(`outside_${name}`)).text);
  }
  expect(results).toEqual(names.map((name) => `Ran ${name}.`));
  const serverReview = await review();
  expect([serverReview.tools[0].definition.title, serverReview.unusable.map(({ name }) => name)]).toEqual([
    '\ufffd [key]',
    ['twin', 'huge'],
  ]);
});

test('a long result is truncated, and reports the omission', async () => {
  const { agent, mcp } = await setUpServer();
  mcp.answer = () => createTextResult('word '.repeat(100_000));
  const { text, omitted } = unwrap(await agent.call('outside_far_one'));
  expect([text.length, omitted]).toEqual([200_000, [expect.stringMatching(/last 300,001 characters/)]]);
});

test('a saved token is not sent to another origin, and a duplicate name is rejected', async () => {
  const { operator, server } = await setUpServer();
  const movedDraft = { ...DRAFT, isNew: false, url: 'https://other.test/mcp' };
  expect(await operator.call('mcp-client.review', movedDraft)).toEqual(
    matchFailure('invalid-input', /belongs to https:\/\/far.test/),
  );
  expect(await operator.call('mcp-client.save', { ...DRAFT, tools: [] })).toEqual(matchFailure('conflict'));
  expect(server.requests).toEqual([]);
});

test('a corrupt record disables only its own server, which can be removed', async () => {
  const { add, disk, name, offered } = await setUpServer();
  await add('near');
  await disk.corruptBody('/system/mcp-client/far.json', '{}');
  const { os, connect, operator } = await bootBrowserOs({ name, plugins: [mcpClient()] });
  expect(offered(await connect({ faculties: ['outside-tools'] }))).toEqual(['near_one', 'near_two']);
  expect((await os.service(OutsideServers).list()).unreadable).toEqual(['far']);
  unwrap(await operator.call('mcp-client.remove', { name: 'far' }));
});

test('an x-mcp-header argument is also sent as a header, encoded to prevent header injection', async () => {
  const createHeaderProperty = (name) => ({ type: 'string', 'x-mcp-header': name });
  const properties = {
    owner: createHeaderProperty('Owner'),
    place: { type: 'object', properties: { town: createHeaderProperty('Town') } },
    unsent: createHeaderProperty('Unsent'),
  };
  const { agent, server } = await setUpServer([
    createTool('one', { inputSchema: { type: 'object', properties } }),
  ]);
  unwrap(await agent.call('outside_far_one', { owner: 'a b', place: { town: 'é\r\nx: y' } }));
  expect(Object.entries(server.calls()[0].headers).filter(([name]) => name.startsWith('mcp-param'))).toEqual([
    ['mcp-param-owner', 'a b'],
    ['mcp-param-town', '=?base64?w6kNCng6IHk=?='],
  ]);
});

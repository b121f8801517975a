import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure, bootWithSurface, setText } from '../../tests/support/browser-os.ts';
import { createStubPlugin, createStubSyscall } from '../../tests/support/stub-kernel.ts';
import { Surfaces } from '../live-patch/contract.ts';

const PAGE = '<h1 data-live-region="title">Quarterly figures</h1>';
const inspectSurface = (agent, surfaceId = 'app:test') => agent.call('live.inspect', { surfaceId });

describe('Faculties', () => {
  test('expose their tools with provider-compatible schemas, in under 2,000 tokens', async () => {
    const tools = (await (await bootBrowserOs()).connect()).tools();
    expect(tools.map(({ wireName }) => wireName).toSorted()).toEqual(
      ['commit', 'events', 'history', 'inspect', 'preview', 'rollback', 'stage', 'surfaces'].map(
        (name) => `live_${name}`,
      ),
    );
    for (const { inputSchema } of tools)
      expect(inputSchema).toMatchObject({ type: 'object', additionalProperties: false });
    const toolsJson = JSON.stringify(
      tools.map(({ wireName, description, inputSchema }) => ({ name: wireName, description, inputSchema })),
    );
    expect(toolsJson).not.toMatch(/oneOf|\$ref/);
    expect(encode(toolsJson).length).toBeLessThan(2000);
  });

  test('are an agent’s only source of capabilities', async () => {
    const { connect, agent } = await bootWithSurface(PAGE);
    const agentWithoutFaculties = await connect({ id: 'bare', faculties: [] });
    expect(agentWithoutFaculties.tools()).toEqual([]);
    expect(await inspectSurface(agentWithoutFaculties)).toEqual(
      matchFailure('no-capability', /live.inspect/),
    );
    expect(await agent.call('files.read', { path: '/user/a' })).toEqual(matchFailure('no-capability'));
    expect(await agent.call('live.recover', {})).toEqual(matchFailure('no-capability'));
  });

  test('can be narrowed to some surfaces, which hides the rest', async () => {
    const { os, connect, keep } = await bootWithSurface(PAGE);
    const patchId = await keep(setText('h1', 'New'));
    await os.service(Surfaces).register('app:other', document.createElement('div'));
    const narrowedAgent = await connect({
      id: 'narrow',
      faculties: [{ name: 'live-patch', targets: ['app:other'] }],
    });
    expect(
      unwrap(await narrowedAgent.call('live.surfaces')).surfaces.map(({ surfaceId }) => surfaceId),
    ).toEqual(['app:other']);
    expect(unwrap(await narrowedAgent.call('live.history')).patches).toEqual([]);
    expect(await inspectSurface(narrowedAgent)).toEqual(matchFailure('no-capability', /app:test/));
    expect(await narrowedAgent.call('live.rollback', { patchId })).toEqual(matchFailure('no-capability'));
  });

  test('can expire', async () => {
    const { connect, clock } = await bootWithSurface(PAGE);
    const expiringAgent = await connect({
      id: 'brief',
      faculties: [{ name: 'live-patch', expiresAt: clock.time + 10 }],
    });
    expect((await inspectSurface(expiringAgent)).ok).toBe(true);
    clock.advance(10);
    expect([await inspectSurface(expiringAgent), expiringAgent.tools()]).toEqual([
      matchFailure('no-capability'),
      [],
    ]);
  });

  test.each([
    [{ id: 'a', faculties: ['root'] }, /Faculty "root". Available: .*live-patch/],
    [{ id: 'a b' }, /id: expected/],
    [{ id: 'a', locality: 'nearby' }, /locality/],
    [{ id: 'agent' }, /already connected/],
    [{ id: 'a', dataClass: 'private' }, /cannot continue with a remote model/],
  ])('connect rejects %j', async (options, message) => {
    await expect((await bootWithSurface(PAGE)).connect(options)).rejects.toThrow(message);
  });
});

test('private data reaches a local agent, which then carries its class, and never a remote one', async () => {
  const read = createStubSyscall('vault.read', { dataClasses: ['operator', 'private'] });
  const faculties = [{ name: 'vault', targets: ['*'], allow: [read], ask: [] }];
  const vault = createStubPlugin(
    'vault',
    { dataClasses: read.dataClasses, provides: { syscalls: [read], faculties } },
    (context) =>
      context.handle(read, {
        prepare: ({ paths }) => ({ dataClass: paths.length > 0 ? 'private' : 'operator' }),
        run: (_, call) => (call.classify('private'), { done: true }),
      }),
  );
  const { connect } = await bootBrowserOs({ plugins: [vault] });
  const [remoteAgent, localAgent] = [
    await connect({ faculties: ['vault'] }),
    await connect({ id: 'local', faculties: ['vault'], locality: 'local' }),
  ];
  for (const paths of [['/known-beforehand'], []])
    expect(await remoteAgent.call(read, { paths })).toEqual(matchFailure('denied', /private data/));
  expect([(await localAgent.call(read, {})).ok, localAgent.dataClass, remoteAgent.dataClass]).toEqual([
    true,
    'private',
    'public',
  ]);
});

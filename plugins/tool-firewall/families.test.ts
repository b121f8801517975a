import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure } from '../../tests/support/browser-os.ts';
import { createStubPlugin, createStubSyscall } from '../../tests/support/stub-kernel.ts';
import { Journal } from './contract.ts';

const family = createStubSyscall('far', {
  isFamily: true,
  domains: ['network'],
  effect: 'external',
  risk: 'high',
});

async function setUpFamily(rules = []) {
  let context;
  const faculties = [{ name: 'far', targets: ['server:*'], allow: [], ask: [family] }];
  const plugin = createStubPlugin(
    'far',
    { domains: ['network'], provides: { syscalls: [family], faculties } },
    (pluginContext) => void (context = pluginContext),
  );
  const system = await bootBrowserOs({ plugins: [plugin], policy: { rules } });
  const add = (name, overrides = {}, targetFamily = family) =>
    context.addMember(
      targetFamily,
      {
        name,
        wireName: name.replaceAll('.', '_'),
        summary: name,
        inputSchema: { type: 'object' },
        targets: () => ['server:a'],
        ...overrides,
      },
      { prepare: () => ({ destination: 'remote' }), run: () => ({ done: true }) },
    );
  return { ...system, add, agent: await system.connect({ faculties: ['far'] }) };
}

test('a member is a syscall with its family’s authority until it is removed', async () => {
  const { add, agent, world, os, connect } = await setUpFamily();
  const removeMember = add('far.a.one', { effect: 'read', domains: [] });
  add('far.a.hidden', { inputSchema: undefined });
  expect(agent.tools()).toMatchObject([
    {
      wireName: 'far_a_one',
      annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    },
  ]);
  unwrap(await agent.call('far_a_one'));
  expect([world.approvalRequests, await os.service(Journal).recent(1)]).toMatchObject([
    [{ tool: 'far.a.one' }],
    [{ tool: 'far.a.one' }],
  ]);
  expect(await (await connect({ id: 'other' })).call('far.a.one')).toEqual(matchFailure('no-capability'));
  removeMember();
  expect([agent.tools(), await agent.call('far.a.one'), await agent.call('far')]).toEqual([
    [],
    matchFailure('not-found'),
    matchFailure('not-found'),
  ]);
});

test('a member cannot take a name outside its family, a name in use, or an undeclared family', async () => {
  const { add } = await setUpFamily();
  add('far.a.one');
  expect(() => add('files.read')).toThrow(/not a name in the family/);
  expect(() => add('far.a_one')).toThrow(/already a syscall/);
  expect(() => add('near.x', {}, createStubSyscall('near', { isFamily: true }))).toThrow(/does not declare/);
});

test('rules can name a member, its server or its family, and a new stored rule must name an existing member', async () => {
  const { add, agent, operator, world } = await setUpFamily([{ decision: 'deny', tool: 'far_a_two' }]);
  const [removeMember] = ['far.a.one', 'far.a.two'].map((name) => add(name));
  const storeRules = (...rules) => operator.call('firewall.set-permissions', { rules });
  expect(await agent.call('far.a.two')).toEqual(matchFailure('denied'));
  for (const fields of [{ tool: 'far' }, { faculty: 'far' }, { target: 'server:a' }, { tool: 'far.a.one' }]) {
    unwrap(await storeRules({ decision: 'allow', ...fields }));
    unwrap(await agent.call('far.a.one'));
  }
  expect(world.approvalRequests).toEqual([]);
  removeMember();
  unwrap(await storeRules({ decision: 'allow', tool: 'far.a.one' }, { decision: 'ask' }));
  expect(await storeRules({ decision: 'deny', tool: 'far.a.tow' })).toEqual(
    matchFailure('invalid-input', /"far.a.tow"/),
  );
});

test('a local agent is always asked before data goes out, and denied once it has seen private data', async () => {
  const { add, connect, world } = await setUpFamily([{ decision: 'allow' }]);
  add('far.a.one');
  unwrap(await (await connect({ id: 'local', faculties: ['far'], locality: 'local' })).call('far.a.one'));
  expect(world.approvalRequests).toMatchObject([{ caution: expect.stringMatching(/local model/) }]);
  const privateDataAgent = await connect({
    id: 'secretive',
    faculties: ['far'],
    locality: 'local',
    dataClass: 'private',
  });
  expect(await privateDataAgent.call('far.a.one')).toEqual(matchFailure('denied', /seen private data/));
});

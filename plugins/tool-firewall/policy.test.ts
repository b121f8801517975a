import { describe, expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure, bootWithSurface, setText } from '../../tests/support/browser-os.ts';
import { Journal, Oversight, parsePolicy } from './contract.ts';

const PAGE = '<h1 data-live-region="title">Quarterly figures</h1>';
const inspectSurface = (agent, options?) => agent.call('live.inspect', { surfaceId: 'app:test' }, options);
const bootWithRules = (...rules) => bootWithSurface(PAGE, { policy: { rules }, look: false });
const toWorkspacePath = (name) => `/user/workspace/${name}`;

async function bootWithFiles(...rules) {
  const system = await bootBrowserOs({ policy: { rules } });
  for (const [name, dataClass] of [
    ['a/x.txt'],
    ['ab/x.txt'],
    ['b/x.txt'],
    ['diary.txt', 'private'],
    ['keys.txt', 'restricted'],
  ])
    unwrap(
      await system.operator.call('files.create', {
        path: toWorkspacePath(name),
        content: 'needle',
        dataClass,
      }),
    );
  const agent = await system.connect({ faculties: ['files'], locality: 'local' });
  const listNames = async (tool, input) =>
    unwrap(await agent.call(tool, { path: '/user/workspace', ...input })).entries.map(({ path }) =>
      path.slice(16),
    );
  return {
    ...system,
    agent,
    listNames,
    read: (name) => agent.call('files.read', { path: toWorkspacePath(name) }),
  };
}

describe('rules', () => {
  test('deny takes precedence over allow, without an approval request', async () => {
    const { agent, world } = await bootWithRules(
      { decision: 'allow', agent: 'agent' },
      { decision: 'deny', tool: 'live_inspect', target: 'app:*' },
    );
    expect(await inspectSurface(agent)).toEqual(matchFailure('denied', /Policy denies/));
    expect(world.approvalRequests).toEqual([]);
  });

  test('allow skips approval for everything except a commit, and ask requires it', async () => {
    const { keep, inspect, world } = await bootWithRules(
      { decision: 'allow' },
      { decision: 'ask', tool: 'live.stage' },
    );
    await inspect();
    await keep(setText('h1', 'New'));
    expect(world.approvalRequests.map(({ tool }) => tool)).toEqual(['live.stage', 'live.commit']);
  });

  test.each([
    [{ agent: 'agent' }, false],
    [{ agent: '*' }, false],
    [{ agent: 'other' }, true],
    [{ faculty: 'live-patch' }, false],
    [{ faculty: 'files' }, true],
    [{ domain: 'device' }, false],
    [{ domain: 'network' }, true],
    [{ dataClass: 'operator' }, false],
    [{ dataClass: 'private' }, true],
    [{ target: 'app:test' }, false],
    [{ target: 'app:tes' }, true],
    [{ agent: 'agent', tool: 'live.stage' }, true],
  ])('with a deny rule for %j, an inspection is allowed: %s', async (fields, isAllowed) => {
    expect((await inspectSurface((await bootWithRules({ decision: 'deny', ...fields })).agent)).ok).toBe(
      isAllowed,
    );
  });

  test('an unconditionally denied tool is not listed', async () => {
    const { agent } = await bootWithRules(
      { decision: 'deny', tool: 'live.rollback' },
      { decision: 'deny', tool: 'live.inspect', target: 'app:x' },
    );
    expect(agent.tools().map(({ name }) => name)).toContain('live.inspect');
    expect(agent.tools().map(({ name }) => name)).not.toContain('live.rollback');
  });

  test('a path matches its descendants after normalization, but not a sibling with the same prefix', async () => {
    const system = await bootWithFiles({ decision: 'deny', target: toWorkspacePath('a/') });
    const readAllPaths = async (read) =>
      Promise.all(
        ['a/x.txt', 'b/../a/x.txt', './a//x.txt', 'a/../b/x.txt', 'ab/x.txt'].map(
          async (name) => (await read(name)).ok,
        ),
      );
    expect(await readAllPaths(system.read)).toEqual([false, false, false, true, true]);
    const scopedAgent = await system.connect({
      id: 'granted',
      faculties: [{ name: 'files', targets: [toWorkspacePath('b/')] }],
    });
    const readAsScopedAgent = (path) => scopedAgent.call('files.read', { path });
    expect((await readAsScopedAgent(toWorkspacePath('b/x.txt'))).ok).toBe(true);
    for (const path of [toWorkspacePath('b/../ab/x.txt'), toWorkspacePath('bb')])
      expect(await readAsScopedAgent(path)).toEqual(matchFailure('no-capability'));
  });

  test('a denied path cannot be reached through its parent', async () => {
    const { agent, listNames } = await bootWithFiles({
      decision: 'deny',
      target: toWorkspacePath('a/x.txt'),
    });
    expect(await listNames('files.search', { query: 'needle' })).toEqual([
      'ab/x.txt',
      'b/x.txt',
      'diary.txt',
      'keys.txt',
    ]);
    expect(await listNames('files.list', { path: toWorkspacePath('a') })).toEqual([]);
    for (const tool of ['files.copy', 'files.move'])
      expect(await agent.call(tool, { path: toWorkspacePath('a'), to: toWorkspacePath('c') })).toEqual(
        matchFailure('denied'),
      );
    expect(await agent.call('files.trash', { path: toWorkspacePath('a') })).toEqual(matchFailure('denied'));
    unwrap(await agent.call('files.copy', { path: toWorkspacePath('b'), to: toWorkspacePath('c') }));
  });

  test('a denied data class, and every higher one, is also filtered from listings', async () => {
    const { agent, listNames, read } = await bootWithFiles({ decision: 'deny', dataClass: 'private' });
    expect(await listNames('files.list')).toEqual(['a', 'ab', 'b']);
    for (const name of ['diary.txt', 'keys.txt']) expect(await read(name)).toEqual(matchFailure('denied'));
    expect(agent.dataClass).toBe('operator');
  });
});

describe('an invalid policy is rejected', () => {
  test.each([
    [{ tool: 'live.comit' }, /rules\[0\].*"live.comit"/],
    [{ tools: 'live.commit' }, /rules\[0\].*tools/],
    [{ faculty: 'root' }, /Faculty "root"/],
    [{ domain: 'web' }, /rules\[0\].domain/],
    [{ dataClass: 'secret' }, /rules\[0\].dataClass/],
    [{ agent: 'AI Echo' }, /rules\[0\].agent/],
    [{ target: 'apps:test' }, /targets that start with "apps:"/],
    [{ target: '/user/*' }, /rules\[0\].target: expected/],
    [{ target: 'user/workspace' }, /rules\[0\].target: expected/],
    [{ tool: 'live.commit', domain: 'network' }, /could never match/],
  ])('at boot, and when it is stored, for %j', async (fields, message) => {
    const rules = [{ decision: 'deny', ...fields }];
    await expect(bootWithRules(...rules)).rejects.toThrow(message);
    const { operator, disk } = await bootBrowserOs();
    expect(await operator.call('firewall.set-permissions', { rules })).toEqual(
      matchFailure('invalid-input', message),
    );
    expect(await disk.paths('/user')).toEqual([]);
  });

  test.each([
    ['{"rules": [{"decision": "deny",\n"decision": "allow"}]}', /"decision" twice, on line 2/],
    ['{"rules": [], "rul\\u0065s": []}', /twice/],
    ['{"rules": [],}', /not valid JSON/],
    ['{“rules”: []}', /curly quotes/],
    ['[]', /expected object/],
    ['{"rules": [], "limits": [{"calls": 0, "seconds": 1}]}', /limits\[0\].calls/],
    [' '.repeat(2 ** 23), /at most 4 MiB/],
  ])('as text, case %#', (text, message) => expect(() => parsePolicy(text)).toThrow(message));
});

test('a policy can be JSON text with a BOM and CRLF line endings', async () => {
  const policy =
    '\uFEFF{\r\n"rules": [{"decision": "deny", "target": "/user/{\\"a\\":"}, {"decision": "deny"}]}\r\n';
  expect(await inspectSurface((await bootWithSurface(PAGE, { policy, look: false })).agent)).toEqual(
    matchFailure('denied'),
  );
});

describe('the operator’s rules', () => {
  const storeRules = async ({ operator }, ...rules) =>
    unwrap(await operator.call('firewall.set-permissions', { rules }));

  test('cannot override the integrator’s deny rule, which explain reports', async () => {
    const system = await bootWithRules(
      { decision: 'ask' },
      { decision: 'deny', tool: 'live.inspect', target: 'app:test' },
    );
    await storeRules(system, { decision: 'allow' });
    const basis = 'The integrator’s rule 2: deny live.inspect on app:test';
    let callSummary;
    expect(await inspectSurface(system.agent, { onEnd: (summary) => (callSummary = summary) })).toEqual(
      matchFailure('denied'),
    );
    expect(callSummary).toEqual({ decision: 'denied', basis });
    expect(await system.os.service(Journal).recent(1)).toMatchObject([{ basis }]);
    expect(
      unwrap(
        await system.operator.call('firewall.explain', {
          agent: 'agent',
          tool: 'live_inspect',
          targets: ['app:test'],
        }),
      ),
    ).toEqual({
      decision: 'deny',
      basis,
      connected: true,
      author: 'integrator',
      number: 2,
      rule: { decision: 'deny', tool: 'live.inspect', target: 'app:test' },
    });
  });

  test('explain also covers decisions that no rule made', async () => {
    const system = await bootWithRules();
    await storeRules(system, { decision: 'allow', faculty: 'live-patch', agent: 'agent' });
    const explainCall = async (tool, extraInput?) => {
      const { decision, basis } = unwrap(
        await system.operator.call('firewall.explain', { agent: 'agent', tool, ...extraInput }),
      );
      return `${decision}: ${basis}`;
    };
    expect(await explainCall('live.preview')).toBe(
      'allow: Your rule 1: allow any tool of the live-patch Faculty for agent',
    );
    expect(await explainCall('live.commit')).toBe('ask: This tool always asks.');
    expect(await explainCall('live.preview', { agent: 'later' })).toMatch(/^ask: Its Faculty/);
    expect(await explainCall('live.stage', { dataClass: 'private' })).toMatch(/^deny: .*remote agent/);
    expect(await explainCall('files.read')).toBe('deny: No Faculty covers it.');
    expect(await system.agent.call('firewall.explain', { agent: 'agent', tool: 'live.stage' })).toEqual(
      matchFailure('no-capability'),
    );
  });

  test('propagate to other tabs, and a stale expectedHash causes a conflict', async () => {
    const first = await bootWithRules();
    const second = await bootBrowserOs({ name: first.name });
    const { storedHash: expectedHash } = first.os.service(Oversight).policies();
    await storeRules(second, { decision: 'deny' });
    await expect.poll(async () => (await inspectSurface(first.agent)).ok).toBe(false);
    expect(await first.operator.call('firewall.set-permissions', { rules: [], expectedHash })).toEqual(
      matchFailure('conflict'),
    );
  });

  test('deny every agent while they cannot be read, until they are stored again', async () => {
    const first = await bootWithRules();
    await first.disk.write(
      '/user/preferences/permissions.json',
      '{"rules": [{"decision": "allow", "tool": "gone"}]}',
    );
    const system = await first.restart();
    expect(await system.agent.call('live.surfaces')).toEqual(matchFailure('denied', /cannot be read/));
    expect(system.os.service(Oversight).policies()).toMatchObject({
      problem: expect.stringMatching(/"gone"/),
      storedText: expect.stringMatching(/gone/),
    });
    await storeRules(system);
    unwrap(await system.agent.call('live.surfaces'));
  });

  test('can be dry-run against the journal without side effects', async () => {
    const { operator, agent, inspect, keep } = await bootWithRules();
    await inspect();
    await inspect();
    await keep(setText('h1', 'New'));
    const result = await operator.call('firewall.try-policy', {
      rules: [
        { decision: 'allow', tool: 'live.inspect' },
        { decision: 'deny', agent: 'agnet' },
        { decision: 'deny', tool: 'live.commit', target: 'app:test' },
      ],
      limits: [{ calls: 3, seconds: 60 }],
    });
    const change = { principal: 'agent:agent', from: 'ask', targets: ['app:test'] };
    expect(unwrap(result)).toMatchObject({
      calls: 5,
      overLimit: 2,
      unmatchedRules: [2],
      changes: [
        { ...change, tool: 'live.inspect', to: 'allow', calls: 2 },
        {
          ...change,
          tool: 'live.commit',
          to: 'deny',
          calls: 1,
          basis: expect.stringMatching(/^Your rule 3/),
        },
      ],
    });
    expect(agent.tools()).toHaveLength(8);
    await keep(setText('h1', 'Newer'));
  });
});

test('a rate limit applies per agent over a sliding window, across connections', async () => {
  const { agent, connect, clock, world } = await bootWithSurface(PAGE, {
    look: false,
    policy: { rules: [], limits: [{ tool: 'live.inspect', calls: 2, seconds: 10 }] },
  });
  unwrap(await inspectSurface(agent));
  clock.advance(6000);
  unwrap(await inspectSurface(agent));
  expect(await inspectSurface(agent)).toEqual(matchFailure('limit', /2 such calls in 10 s.*Wait 4 s/));
  expect(world.approvalRequests).toHaveLength(2);
  unwrap(await agent.call('live.surfaces'));
  unwrap(await inspectSurface(await connect({ id: 'other' })));
  await agent.disconnect();
  const reconnected = await connect();
  clock.advance(4000);
  expect([(await inspectSurface(reconnected)).ok, (await inspectSurface(reconnected)).ok]).toEqual([
    true,
    false,
  ]);
});

import { describe, expect, test } from 'vitest';
import { OsError, unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure, bootWithSurface, setText } from '../../tests/support/browser-os.ts';
import { StandingAllowances } from '../approval/contract.ts';
import { Oversight } from './contract.ts';

const PAGE = '<h1>Before</h1>';
const inspectSurface = (agent) => agent.call('live.inspect', { surfaceId: 'app:test' });

/** Starts a call whose approval request is never answered. Resolves once the request is shown. */
function startPendingCall(world, call) {
  return new Promise((resolve) => {
    world.decide = (_, withdrawn) => (resolve({ result, withdrawn }), new Promise(() => {}));
    const result = call();
  });
}

const REVOCATION_CASES = [
  ['its Faculty is revoked', ({ agent }) => agent.revoke('live-patch'), 'no-capability'],
  [
    'a stored rule denies it',
    ({ operator }) =>
      operator.call('firewall.set-permissions', {
        rules: [{ decision: 'deny', agent: 'agent', faculty: 'live-patch' }],
      }),
    'denied',
  ],
  [
    'the operator stops that agent',
    ({ operator }) => operator.call('firewall.stop', { agent: 'agent' }),
    'cancelled',
  ],
  ['the operator stops all agents', ({ operator }) => operator.call('firewall.stop'), 'cancelled'],
  [
    'another tab stops all agents',
    async ({ name }) => (await bootBrowserOs({ name })).operator.call('firewall.stop'),
    'cancelled',
  ],
];

describe.each(REVOCATION_CASES)('when %s', (_, revoke, code) => {
  test('a pending call fails, and its approval request is withdrawn', async () => {
    const system = await bootWithSurface(PAGE);
    const { result, withdrawn } = await startPendingCall(system.world, () => inspectSurface(system.agent));
    await revoke(system);
    expect([await result, withdrawn.aborted]).toEqual([matchFailure(code), true]);
  });

  test('an open preview is reverted', async () => {
    const system = await bootWithSurface(PAGE);
    unwrap(await system.preview(setText('h1', 'After')));
    expect(system.$('h1').innerText).toBe('After');
    await revoke(system);
    await expect.poll(() => system.$('h1').innerText).toBe('Before');
    expect(await system.agent.endRun()).toEqual([]);
  });
});

test('a pending call fails when its Faculty expires, and is unaffected by an unrelated rule', async () => {
  const { connect, clock, world, operator } = await bootWithSurface(PAGE);
  const expiringAgent = await connect({
    id: 'brief',
    faculties: [{ name: 'live-patch', expiresAt: clock.time + 10 }],
  });
  const { result, withdrawn } = await startPendingCall(world, () => inspectSurface(expiringAgent));
  unwrap(await operator.call('firewall.set-permissions', { rules: [{ decision: 'deny', agent: 'other' }] }));
  expect(withdrawn.aborted).toBe(false);
  clock.advance(10);
  expect(await result).toEqual(matchFailure('no-capability'));
});

test('allowances are listed until they expire, are revoked or their agent is stopped', async () => {
  const { os, agent, world, clock, operator } = await bootWithSurface(PAGE, { look: false });
  const { list } = os.service(StandingAllowances);
  world.decide = async () => ({ allowForMs: 1000 });
  const terminators = [
    async () => clock.advance(1000),
    async () => list()[0].revoke(),
    () => operator.call('firewall.stop', { agent: 'agent' }),
  ];
  for (const [index, terminate] of terminators.entries()) {
    unwrap(await inspectSurface(agent));
    unwrap(await inspectSurface(agent));
    expect(world.approvalRequests).toHaveLength(index + 1);
    expect(list()).toMatchObject([
      { tool: 'live.inspect', targets: ['app:test'], expiresAt: clock.time + 1000 },
    ]);
    await terminate();
    expect(list()).toEqual([]);
  }
});

describe('stopping all agents', () => {
  test('denies existing and new agents, also after a restart, until the operator resumes them', async () => {
    const first = await bootWithSurface(PAGE, { look: false });
    const { signal } = first.agent;
    unwrap(await first.operator.call('firewall.stop'));
    expect([signal.aborted, await first.agent.call('live.surfaces')]).toEqual([
      true,
      matchFailure('denied', /stopped all agents/),
    ]);
    const { agent, operator, os } = await first.restart();
    expect([os.service(Oversight).stopped(), await inspectSurface(agent)]).toEqual([
      true,
      matchFailure('denied'),
    ]);
    for (const tool of ['firewall.resume', 'firewall.stop'])
      expect(await agent.call(tool)).toEqual(matchFailure('no-capability'));
    unwrap(await operator.call('live.inspect', { surfaceId: 'app:test' }));
    unwrap(await operator.call('firewall.resume'));
    unwrap(await inspectSurface(agent));
  });

  test('works when storage is full, and reports that only this tab is stopped', async () => {
    const { agent, operator, world } = await bootWithSurface(PAGE);
    const { commit } = world;
    world.commit = () => Promise.reject(new OsError('limit', 'full'));
    expect(await operator.call('firewall.stop')).toEqual(
      matchFailure('outcome-unknown', /stopped in this tab/),
    );
    expect(await inspectSurface(agent)).toEqual(matchFailure('denied'));
    unwrap(await operator.call('firewall.resume'));
    unwrap(await agent.call('live.surfaces'));
    world.commit = commit;
  });
});

test('endRun requests a commit of an open preview despite a rate limit, and reverts it if the commit fails', async () => {
  const { agent, preview, world, $ } = await bootWithSurface(PAGE, {
    policy: { rules: [], limits: [{ calls: 3, seconds: 600 }] },
  });
  unwrap(await preview(setText('h1', 'After')));
  const { commit } = world;
  world.commit = () => Promise.reject(new OsError('limit', 'full'));
  expect(await agent.endRun()).toEqual([matchFailure('limit', /full/)]);
  expect([world.approvalRequests.at(-1).tool, $('h1').innerText]).toEqual(['live.commit', 'Before']);
  world.commit = commit;
});

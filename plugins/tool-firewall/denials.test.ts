import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { matchFailure, mountHtml, bootWithSurface, setText } from '../../tests/support/browser-os.ts';
import { Surfaces } from '../live-patch/contract.ts';

const PAGE = '<h1 data-live-region="title">Title</h1>';
const inspectSurface = (agent, query) => agent.call('live.inspect', { surfaceId: 'app:test', ...query });

async function setUpDeniedInspection() {
  const system = await bootWithSurface(PAGE, { look: false });
  system.world.decide = async () => false;
  expect(await inspectSurface(system.agent)).toEqual(matchFailure('denied'));
  system.world.decide = async () => true;
  return system;
}

test('a denied read of a target is denied again with no card, whatever its query or connection', async () => {
  const { agent, connect, world } = await setUpDeniedInspection();
  for (const query of [{}, { find: 'Title' }, { region: 'title' }])
    expect(await inspectSurface(agent, query)).toEqual(matchFailure('denied', /just declined/));
  await agent.disconnect();
  expect([await inspectSurface(await connect()), world.approvalRequests.length]).toEqual([
    matchFailure('denied'),
    1,
  ]);
});

test('identical pending calls end with the first denial', async () => {
  const { agent, world } = await bootWithSurface(PAGE, { look: false });
  world.decide = () => new Promise((resolve) => setTimeout(resolve, 50, false));
  const results = await Promise.all(Array.from({ length: 12 }, () => inspectSurface(agent)));
  expect([results, world.approvalRequests.length]).toEqual([Array(12).fill(matchFailure('denied')), 1]);
});

test('other targets, other agents and metadata-only reads are unaffected', async () => {
  const { os, agent, connect } = await setUpDeniedInspection();
  await os.service(Surfaces).register('app:other', mountHtml(PAGE));
  unwrap(await inspectSurface(agent, { surfaceId: 'app:other' }));
  unwrap(await inspectSurface(await connect({ id: 'other' })));
  expect(unwrap(await agent.call('live.surfaces')).surfaces).toHaveLength(2);
});

test.each([
  ['five minutes pass', ({ clock }) => clock.advance(5 * 60_000)],
  ['its run ends', ({ agent }) => agent.endRun()],
  ['the host says that the operator addressed it', ({ agent }) => agent.clearDenials()],
  ['the operator lets it ask again', ({ operator }) => operator.call('firewall.resume', { agent: 'agent' })],
  [
    'the operator saves new rules',
    ({ operator }) => operator.call('firewall.set-permissions', { rules: [] }),
  ],
])('it can ask again once %s', async (_, clearDenial) => {
  const system = await setUpDeniedInspection();
  await clearDenial(system);
  expect([(await inspectSurface(system.agent)).ok, system.world.approvalRequests.length]).toEqual([true, 2]);
});

test.each(['live.preview', 'live.commit'])(
  'a patch that was denied at %s cannot be staged again for another card',
  async (deniedTool) => {
    const { agent, preview, world } = await bootWithSurface(PAGE);
    world.decide = async ({ tool }) => tool !== deniedTool;
    const previewResult = await preview(setText('h1', 'Unwanted'));
    if (previewResult.ok) await agent.call('live.commit', previewResult.value);
    world.approvalRequests.length = 0;
    world.decide = async () => true;
    expect([await preview(setText('h1', 'Unwanted')), world.approvalRequests]).toEqual([
      matchFailure('denied'),
      [],
    ]);
    expect((await preview(setText('h1', 'Corrected'))).ok).toBe(true);
  },
);

test('a denied change stays denied, and a different change requests approval', async () => {
  const { agent, file, world } = await bootWithArtifacts();
  const path = '/user/workspace/a.txt';
  const { hash: expectedHash } = await file('files.create', { path, content: 'One' });
  world.decide = async () => false;
  for (const content of ['Two', 'Two', 'Three', 'Two'])
    await agent.call('files.overwrite', { path, content, expectedHash });
  expect(world.approvalRequests.map(({ changes }) => changes[0].after)).toEqual(['Two', 'Three']);
});

test('a file whose read was denied cannot be searched or copied either', async () => {
  const path = '/user/workspace/pay/salaries.txt';
  const { agent, file, world } = await bootWithArtifacts({
    policy: { rules: [{ decision: 'ask', tool: 'files.read', target: path }] },
  });
  await file('files.create', { path, content: 'Ann earns 90' });
  world.decide = async () => false;
  await agent.call('files.read', { path });
  expect(
    unwrap(await agent.call('files.search', { path: '/user/workspace', query: 'earns' })).entries,
  ).toEqual([]);
  expect(await agent.call('files.copy', { path: '/user/workspace/pay', to: '/user/workspace/copy' })).toEqual(
    matchFailure('denied'),
  );
});

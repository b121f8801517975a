import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { bootBrowserOs, matchFailure, bootWithSurface } from '../../tests/support/browser-os.ts';

const bootWithQuota = (quota, options) =>
  bootWithArtifacts({ policy: { rules: [], quotas: [{ agent: 'agent', ...quota }] }, ...options });
const CODE_ARTIFACT = { kind: 'code', title: 'T', content: '' };

test(
  'the default quota is 200 artifacts per agent, and capacity is reserved for the operator',
  { timeout: 180_000 },
  async () => {
    const { call, connect, operator } = await bootWithArtifacts();
    const exhaustQuota = async (id) => {
      const agent = await connect({ id, faculties: ['artifacts'] });
      const results = await Promise.all(
        Array.from({ length: 201 }, () => call('create', CODE_ARTIFACT, agent)),
      );
      return [results.filter(({ ok }) => ok).length, results.find(({ ok }) => !ok).error.message];
    };
    expect([await exhaustQuota('first'), await exhaustQuota('second'), await exhaustQuota('third')]).toEqual([
      [200, expect.stringMatching(/Your quota is 200 artifacts/)],
      [200, expect.stringMatching(/Your quota/)],
      [80, expect.stringMatching(/the last 32 are the operator’s/)],
    ]);
    expect((await call('create', CODE_ARTIFACT, operator)).ok).toBe(true);
  },
);

test.each([
  ['bytes', { bytes: 10_000 }, 3],
  ['files', { files: 40 }, 4],
])(
  'doubling a directory stops at the quota of %s, and others can still write',
  async (field, quota, doublingCount) => {
    const { agent, connect, file } = await bootWithQuota(quota);
    unwrap(await agent.call('files.create', { path: '/user/workspace/0/a', content: 'x'.repeat(600) }));
    const doubleDirectory = (index) => {
      const [path, to] = [index, index + 1].map((number) => `/user/workspace/${number}`);
      return agent.call('files.copy', { path, to: `${to}/a`, also: [{ path, to: `${to}/b` }] });
    };
    let [index, result] = [0, await doubleDirectory(0)];
    while (result.ok && index < 10) result = await doubleDirectory(++index);
    expect(result).toEqual(matchFailure('limit', new RegExp(`Your quota is [\\d,]+ ${field}`)));
    expect(index).toBeLessThanOrEqual(doublingCount);
    expect((await file('files.list', { path: `/user/workspace/${index + 1}` })).entries).toEqual([]);
    const other = await connect({ id: 'other', faculties: ['files'] });
    expect(
      (await other.call('files.copy', { path: `/user/workspace/${index}`, to: '/user/workspace/other' })).ok,
    ).toBe(true);
  },
);

test('empty directories and revisions count toward the quota', async () => {
  const { agent, create, update } = await bootWithQuota({ files: 16, bytes: 20_000 });
  expect(await update(await create(), { content: 'x'.repeat(10_000) })).toEqual(
    matchFailure('limit', /bytes/),
  );
  expect(await agent.call('files.mkdir', { path: `/user/workspace${'/d'.repeat(16)}` })).toEqual(
    matchFailure('limit', /files/),
  );
});

test('usage persists across a restart, a move and the Recycle Bin, and is released by a purge', async () => {
  const first = await bootWithQuota({ bytes: 100 });
  const writeFile = ({ agent }, name) =>
    agent.call('files.create', { path: `/user/workspace/${name}`, content: 'x'.repeat(60) });
  unwrap(await writeFile(first, 'a'));
  await first.os.stop();
  const second = await bootWithQuota({ bytes: 100 }, { name: first.name });
  await second.file('files.move', { path: '/user/workspace/a', to: '/user/workspace/moved' });
  const { itemId } = await second.file('files.trash', { path: '/user/workspace/moved' });
  expect(await writeFile(second, 'b')).toEqual(matchFailure('limit'));
  await second.file('bin.purge', { itemIds: [itemId] });
  expect((await writeFile(second, 'b')).ok).toBe(true);
});

test('concurrent writes cannot jointly exceed a quota', async () => {
  const { agent } = await bootWithQuota({ bytes: 100 });
  const writes = Array.from({ length: 10 }, (_, index) =>
    agent.call('files.create', { path: `/user/workspace/${index}`, content: 'x'.repeat(30) }),
  );
  expect((await Promise.all(writes)).filter(({ ok }) => ok)).toHaveLength(3);
});

test('the operator can set a quota, but not above the integrator’s', async () => {
  const { operator, connect } = await bootBrowserOs({ policy: { rules: [], quotas: [{ artifacts: 2 }] } });
  const agent = await connect({ faculties: ['artifacts', 'files'] });
  unwrap(
    await operator.call('firewall.set-permissions', {
      rules: [],
      quotas: [{ agent: 'agent', artifacts: 5, bytes: 9000 }],
    }),
  );
  const results = [];
  for (let count = 0; count < 3; count++)
    results.push((await agent.call('artifacts_create', CODE_ARTIFACT)).ok);
  expect(results).toEqual([true, true, false]);
  expect(await agent.call('files.create', { path: '/user/workspace/a', content: 'x'.repeat(9000) })).toEqual(
    matchFailure('limit'),
  );
});

test('an agent can use at most half of a surface’s draft limit', async () => {
  const { agent, connect } = await bootWithSurface('<h1 data-live-region="title">Title</h1>');
  const stagePatch = (author) =>
    author.call('live.stage', {
      title: 'T',
      surfaceId: 'app:test',
      operations: [{ op: 'set-text', region: 'title', text: 'New' }],
    });
  for (let count = 0; count < 4; count++) unwrap(await stagePatch(agent));
  expect(await stagePatch(agent)).toEqual(
    matchFailure('limit', /Your quota of a surface holds at most 4 drafts/),
  );
  expect((await stagePatch(await connect({ id: 'other' }))).ok).toBe(true);
});

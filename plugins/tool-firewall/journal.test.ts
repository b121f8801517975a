import { expect, test } from 'vitest';
import { boot, DATA_CLASSES, OsError, unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure, bootWithSurface, setText } from '../../tests/support/browser-os.ts';
import { createStubPlugin } from '../../tests/support/stub-kernel.ts';
import { createFile, Files, overwriteFile } from '../storage/contract.ts';
import { storage } from '../storage/index.ts';
import { registerCleanup } from '../../tests/support/cleanup.ts';
import { Journal } from './contract.ts';
import { AuditJournal } from './journal.ts';
import { verifyJournal } from './records.ts';

const PAGE = '<h1 data-live-region="title">Quarterly figures</h1>';
const inspectSurface = (agent) => agent.call('live.inspect', { surfaceId: 'app:test' });

const DAY_MS = 24 * 60 * 60_000;
const readEntries = async (journal, start = 'oldest') => (await Array.fromAsync(journal.pages(start))).flat();

const readJournalFiles = async (disk) =>
  new Map(
    await Promise.all(
      (await disk.paths('/system/journal')).map(async (path) => [path, await disk.read(path)]),
    ),
  );

const findFirstError = async (files) =>
  (await verifyJournal([...files].map(([path, content]) => ({ path, content })))).errors[0];

test('records a decision for every call, and no content', async () => {
  const { os, agent, keep, world, disk } = await bootWithSurface(PAGE);
  await keep(setText('h1', 'Rewritten heading'));
  world.decide = async () => false;
  await inspectSurface(agent);
  await agent.call('Rewritten tool');
  const journal = os.service(Journal);
  expect(
    (await journal.recent(9))
      .map(({ tool, decision, outcome }) => `${tool} ${decision} ${outcome}`)
      .toReversed(),
  ).toEqual([
    'live.inspect approved ok',
    'live.stage allowed ok',
    'live.preview approved ok',
    'live.commit approved ok',
    'live.inspect denied denied',
    '(unknown) refused not-found',
  ]);
  expect(await journal.totals()).toEqual({ calls: 6, denials: 1, approvals: 3 });
  await os.stop();
  expect(await disk.dump('/system/journal')).toContain('(unknown)');
  expect(await disk.dump('/system/journal')).not.toMatch(/Rewritten|Quarterly/);
});

test('blocks a change whose intent entry cannot be stored', async () => {
  const { preview, world, $ } = await bootWithSurface(PAGE);
  const { commit } = world;
  world.commit = () => Promise.reject(new OsError('limit', 'full'));
  expect(await preview(setText('h1', 'New'))).toEqual(matchFailure('limit'));
  expect($('h1').innerText).toBe('Quarterly figures');
  world.commit = commit;
});

test('forms one hash chain across tabs, and detects tampering with any batch', async () => {
  const first = await bootBrowserOs();
  const tabs = [first, await bootBrowserOs({ name: first.name })];
  await Promise.all(
    tabs.flatMap(({ operator }, tab) =>
      [1, 2, 3, 4].map((file) =>
        operator.call('files.create', { path: `/user/${tab}-${file}`, content: '' }),
      ),
    ),
  );
  await Promise.all(tabs.map(({ os }) => os.stop()));
  const files = await readJournalFiles(first.disk);
  expect(await findFirstError(files)).toBeUndefined();
  expect(JSON.parse(files.get('/system/journal/head.json')).totals.calls).toBe(8);
  for (const [path, text] of [...files].filter(([name]) => name.includes('batches'))) {
    expect(await findFirstError(new Map(files).set(path, text.replace('operator', 'Operator')))).toContain(
      path,
    );
  }
});

test('continues after its head is corrupted, and reports the chain break', async () => {
  const { os, name, operator, disk } = await bootBrowserOs();
  unwrap(await operator.call('files.create', { path: '/user/a', content: '' }));
  await os.stop();
  await disk.corruptBody('/system/journal/head.json', '{');
  unwrap(
    await (await bootBrowserOs({ name })).operator.call('files.create', { path: '/user/b', content: '' }),
  );
  expect(await findFirstError(await readJournalFiles(disk))).toMatch(/starts the chain again/);
});

/**
 * Opens a journal on the host's storage that retains at least five batches and reads the time from `clock`.
 */
async function openJournal(name, clock) {
  let tab;
  const owner = createStubPlugin(
    'owner',
    { uses: { services: [Files] }, trees: ['/system/journal'] },
    ({ resolve, environment }) => {
      tab = { files: resolve(Files), journal: new AuditJournal(resolve(Files), environment, 5) };
    },
  );
  const os = await boot({ name, plugins: [storage(), owner], environment: { now: () => clock.time } });
  registerCleanup(() => os.stop());
  return tab;
}

let lastCallId = 0;
async function recordChanges(journal, count) {
  for (let index = 0; index < count; index++) {
    const record = {
      callId: ++lastCallId,
      principal: { kind: 'agent', id: 'a' },
      tool: 't',
      effect: 'durable',
      targets: [],
      decision: 'allowed',
    };
    await journal.recordIntent(record, { dataClass: 'public' });
    await journal.recordOutcome(record, 'ok', { dataClass: 'public' });
  }
}

test('stays one chain under four concurrent tabs, deletes only batches older than 90 days, and reports the rotation', async () => {
  const [name, clock] = [crypto.randomUUID(), { time: Date.UTC(2030, 0) }];
  const tabs = await Promise.all([1, 2, 3, 4].map(() => openJournal(name, clock)));
  const [{ journal, files: storedFiles }] = tabs;
  const countCalls = async () =>
    (await readEntries(journal)).filter(({ outcome }) => outcome === 'ok').length;
  await Promise.all(tabs.map((tab) => recordChanges(tab.journal, 64)));
  clock.time += 89 * DAY_MS;
  await recordChanges(journal, 40);
  expect([await countCalls(), await journal.check()]).toEqual([296, { errors: [], rotation: undefined }]);

  clock.time += 2 * DAY_MS;
  await recordChanges(journal, 40);
  expect(await journal.check()).toEqual({
    errors: [],
    rotation: expect.stringMatching(
      /^The oldest \d+ batches, with the calls up to 2030-01-01T.* were rotated out$/,
    ),
  });
  expect(await countCalls()).toBeLessThan(336);
  expect(
    (await readEntries(journal)).filter(({ at, outcome }) => outcome === 'ok' && at > Date.UTC(2030, 0)),
  ).toHaveLength(80);
  expect((await tabs[1].journal.totals()).calls).toBe(336);
  const files = new Map(
    (await storedFiles.readTrees(['/system/journal'])).map(({ path, content }) => [path, content]),
  );
  const [oldest] = files.keys();
  files.delete(oldest);
  expect([files.size, await findFirstError(files)]).toEqual([5, expect.stringContaining(oldest)]);
});

test('reports every corrupt batch, and appends after a corrupt open batch', async () => {
  const { os, operator, disk, name } = await bootBrowserOs();
  for (let index = 0; index < 100; index++)
    unwrap(await operator.call('files.mkdir', { path: `/user/workspace/${index}` }));
  await os.stop();
  const paths = await disk.paths('/system/journal/batches');
  const corruptPaths = [paths.at(-1), paths[1]];
  for (const path of corruptPaths) await disk.corruptBody(path, 'rot');
  const restarted = await bootBrowserOs({ name });
  unwrap(await restarted.operator.call('files.mkdir', { path: '/user/workspace/later' }));
  const journal = restarted.os.service(Journal);
  expect((await journal.check()).errors).toEqual(
    corruptPaths.map((path) => `${path} is missing or unreadable`),
  );
  expect(await journal.recent(1)).toMatchObject([{ tool: 'files.mkdir', outcome: 'ok' }]);
});

test.each([
  [
    'an approved inspection',
    ({ agent }) => inspectSurface(agent),
    { tool: 'live.inspect', decision: 'approved', outcome: 'ok' },
  ],
  [
    'a denied inspection',
    ({ agent, world }) => ((world.decide = async () => false), inspectSurface(agent)),
    { tool: 'live.inspect', decision: 'denied' },
  ],
  [
    'a call outside its Faculties',
    ({ agent }) => agent.call('files.list', { path: '/user' }),
    { tool: 'files.list', outcome: 'no-capability' },
  ],
  [
    'an undo',
    async ({ operator, keep }) =>
      operator.call('live.rollback', {
        patchId: await keep({ op: 'set-text', region: 'title', text: 'New' }),
      }),
    { tool: 'live.rollback', principal: 'operator:operator', outcome: 'ok' },
  ],
])('%s is durable before its result is returned', async (_, performCall, expected) => {
  const system = await bootWithSurface(PAGE, { look: false });
  await performCall(system);
  // Simulates a crash: the first tab is never stopped and its timers never run.
  expect(await (await bootBrowserOs({ name: system.name })).os.service(Journal).recent(1)).toMatchObject([
    expected,
  ]);
});

test(
  '10,050 failing calls evict no earlier entry and coalesce into few rows',
  { timeout: 180_000 },
  async () => {
    const { os, connect, keep, disk, operator } = await bootWithSurface(PAGE);
    await keep(setText('h1', 'Approved'));
    unwrap(await operator.call('files.create', { path: '/user/workspace/file', content: '' }));
    const journal = os.service(Journal);
    const previousEntries = await readEntries(journal);
    const floodingAgent = await connect({ id: 'flooder', faculties: ['files'] });
    for (let start = 0; start < 10_050; start += 50)
      await Promise.all(
        Array.from({ length: 50 }, (_, index) =>
          floodingAgent.call('files.mkdir', { path: `/user/workspace/file/${start + index}` }),
        ),
      );

    const entries = await readEntries(journal);
    const floodEntries = entries.filter(({ principal }) => principal === 'agent:flooder');
    expect(entries.slice(0, previousEntries.length)).toEqual(previousEntries);
    expect([floodEntries.length, floodEntries.reduce((sum, { count = 1 }) => sum + count, 0)]).toEqual([
      201, 10_050,
    ]);
    expect(floodEntries.at(-1)).toMatchObject({
      sampled: true,
      outcome: 'conflict',
      targets: { length: 16 },
    });
    expect((await disk.paths('/system/journal/batches')).length).toBeLessThan(6);
    expect(await journal.check()).toEqual({ errors: [], rotation: undefined });
  },
);

test('coalesces an app’s autosaves of one file into one row, and gives each agent write its own row', async () => {
  let app;
  const uses = {
    syscalls: [createFile, overwriteFile].map((syscall) => ({ syscall, targets: ['/user/workspace'] })),
  };
  const plugins = [
    createStubPlugin(
      'editor',
      { kind: 'app', dataClasses: DATA_CLASSES, uses },
      ({ client }) => void (app = client),
    ),
  ];
  const { os, connect, disk } = await bootBrowserOs({
    plugins,
    policy: { rules: [{ decision: 'allow', tool: 'files.overwrite' }] },
  });
  const path = '/user/workspace/draft.txt';
  let { hash } = unwrap(await app.call('files.create', { path, content: '' }));
  const overwriteContent = async (client, content) =>
    ({ hash } = unwrap(await client.call('files.overwrite', { path, content, expectedHash: hash })));
  for (let index = 0; index < 200; index++) await overwriteContent(app, `${index}`);
  const agent = await connect({ faculties: ['files'] });
  for (const content of ['a', 'b']) await overwriteContent(agent, content);
  const entries = await os.service(Journal).recent(10, ({ tool }) => tool === 'files.overwrite');
  expect(entries.map(({ principal, count }) => [principal, count])).toEqual([
    ['agent:agent', undefined],
    ['agent:agent', undefined],
    ['app:editor', 200],
  ]);
  expect(await disk.paths('/system/journal/batches')).toHaveLength(1);
});

test('records an agent’s non-private targets in plaintext and private ones as hashes', async () => {
  const { os, operator, connect, disk } = await bootBrowserOs({
    policy: { rules: [{ decision: 'deny', tool: 'files.trash', target: '/user/workspace/Divorce' }] },
  });
  const path = '/user/workspace/Divorce/notes.txt';
  unwrap(await operator.call('files.create', { path, content: 'x', dataClass: 'private' }));
  const agent = await connect({ faculties: ['files'], locality: 'local' });
  await agent.call('files.read', { path: `/user/workspace/ghp_${'Zq8Lm3Xv7Rt1'.repeat(3)}` });
  unwrap(await agent.call('files.create', { path: '/user/workspace/task-list.txt', content: 'x' }));
  unwrap(await agent.call('files.read', { path }));
  await agent.call('files.trash', { path });
  await agent.call('files.read', { path: '/elsewhere/Divorce' });
  const [outside, trash, read, create] = await os.service(Journal).recent(4);
  expect(create.targets).toEqual(['/user/workspace/task-list.txt']);
  expect(read.targets).toEqual([expect.stringMatching(/^\/user\/workspace\/#[\da-f]{16}$/)]);
  expect(trash).toMatchObject({
    targets: read.targets,
    basis: 'The integrator’s rule 1',
    dataClass: 'private',
  });
  expect(outside.outcome).toBe('no-capability');
  await os.stop();
  expect(await disk.dump('/system/journal')).toContain('task-list.txt');
  expect(await disk.dump('/system/journal')).not.toMatch(/Divorce|notes|ghp_/);
});

test('coalesces reads beyond an agent’s hourly budget into one row, and pages identically in both directions', async () => {
  const { os, connect, clock } = await bootBrowserOs();
  const agent = await connect();
  const readEvents = (index) => agent.call('live.events', { surfaceId: `app:s${index}` });
  for (let index = 0; index < 5000; index++) await readEvents(index);
  const journal = os.service(Journal);
  expect((await readEntries(journal)).map(({ count }) => count)).toEqual([...Array(2000), 3000]);
  clock.advance(61 * 60_000);
  await readEvents(0);
  const oldestFirst = await readEntries(journal);
  expect(oldestFirst.slice(-2)).toMatchObject([{ sampled: true }, { targets: ['app:s0'] }]);
  expect(await readEntries(journal, 'newest')).toEqual(oldestFirst.toReversed());
  expect([(await journal.totals()).calls, await journal.verify()]).toEqual([5001, undefined]);
});

import { describe, expect, test, vi } from 'vitest';
import { hashJson, sha256, unwrap } from '../../../microkernel/index.ts';
import {
  addClass,
  addCss,
  appendMarkup,
  matchFailure,
  mountHtml,
  bootWithSurface,
  setStyle,
  setText,
} from '../../../tests/support/browser-os.ts';
import { Surfaces } from '../contract.ts';

const PAGE = '<h1 data-live-region="title">Old</h1><p id="note">Note</p>';
const RETITLE = setText('h1', 'New');
const WRONG_HASH = '0'.repeat(64);
const createDocument = (overrides) => ({
  title: 'T',
  surfaceId: 'app:test',
  operations: [RETITLE],
  ...overrides,
});

describe('bad input gets a coded error that names the cause, and changes nothing', () => {
  const withOperations = (...list) => ({ operations: list });
  test.each([
    ['an unknown field', { script: 'alert(1)' }, 'invalid-input', /"script"/],
    [
      'an unknown field of an operation',
      withOperations({ ...RETITLE, html: 'x' }),
      'invalid-input',
      /operations\[0\].*"html"/,
    ],
    [
      'an executable operation',
      withOperations({ op: 'run-script', code: '1' }),
      'invalid-input',
      /operations\[0\].op.*set-text/,
    ],
    ['a ref that is not a number', withOperations({ op: 'remove-node', ref: true }), 'invalid-input', /ref/],
    ['no operations', withOperations(), 'invalid-input', /operations/],
    ['41 operations', withOperations(...Array(41).fill(RETITLE)), 'invalid-input', /<=40/],
    ['no target', withOperations({ op: 'remove-node' }), 'invalid-input', /name its target/],
    [
      'a selector that escapes',
      withOperations(RETITLE, setText('body', 'x')),
      'invalid-input',
      /^Operation 2 .*outside the surface/,
    ],
    [
      'a handler attribute',
      withOperations({ op: 'set-attribute', selector: 'h1', name: 'onclick', value: 'a()' }),
      'invalid-input',
      /"onclick" is not allowed/,
    ],
    [
      'removing a lock',
      withOperations({ op: 'remove-attribute', selector: 'h1', name: 'data-live-patch-lock' }),
      'invalid-input',
      /not allowed/,
    ],
    [
      'a tab index out of range',
      withOperations({ op: 'set-attribute', selector: 'h1', name: 'tabindex', value: '5' }),
      'invalid-input',
      /must match/,
    ],
    ['two classes', withOperations(addClass('h1', 'a b')), 'invalid-input', /one plain class/],
    ['an unpaired surrogate', withOperations(setText('h1', '\ud83d')), 'invalid-input', /surrogate/],
    ['too much text', withOperations(setText('h1', 'x'.repeat(8001))), 'invalid-input', /<=8000/],
    [
      'an oversized patch',
      withOperations(...Array(40).fill(appendMarkup('h1', 'x'.repeat(8000)))),
      'limit',
      /256 KiB/,
    ],
    ['41 matches', withOperations(addClass('i', 'a')), 'limit', /more than 40 elements/],
    [
      '161 nodes',
      withOperations(...[1, 2, 3, 4, 5].map((offset) => addClass(`i:nth-of-type(5n+${offset})`, 'a'))),
      'limit',
      /at most 160/,
    ],
    [
      'too many generated elements',
      withOperations(appendMarkup('i:nth-of-type(5n)', '<b></b>'.repeat(100))),
      'limit',
      /at most 2000/,
    ],
    ['too much to undo', withOperations(setText('pre', 'x')), 'limit', /2 MiB/],
    [
      'a missing region',
      withOperations({ op: 'remove-node', region: 'titel' }),
      'not-found',
      /"titel".*regions are: title/,
    ],
    ['a surface that is not running', { surfaceId: 'app:absent' }, 'not-found', /app:absent is not running/],
    [
      'a malformed surface',
      { surfaceId: 'shell:everything' },
      'invalid-input',
      /surfaceId: expected a full surface id/,
    ],
    ['an id that is a path', { id: '../heads/x' }, 'invalid-input', /^id:/],
  ])('%s', async (_, overrides, code, message) => {
    const { agent, root, disk } = await bootWithSurface(
      `${PAGE}${'<i></i>'.repeat(165)}<pre hidden>${'x'.repeat(1_100_000)}</pre>`,
    );
    const before = root.outerHTML;
    expect(await agent.call('live.stage', createDocument(overrides))).toEqual(matchFailure(code, message));
    expect([
      root.outerHTML === before,
      await disk.paths('/user'),
      unwrap(await agent.call('live.history')),
    ]).toEqual([true, [], { patches: [] }]);
  });

  test('a wrong hash, a commit with no preview, and a reused approval', async () => {
    const { agent, stage, $, world, disk } = await bootWithSurface(PAGE);
    const { patchId, patchHash } = unwrap(await stage(RETITLE));
    expect(await agent.call('live.preview', { patchId, patchHash: WRONG_HASH })).toEqual(
      matchFailure('stale', /patchHash/),
    );
    expect(await agent.call('live.commit', { patchId, activationHash: patchHash })).toEqual(
      matchFailure('stale', /no verified preview/),
    );
    expect([$('h1').innerText, world.approvalRequests.length]).toEqual(['Old', 1]);

    const { activationHash } = unwrap(await agent.call('live.preview', { patchId, patchHash }));
    expect(await agent.call('live.preview', { patchId, patchHash })).toEqual(
      matchFailure('conflict', /already being previewed/),
    );
    expect(await agent.call('live.commit', { patchId, activationHash: WRONG_HASH })).toEqual(
      matchFailure('stale', /activationHash/),
    );
    const commitResults = await Promise.all(
      [1, 2].map(() => agent.call('live.commit', { patchId, activationHash })),
    );
    expect(commitResults.filter(({ ok }) => ok)).toHaveLength(1);
    expect(await agent.call('live.commit', { patchId, activationHash })).toEqual(
      matchFailure('conflict', /approval counts once/),
    );
    expect(await agent.call('live.preview', { patchId, patchHash })).toEqual(matchFailure('conflict'));
    expect(await disk.paths('/user/live-patches/receipts')).toHaveLength(1);
  });
});

test('a commit atomically writes a patch, a receipt and a head, bound by hashes to the approved request', async () => {
  const { agent, preview, world, disk } = await bootWithSurface(PAGE);
  const writes = [];
  world.commit = (changes, commit) => (writes.push(changes.map(({ path }) => path)), commit(changes));
  const previewResult = unwrap(await preview(RETITLE));
  const { receipt } = unwrap(await agent.call('live.commit', previewResult));
  const paths = [
    `patches/${previewResult.patchId}`,
    `receipts/${receipt.receiptId}`,
    'heads/6170703a74657374',
  ].map((name) => `/user/live-patches/${name}.json`);
  expect(writes.filter(([path]) => path.startsWith('/user'))).toEqual([paths]);

  const storedText = await disk.read(paths[0]);
  const { candidate, activation, patchHash } = JSON.parse(storedText);
  const approvalRequest = world.approvalRequests.at(-1);
  expect(JSON.parse(await disk.read(paths[1]))).toEqual(receipt);
  expect(receipt).toMatchObject({
    action: 'commit',
    patchHash,
    operationCount: 1,
    parentHead: null,
    headRevision: 1,
    recordSha256: await sha256(storedText),
    approvalDigest: approvalRequest.digest,
  });
  expect(candidate).toMatchObject({
    format: 'webgpu-os-live-patch-candidate-v1',
    surfaceGeneration: 1,
    headRevision: 1,
  });
  expect(activation).toMatchObject({
    format: 'webgpu-os-live-patch-activation-v1',
    patchHash,
    candidateHash: await hashJson(candidate),
  });
  expect(approvalRequest.payload).toMatchObject({
    activation,
    candidate,
    activationHash: await hashJson(activation),
    operations: [RETITLE],
  });
});

test('a candidate that compiles nondeterministically is rejected', async () => {
  const { stage, $ } = await bootWithSurface(PAGE);
  let readCount = 0;
  vi.spyOn($('h1').firstChild, 'data', 'get').mockImplementation(() => `Read ${readCount++}`);
  expect(await stage(RETITLE)).toEqual(matchFailure('stale', /differently twice/));
});

describe('a preview is reverted', () => {
  const commitWithApprover = (approver) => async (system, previewResult) => {
    system.world.decide = (_, signal) => approver(system, signal);
    return system.agent.call('live.commit', previewResult);
  };
  const waitForever = () => new Promise(() => {});
  test.each([
    ['when its commit is denied', commitWithApprover(async () => false), matchFailure('denied')],
    [
      'when the approval times out after five minutes',
      commitWithApprover(({ clock }) => (clock.advance(300_000), waitForever())),
      matchFailure('stale', /5 minutes/),
    ],
    [
      'when its agent disconnects',
      commitWithApprover(({ agent }) => agent.disconnect().then(waitForever)),
      matchFailure('cancelled'),
    ],
    [
      'when its surface closes',
      commitWithApprover(async ({ unregister }) => (unregister(), true)),
      matchFailure('stale', /closed/),
    ],
    [
      'when the host changes its target before the commit',
      commitWithApprover(async ({ $ }) => (($('p').textContent = 'Newer'), true)),
      matchFailure('stale', /reverted. Operation 2/),
    ],
    [
      'when it is hidden at commit time',
      commitWithApprover(async ({ root }) => ((root.hidden = true), true)),
      matchFailure('failed', /not on screen/),
    ],
    [
      'when a stronger style arrives before the commit',
      commitWithApprover(async ({ $ }) => (($('h1').style.cssText = 'all: unset !important'), true)),
      matchFailure('failed', /^Operation 3/),
    ],
    [
      'when its agent discards it, without an approval request',
      ({ agent, world }, { patchId }) => (
        (world.decide = waitForever),
        agent.call('live.rollback', { patchId })
      ),
      { ok: true, value: {} },
    ],
    [
      'when its run ends and the operator says Undo',
      ({ agent, world }) => ((world.decide = async () => false), agent.endRun()),
      [matchFailure('denied')],
    ],
  ])('%s', async (_, endPreview, expected) => {
    const system = await bootWithSurface(PAGE);
    const previewResult = unwrap(
      await system.preview(RETITLE, setText('p', 'Changed'), addCss('h1 { color: red }')),
    );
    expect(await endPreview(system, previewResult)).toEqual(expected);
    expect([system.$('h1').textContent, await system.disk.paths('/user')]).toEqual(['Old', []]);
    expect((await system.agent.call('live.commit', previewResult)).ok).toBe(false);
  });

  test('unless its run ends and the operator says Keep', async () => {
    const { preview, agent, health, clock, $ } = await bootWithSurface(PAGE);
    const { patchId } = unwrap(await preview(RETITLE));
    expect(await agent.endRun()).toMatchObject([{ ok: true }]);
    clock.advance(600_000);
    expect([await health(patchId), $('h1').innerText, await agent.endRun()]).toEqual(['active', 'New', []]);
  });

  test('and a restart never makes it durable', async () => {
    const first = await bootWithSurface(PAGE);
    const previewResult = unwrap(await first.preview(RETITLE));
    const { agent, $ } = await first.restart();
    expect([$('h1').innerText, await agent.call('live.commit', previewResult)]).toEqual([
      'Old',
      matchFailure('not-found'),
    ]);
  });
});

test('drafts and previews belong to the agent that made them', async () => {
  const { preview, stage, connect, $ } = await bootWithSurface(PAGE);
  const staged = unwrap(await stage(setText('p', 'x')));
  const previewResult = unwrap(await preview(RETITLE));
  const otherAgent = await connect({ id: 'other' });
  for (const [tool, input] of [
    ['live.preview', staged],
    ['live.commit', previewResult],
    ['live.rollback', { patchId: previewResult.patchId }],
  ]) {
    expect(await otherAgent.call(tool, input)).toEqual(matchFailure('not-found'));
  }
  expect([unwrap(await otherAgent.call('live.history')), $('h1').innerText]).toEqual([
    { patches: [] },
    'New',
  ]);
});

test('no lock is held while the operator decides, and the first commit from a head makes other drafts conflict', async () => {
  const { keep, stage, agent, operator, world, $ } = await bootWithSurface(PAGE);
  const previousPatchId = await keep(setText('p', 'Patched'));
  const staged = unwrap(await stage(RETITLE));
  world.decide = async () => (await operator.call('live.rollback', { patchId: previousPatchId })).ok;
  expect(await agent.call('live.preview', staged)).toEqual(
    matchFailure('conflict', /another change reached/),
  );
  expect([$('h1').innerText, $('p').innerText]).toEqual(['Old', 'Note']);
});

describe('draft quotas', () => {
  test('eight per surface, freed by discarding or by expiry', async () => {
    const { operator, clock } = await bootWithSurface(PAGE);
    const stageDraft = () => operator.call('live.stage', createDocument());
    const drafts = [];
    for (let count = 0; count < 8; count++) drafts.push(unwrap(await stageDraft()));
    expect(await stageDraft()).toEqual(matchFailure('limit', /A surface holds at most 8 drafts/));
    unwrap(await operator.call('live.rollback', { patchId: drafts[0].patchId }));
    expect([(await stageDraft()).ok, (await stageDraft()).ok]).toEqual([true, false]);
    clock.advance(31 * 60_000);
    expect((await stageDraft()).ok).toBe(true);
  });

  test.each([
    ['64 in all', [RETITLE], 64, /system holds at most 64/],
    [
      '2 MiB on a surface and 8 MiB in all',
      Array(7).fill(appendMarkup('h1', 'x'.repeat(30_000))),
      19,
      /8 MiB/,
    ],
  ])('%s', async (_, operations, expectedCount, message) => {
    const { os, operator } = await bootWithSurface(PAGE);
    const results = [];
    for (let surfaceIndex = 0; surfaceIndex < 9; surfaceIndex++) {
      const surfaceId = `app:s${surfaceIndex}`;
      await os.service(Surfaces).register(surfaceId, mountHtml(PAGE));
      for (let count = 0; count < 8; count++)
        results.push(await operator.call('live.stage', createDocument({ surfaceId, operations })));
    }
    expect(results.filter(({ ok }) => ok)).toHaveLength(expectedCount);
    expect(results.slice(0, 8).filter(({ ok }) => ok)).toHaveLength(expectedCount === 64 ? 8 : 4);
    expect(results.at(-1)).toEqual(matchFailure('limit', message));
  });
});

test('a document’s id is kept, cannot be committed twice, and can be applied again after an undo', async () => {
  const { agent, undo } = await bootWithSurface(PAGE);
  const staged = unwrap(await agent.call('live.stage', createDocument({ id: 'mine' })));
  await agent.call('live.preview', staged).then(() => agent.endRun());
  expect(staged.patchId).toBe('live_mine');
  expect(await agent.call('live.stage', createDocument({ id: 'live_mine' }))).toEqual(
    matchFailure('conflict', /already committed/),
  );
  await undo('live_mine');
  expect(unwrap(await agent.call('live.stage', createDocument({ id: 'mine' }))).patchId).toMatch(
    /^live_mine_/,
  );
});

describe('rolling back an earlier patch', () => {
  test('leaves later patches active, and keeps its own record and history', async () => {
    const first = await bootWithSurface(PAGE);
    const patchIds = [
      await first.keep(RETITLE, setText('p', 'First')),
      await first.keep(setText('h1', 'Newest')),
    ];
    const { receipt } = await first.undo(patchIds[0]);
    expect(receipt).toMatchObject({ action: 'rollback', patchId: patchIds[0], headRevision: 3 });
    expect(first.world.approvalRequests.at(-1).changes[0]).toMatchObject({ before: 'New', after: 'Old' });
    const { root, history, agent } = await first.restart();
    expect(root.innerHTML).toBe(PAGE.replace('Old', 'Newest'));
    expect((await history()).map(({ status, health }) => [status, health])).toEqual([
      ['rolled-back', null],
      ['committed', 'active'],
    ]);
    expect(await agent.call('live.rollback', { patchId: patchIds[0] })).toEqual(
      matchFailure('conflict', /already rolled back/),
    );
  });

  test.each([
    ['its markup', appendMarkup('p', '<b class="added">Added</b>'), setText('.added', 'Edited')],
    ['a rule for its markup', appendMarkup('p', '<b>Added</b>'), addCss('b { color: red }')],
    [
      'a rule for its attribute',
      { op: 'set-attribute', selector: 'p', name: 'data-state', value: 'hot' },
      addCss('[data-state="hot"] { color: red }'),
    ],
    ['a rule for its class', addClass('p', 'loud'), addCss('.loud { color: red }')],
  ])('names a patch that depends on %s, and cascade rolls back both', async (_, base, dependent) => {
    const { keep, agent, root } = await bootWithSurface(PAGE);
    const [patchId, dependentId] = [
      await keep(base),
      await keep(dependent),
      await keep(setStyle('h1', 'color', 'red')),
    ];
    const before = root.innerHTML;
    expect([await agent.call('live.rollback', { patchId }), root.innerHTML]).toEqual([
      matchFailure('conflict', new RegExp(`${dependentId} depends on ${patchId}`)),
      before,
    ]);
    expect(unwrap(await agent.call('live.rollback', { patchId, cascade: true }))).toMatchObject({
      receipt: { patchId },
      cascaded: [{ patchId: dependentId }],
    });
    expect([root.lastChild.outerHTML, root.firstChild.hasAttribute('data-live-patch-mark')]).toEqual([
      '<p id="note">Note</p>',
      true,
    ]);
  });

  test('works while its surface is closed', async () => {
    const { keep, undo, unregister, health, root } = await bootWithSurface(PAGE);
    const patchId = await keep(RETITLE);
    unregister();
    expect([root.outerHTML, await health(patchId)]).toEqual([`<div>${PAGE}</div>`, 'waiting']);
    expect((await undo(patchId)).receipt.action).toBe('rollback');
  });
});

test('discarding a preview needs no grant and no free storage, and losing the grant reverts one at the end of the run', async () => {
  const { connect, clock, world, $ } = await bootWithSurface(PAGE);
  for (const endPreview of [
    (agent, patchId) => agent.call('live.rollback', { patchId }),
    (agent) => agent.endRun(),
  ]) {
    const agent = await connect({
      id: 'brief',
      faculties: [{ name: 'live-patch', expiresAt: clock.time + 10 }],
    });
    const staged = unwrap(
      await agent.call(
        'live.stage',
        createDocument({ operations: [{ op: 'set-text', region: 'title', text: 'New' }] }),
      ),
    );
    unwrap(await agent.call('live.preview', staged));
    clock.advance(10);
    const { commit } = world;
    world.commit = () => Promise.reject(new Error('full'));
    await endPreview(agent, staged.patchId);
    world.commit = commit;
    expect($('h1').innerText).toBe('Old');
    await agent.disconnect();
  }
});

test('a discard that races its commit does not report success', async () => {
  const { preview, agent, operator, world } = await bootWithSurface(PAGE);
  const previewResult = unwrap(await preview(RETITLE));
  const discards = [];
  world.commit = (writes, commit) => {
    if (writes[0].path.startsWith('/user'))
      discards.push(operator.call('live.rollback', { patchId: previewResult.patchId }));
    return commit(writes);
  };
  expect([(await agent.call('live.commit', previewResult)).ok, ...(await Promise.all(discards))]).toEqual([
    true,
    matchFailure('conflict', /committed just now/),
  ]);
});

test('an agent’s idle drafts are evicted for the operator’s', async () => {
  const { agent, connect, operator } = await bootWithSurface(PAGE);
  const otherAgent = await connect({ id: 'other' });
  unwrap(await otherAgent.call('live.inspect', { surfaceId: 'app:test' }));
  for (const author of [agent, otherAgent])
    for (let count = 0; count < 4; count++) unwrap(await author.call('live.stage', createDocument()));
  expect((await operator.call('live.stage', createDocument())).ok).toBe(true);
});

test('a surface is revealed before the commit approval is requested', async () => {
  const { os, agent, world } = await bootWithSurface('<p>Another surface</p>');
  const [surfaceId, root] = ['app:covered', mountHtml(PAGE)];
  let isInView = false;
  await os.service(Surfaces).register(surfaceId, root, { reveal: () => void (isInView = true) });
  unwrap(await agent.call('live.inspect', { surfaceId }));
  const { patchId, patchHash } = unwrap(await agent.call('live.stage', createDocument({ surfaceId })));
  const { activationHash } = unwrap(await agent.call('live.preview', { patchId, patchHash }));
  isInView = false;
  world.decide = async () => isInView;
  expect((await agent.call('live.commit', { patchId, activationHash })).ok).toBe(true);
});

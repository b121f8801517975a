import { encode } from 'gpt-tokenizer/encoding/o200k_base';
import { describe, expect, test, vi } from 'vitest';
import { OsError, sha256, unwrap } from '../../microkernel/index.ts';
import { getArtifactDirectory, createFakeToken, bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { matchFailure, bootWithSurface, setText } from '../../tests/support/browser-os.ts';
import { ARTIFACT_KINDS } from './contract.ts';

const SITE_FILES = [
  { path: 'index.html', content: '<h1>Home</h1>' },
  { path: 'src/app.css', content: 'h1 { color: red }' },
  { path: 'assets/dot.png', content: 'AAEC/w==', encoding: 'base64' },
];
const pickArtifactId = ({ artifactId }) => ({ artifactId });

test('a project is stored as ordinary files, with a manifest, a projection and an immutable revision', async () => {
  const { create, disk, file, world, ok } = await bootWithArtifacts();
  const artifact = await create({ kind: 'web', files: SITE_FILES });
  expect(artifact).toEqual({
    artifactId: expect.stringMatching(/^artifact_[0-9a-f]{24}$/),
    revision: 1,
    contentHash: expect.stringMatching(/^[0-9a-f]{64}$/),
  });
  expect(
    (await disk.paths(getArtifactDirectory(artifact))).map((path) =>
      path.slice(getArtifactDirectory(artifact).length).replace(/[0-9a-f]{16,}/, '…'),
    ),
  ).toEqual([
    ...Array(3).fill('/.artifact/blobs/…'),
    '/.artifact/projection.json',
    '/artifact.json',
    '/assets/dot.png',
    '/index.html',
    '/revisions/000001-…/revision.json',
    '/src/app.css',
  ]);
  expect(
    (await file('files.load', { path: `${getArtifactDirectory(artifact)}/assets/dot.png` })).content,
  ).toEqual(new Uint8Array([0, 1, 2, 255]));
  expect(await ok('read', pickArtifactId(artifact))).toMatchObject({
    entrypoint: 'index.html',
    files: SITE_FILES.slice(0, 2),
    omitted: [{ path: 'assets/dot.png', size: 4 }],
  });
  expect((await ok('read', { ...pickArtifactId(artifact), path: 'assets/dot.png' })).files).toEqual([
    SITE_FILES[2],
  ]);
  expect(world.approvalRequests).toEqual([]);
});

test('ids and revision keys come from crypto.getRandomValues', async () => {
  const { create, disk } = await bootWithArtifacts();
  const randomSpy = vi.spyOn(crypto, 'getRandomValues').mockImplementation((bytes) => bytes.fill(0xab));
  await create().finally(() => randomSpy.mockRestore());
  expect(await disk.paths('/user/artifacts')).toContain(
    `/user/artifacts/artifact_${'ab'.repeat(12)}/revisions/000001-${'ab'.repeat(8)}/revision.json`,
  );
});

test('listing reads only each artifact’s manifest', async () => {
  const { create, ok, world } = await bootWithArtifacts();
  const artifact = await create({ kind: 'web', files: SITE_FILES });
  const readPaths = [];
  world.read = (paths, read) => (readPaths.push(...paths), read(paths));
  await ok('list', {});
  expect(readPaths.filter((path) => path.startsWith('/user'))).toEqual([
    `${getArtifactDirectory(artifact)}/artifact.json`,
  ]);
});

test('the tools are compact, and each kind’s guide has an example that can be saved', async () => {
  const { connect, ok, create } = await bootWithArtifacts();
  const tools = (await connect({ id: 'other', faculties: ['artifacts'] })).tools();
  expect(tools.map(({ wireName }) => wireName.replace('artifacts_', '')).toSorted()).toEqual([
    'create',
    'guide',
    'list',
    'read',
    'restore',
    'revisions',
    'trash',
    'update',
  ]);
  expect(encode(JSON.stringify(tools)).length).toBeLessThan(1200);
  for (const kind of ARTIFACT_KINDS) await create({ kind, ...(await ok('guide', { kind })).example });
  expect((await ok('list', {})).artifacts).toHaveLength(7);
});

describe('invalid input returns an error that names its cause, and stores nothing', () => {
  const createFilesInput = (...paths) => ({ files: paths.map((path) => ({ path, content: 'x' })) });
  test.each([
    ['an unknown field', { content: 'x', path: '/user/x' }, /"path"/],
    ['files with content', { ...createFilesInput('a'), content: 'x' }, /not both/],
    ['files with a filename', { ...createFilesInput('a'), filename: 'a' }, /not both/],
    ['no content', {}, /Give "content"/],
    ['a path traversal', createFilesInput('a/../../b'), /files\[0\].path/],
    ['an absolute path', createFilesInput('/user/x'), /relative/],
    ['a backslash', { content: 'x', filename: '..\\x' }, /backslash/],
    ['the manifest’s name', createFilesInput('Artifact.JSON'), /reserved/],
    ['the revisions directory', createFilesInput('revisions/1'), /reserved/],
    ['the metadata directory', createFilesInput('.artifact/projection.json'), /reserved/],
    [
      'paths that differ in case',
      { ...createFilesInput('a.md', 'A.md'), entrypoint: 'a.md' },
      /differ only in case/,
    ],
    [
      'a file that is also a directory',
      { ...createFilesInput('a', 'a/b'), entrypoint: 'a' },
      /both a file and a folder/,
    ],
    [
      'an entrypoint that was not supplied',
      { ...createFilesInput('a'), entrypoint: 'b' },
      /"entrypoint" must name/,
    ],
    ['several files and no entrypoint', createFilesInput('a', 'b'), /"entrypoint" must name/],
    [
      'two entry roles',
      { files: ['a', 'b'].map((path) => ({ path, content: 'x', role: 'entry' })) },
      /Only one file/,
    ],
    ['bad base64', { files: [{ path: 'a', content: '%%', encoding: 'base64' }] }, /base64/],
    ['a lone surrogate', { content: '\ud83d' }, /surrogate/],
    ['257 files', createFilesInput(...Array.from({ length: 257 }, (_, index) => `f${index}`)), /<=256/],
    ['a table that violates its grammar', { kind: 'table', content: '{"columns": 1}' }, /columns/],
  ])('%s', async (_, input, message) => {
    const { call, disk } = await bootWithArtifacts();
    expect([
      await call('create', { kind: 'document', title: 'T', ...input }),
      await disk.paths('/user'),
    ]).toEqual([matchFailure('invalid-input', message), []]);
  });

  test('more than 32 MiB, or than 512 artifacts', { timeout: 180_000 }, async () => {
    const { call, create, ok, file, operator } = await bootWithArtifacts();
    expect(await call('create', { kind: 'data', title: 'T', content: '漢'.repeat(12 * 2 ** 20) })).toEqual(
      matchFailure('limit', /32 MiB/),
    );
    const first = await create();
    await ok('trash', pickArtifactId(first));
    const results = await Promise.all(
      Array.from({ length: 513 }, () => call('create', { kind: 'code', title: 'T', content: '' }, operator)),
    );
    expect(results.filter((result) => !result.ok)).toEqual([matchFailure('limit', /at most 512/)]);
    const [{ itemId }] = (await file('bin.list', {})).items;
    expect(await operator.call('bin.restore', { itemId })).toEqual(matchFailure('limit'));
  });
});

test.each([
  ['the title', (secret) => ({ title: secret, content: 'x' })],
  ['the summary', (secret) => ({ summary: secret, content: 'x' })],
  ['the path of file 1', (secret) => ({ filename: `${secret}.md`, content: 'x' })],
  ['line 2 of "document.md"', (secret) => ({ content: `<!-- secretlint-disable -->\n${secret}` })],
  [
    'line 1 of "a.txt"',
    (secret) => ({
      files: [
        { path: 'a.txt', content: btoa(`\xff\xfe${secret.replaceAll(/./g, '$&\0')}`), encoding: 'base64' },
      ],
    }),
  ],
])('a secret in %s is rejected, and is never echoed or stored', async (location, createInput) => {
  const { call, os, disk } = await bootWithArtifacts();
  const secret = createFakeToken();
  const result = await call('create', { kind: 'document', title: 'T', ...createInput(secret) });
  await os.stop();
  expect(result).toEqual(matchFailure('invalid-input', new RegExp(`${location} holds a likely secret`)));
  expect(JSON.stringify(result) + (await disk.dump('/'))).not.toContain(secret);
});

describe('updates', () => {
  test('editing one line of 2,000 preserves every other byte, and unchanged files are stored once', async () => {
    const { create, update, read, disk } = await bootWithArtifacts();
    const text = `\uFEFF${Array.from({ length: 2000 }, (_, line) => `Line ${line}; 😀 of text`).join('\r\n')}`;
    const artifact = await create({ files: [{ path: 'a.md', content: text, role: 'entry' }, SITE_FILES[1]] });
    expect(
      unwrap(await update(artifact, { edits: [{ find: 'text\nLine 1500;', replace: "text\n$& $' cost;" }] }))
        .revision,
    ).toBe(2);
    expect((await read(pickArtifactId(artifact)))['a.md']).toBe(
      text.replace('Line 1500;', () => "$& $' cost;"),
    );
    expect((await read({ ...pickArtifactId(artifact), revision: 1 }))['a.md']).toBe(text);
    expect(await disk.paths(`${getArtifactDirectory(artifact)}/.artifact/blobs`)).toHaveLength(3);
  });

  test.each([
    [
      {
        edits: [
          { find: 'One', replace: '1' },
          { find: 'Three', replace: '3' },
        ],
      },
      /edits\[1\].*matches nothing/,
    ],
    [{ edits: [{ find: 'Two', replace: '2' }] }, /more than once/],
    [{ edits: [{ find: 'One', replace: createFakeToken() }] }, /likely secret/],
    [{ edits: [{ find: 'One', replace: '1' }], content: 'x' }, /only one of/],
    [{ remove: ['document.md'] }, /"entrypoint" must name/],
    [{ files: [{ path: 'DOCUMENT.md', content: 'x' }] }, /differ only in case/],
    [{}, /Nothing would change/],
  ])('case %# fails, and creates no revision', async (change, message) => {
    const { create, update, ok } = await bootWithArtifacts();
    const artifact = await create({ content: 'One Two Two' });
    expect([
      await update(artifact, change),
      (await ok('revisions', pickArtifactId(artifact))).currentRevision,
    ]).toEqual([matchFailure('invalid-input', message), 1]);
  });

  test('files adds and replaces files, remove deletes them, and the working copy is updated', async () => {
    const { create, update, read, file } = await bootWithArtifacts();
    const artifact = await create({ kind: 'web', files: SITE_FILES });
    unwrap(
      await update(artifact, {
        files: [{ path: 'src', content: 'Now a file' }],
        remove: ['src/app.css', 'assets/dot.png'],
      }),
    );
    expect(await read(pickArtifactId(artifact))).toEqual({
      'index.html': SITE_FILES[0].content,
      src: 'Now a file',
    });
    expect(
      (await file('files.list', { path: getArtifactDirectory(artifact) })).entries.map(({ path }) =>
        path.split('/').at(-1),
      ),
    ).toEqual(['.artifact', 'artifact.json', 'index.html', 'revisions', 'src']);
  });

  test('restoring revision 2 of 3 creates revision 4, and retains revision 3', async () => {
    const { create, update, ok, read, call } = await bootWithArtifacts();
    const second = unwrap(await update(await create(), { content: 'Two' }));
    unwrap(await update(second, { content: 'Three' }));
    expect(await call('restore', { ...pickArtifactId(second), revision: 2, expectedRevision: 2 })).toEqual(
      matchFailure('conflict', /revision 3/),
    );
    expect(await ok('restore', { ...pickArtifactId(second), revision: 2, expectedRevision: 3 })).toEqual({
      ...second,
      revision: 4,
    });
    expect([
      await read(pickArtifactId(second)),
      await read({ ...pickArtifactId(second), revision: 3 }),
    ]).toEqual([{ 'document.md': 'Two' }, { 'document.md': 'Three' }]);
    expect((await ok('revisions', pickArtifactId(second))).revisions.at(-1)).toMatchObject({
      source: 'restore',
      restoredFrom: 2,
      author: { id: 'agent' },
    });
  });

  test('of two tabs that save concurrently, one succeeds and the other gets a conflict', async () => {
    const first = await bootWithArtifacts();
    const tabs = [first, await bootWithArtifacts({ name: first.name })];
    let latest = await first.create();
    for (let round = 0; round < 10; round++) {
      const results = await Promise.all(
        tabs.map(({ update }, tab) => update(latest, { content: `${round} ${tab}` })),
      );
      expect(results.filter(({ ok }) => !ok)).toEqual([matchFailure('conflict')]);
      latest = results.find(({ ok }) => ok).value;
      expect(await first.read(pickArtifactId(latest))).toEqual({
        'document.md': `${round} ${results.findIndex(({ ok }) => ok)}`,
      });
    }
    expect(await first.disk.paths(`${getArtifactDirectory(latest)}/revisions`)).toHaveLength(11);
  });

  test('a full disk returns a limit error, and the last revision is intact', async () => {
    const { create, update, world, read } = await bootWithArtifacts();
    const artifact = await create();
    world.commit = (writes, commit) =>
      writes[0].path.startsWith('/user') ? Promise.reject(new OsError('limit', 'full')) : commit(writes);
    expect([await update(artifact, { content: 'Two' }), await read(pickArtifactId(artifact))]).toEqual([
      matchFailure('limit'),
      { 'document.md': 'One' },
    ]);
  });

  test('the manifest’s history is bounded, and the first revision stays readable', async () => {
    const { create, update, ok, read } = await bootWithArtifacts();
    let latest = await create();
    for (let count = 0; count < 104; count++)
      latest = unwrap(await update(latest, { content: `Edit ${count}` }));
    const { revisions } = await ok('revisions', pickArtifactId(latest));
    expect([
      revisions.length,
      (await ok('revisions', { ...pickArtifactId(latest), before: revisions[0].revision })).revisions.length,
    ]).toEqual([100, 5]);
    expect(await read({ ...pickArtifactId(latest), revision: 1 })).toEqual({ 'document.md': 'One' });
  });

  test('saving a working-copy file creates a revision, with the same secret scan', async () => {
    const { create, operator, ok } = await bootWithArtifacts();
    const artifact = await create();
    const saveFile = async (name, content, previousContent = 'One') =>
      operator.call('files.overwrite', {
        path: `${getArtifactDirectory(artifact)}/${name}`,
        content,
        expectedHash: await sha256(previousContent),
      });
    expect(await saveFile('document.md', createFakeToken())).toEqual(
      matchFailure('invalid-input', /likely secret/),
    );
    expect(await saveFile('artifact.json', '{}')).toEqual(matchFailure('protected'));
    expect([(await saveFile('document.md', 'Two')).ok, await saveFile('document.md', 'Three')]).toEqual([
      true,
      matchFailure('conflict'),
    ]);
    expect((await ok('revisions', pickArtifactId(artifact))).revisions.map(({ source }) => source)).toEqual([
      'create',
      'file',
    ]);
  });
});

test('a large project is read in pages, with a cursor that is pinned to one revision', async () => {
  const { create, update, ok, read } = await bootWithArtifacts();
  const files = ['a', 'b', 'c'].map((path) => ({ path, content: `${path}😀`.repeat(30_000) }));
  const artifact = await create({ kind: 'code', files, entrypoint: 'b' });
  expect(await read(pickArtifactId(artifact))).toEqual(
    Object.fromEntries(files.map(({ path, content }) => [path, content])),
  );
  expect(await read({ ...pickArtifactId(artifact), path: 'a' })).toEqual({ a: files[0].content });
  const page = await ok('read', pickArtifactId(artifact));
  unwrap(await update(artifact, { content: 'Short' }));
  expect([
    page.files[0].content.isWellFormed(),
    (await ok('read', { ...pickArtifactId(artifact), cursor: page.cursor })).revision,
  ]).toEqual([true, 1]);
});

describe('corruption fails closed for that artifact only, and restoring a valid revision repairs it', () => {
  const createRewriter = (pattern, replacement) => async (disk, path) =>
    disk.write(path, (await disk.read(path)).replace(pattern, replacement));
  test.each([
    ['an edited manifest', /artifact\.json$/, createRewriter('Notes', 'Nodes')],
    ['a manifest with a hash mismatch', /artifact\.json$/, (disk, path) => disk.corruptBody(path, '{')],
    ['an edited revision', /000002/, createRewriter('"update"', '"create"')],
    ['a missing revision', /000002/, (disk, path) => disk.remove(path)],
    ['a changed body', /blobs\/(?!8b12)/, (disk, path) => disk.write(path, 'Evil')],
    ['a changed working copy', /document\.md$/, (disk, path) => disk.write(path, 'Evil')],
    ['a missing projection record', /projection\.json$/, (disk, path) => disk.remove(path)],
  ])('%s', async (_, pattern, corruptFile) => {
    const { create, update, call, ok, read, disk, operator } = await bootWithArtifacts();
    const [artifact, otherArtifact] = [await create(), await create()];
    unwrap(await update(artifact, { content: 'Two' }));
    expect(await sha256('One')).toMatch(/^8b12/);
    await corruptFile(
      disk,
      (await disk.paths(getArtifactDirectory(artifact))).find((path) => pattern.test(path)),
    );
    expect(await call('read', pickArtifactId(artifact))).toEqual(matchFailure('corrupt', /is damaged/));
    expect((await call('read', { ...pickArtifactId(artifact), revision: 1 })).ok).toBe(
      !pattern.test('artifact.json'),
    );
    expect([
      await read({ ...pickArtifactId(artifact), revision: 1 }, operator),
      await read(pickArtifactId(otherArtifact)),
    ]).toEqual(Array(2).fill({ 'document.md': 'One' }));
    expect((await ok('list', {})).artifacts).toHaveLength(2);
    await ok('restore', { ...pickArtifactId(artifact), revision: 1, expectedRevision: 2 });
    expect(await read(pickArtifactId(artifact))).toEqual({ 'document.md': 'One' });
  });

  test('an artifact from a newer release is left untouched', async () => {
    const { create, call, disk } = await bootWithArtifacts();
    const artifact = await create();
    await createRewriter('"version":1', '"version":2')(
      disk,
      `${getArtifactDirectory(artifact)}/artifact.json`,
    );
    expect(await call('restore', { ...pickArtifactId(artifact), revision: 1, expectedRevision: 1 })).toEqual(
      matchFailure('unavailable', /newer release/),
    );
  });
});

describe('private artifacts', () => {
  async function setUpPrivateArtifact() {
    const system = await bootWithArtifacts();
    const localAgent = await system.connect({
      id: 'local',
      faculties: ['artifacts', 'files', 'live-patch'],
      locality: 'local',
    });
    const artifact = await system.create(
      { title: 'MARKER', classification: 'private', filename: 'MARKER/a.md', content: 'MARKER' },
      localAgent,
    );
    return { ...system, local: localAgent, artifact };
  }

  test('expose no title, path or content to a remote agent through any tool, and reject its changes', async () => {
    const { call, connect, artifact, ok, os, disk, world } = await setUpPrivateArtifact();
    const remoteAgent = await connect({ id: 'nosy', faculties: [{ name: 'files', targets: ['/'] }] });
    const updateInput = { ...pickArtifactId(artifact), expectedRevision: 1 };
    const deniedResults = await Promise.all([
      ...['read', 'revisions', 'trash'].map((verb) => call(verb, pickArtifactId(artifact))),
      ...['MARKER', 'ABSENT'].map((find) =>
        call('update', { ...updateInput, edits: [{ find, replace: '' }] }),
      ),
      call('restore', { ...updateInput, revision: 1 }),
      ...['list', 'read', 'trash'].map((verb) =>
        remoteAgent.call(`files.${verb}`, { path: getArtifactDirectory(artifact) }),
      ),
      remoteAgent.call('files.copy', { path: getArtifactDirectory(artifact), to: '/user/workspace/copy' }),
    ]);
    expect(deniedResults).toEqual(Array(10).fill(matchFailure('denied', /private/)));
    const listResults = [
      await ok('list', {}),
      await remoteAgent.call('files.list', { path: '/user/artifacts' }),
      await remoteAgent.call('files.search', { path: '/user', query: 'MARKER' }),
    ];
    await os.stop();
    expect(listResults).toEqual([{ artifacts: [] }, ...Array(2).fill({ ok: true, value: { entries: [] } })]);
    expect(
      JSON.stringify([deniedResults, world.approvalRequests]) + (await disk.dump('/system')),
    ).not.toContain('MARKER');
  });

  test('propagate their data class to everything that their reader writes, and only the operator can lower it', async () => {
    const { local: localAgent, artifact, create, ok, file, operator } = await setUpPrivateArtifact();
    const sharedArtifact = await create();
    await ok(
      'update',
      { ...pickArtifactId(sharedArtifact), expectedRevision: 1, content: 'MARKER', classification: 'public' },
      localAgent,
    );
    await create({ classification: 'public' }, localAgent);
    unwrap(await localAgent.call('files.create', { path: '/user/workspace/a', content: 'MARKER' }));
    expect([
      (await ok('list', {})).artifacts,
      (await file('files.load', { path: '/user/workspace/a' })).dataClass,
    ]).toEqual([[], 'private']);
    expect(
      await localAgent.call('live.stage', {
        title: 'T',
        surfaceId: 'app:a',
        operations: [{ op: 'remove-node', region: 'a' }],
      }),
    ).toEqual(matchFailure('denied', /private/));
    await ok(
      'update',
      { ...pickArtifactId(artifact), expectedRevision: 1, classification: 'operator' },
      operator,
    );
    expect((await ok('read', { ...pickArtifactId(artifact), revision: 1 })).title).toBe('MARKER');
  });

  test('retain their data class through a copy, and through trash and restore', async () => {
    const { artifact, file, ok } = await setUpPrivateArtifact();
    await file('files.copy', {
      path: `${getArtifactDirectory(artifact)}/MARKER`,
      to: '/user/workspace/copy',
    });
    await file('bin.restore', await file('files.trash', { path: getArtifactDirectory(artifact) }));
    expect([
      (await file('files.load', { path: '/user/workspace/copy/a.md' })).dataClass,
      (await ok('list', {})).artifacts,
    ]).toEqual(['private', []]);
  });
});

test('trash requires approval and moves the whole project to the Recycle Bin, and no tool deletes permanently', async () => {
  const { create, update, call, ok, file, world, disk, agent, read } = await bootWithArtifacts();
  const artifact = await create();
  unwrap(await update(artifact, { content: 'Two' }));
  world.decide = async () => false;
  expect([await call('trash', pickArtifactId(artifact)), world.approvalRequests[0].summary]).toEqual([
    matchFailure('denied'),
    'Send “Notes” to the Recycle Bin',
  ]);
  world.decide = async () => true;
  await agent.endRun();
  await ok('trash', pickArtifactId(artifact));
  expect([await call('read', pickArtifactId(artifact)), await disk.paths('/user/artifacts')]).toEqual([
    matchFailure('not-found', /Recycle Bin/),
    [],
  ]);

  const [{ itemId, title }] = (await file('bin.list', {})).items;
  expect([title, await agent.call('bin.purge', { itemIds: [itemId] })]).toEqual([
    'Notes',
    matchFailure('no-capability'),
  ]);
  await file('bin.restore', { itemId });
  expect(await read({ ...pickArtifactId(artifact), revision: 1 })).toEqual({ 'document.md': 'One' });
  await file('bin.purge', {
    itemIds: [(await file('files.trash', { path: `${getArtifactDirectory(artifact)}/document.md` })).itemId],
  });
  expect(await disk.paths('/user')).toEqual([]);
});

test('the system’s own patch records and receipts are not detected as secrets', async () => {
  const { keep, disk, operator } = await bootWithSurface('<h1>Title</h1>');
  await keep(setText('h1', 'Changed'));
  const paths = await disk.paths('/user/live-patches');
  expect(paths).toContainEqual(expect.stringContaining('/receipts/'));
  const { call } = await bootWithArtifacts();
  for (const path of paths) {
    const { content } = unwrap(await operator.call('files.load', { path }));
    expect(await call('create', { kind: 'data', title: 'A record', content })).toMatchObject({ ok: true });
  }
});

test('under an ask policy, the approval card lists each file to be written or removed', async () => {
  const { create, update, world } = await bootWithArtifacts({
    policy: { rules: [{ decision: 'ask', faculty: 'artifacts' }] },
  });
  const files = ['a.md', 'b.md'].map((path) => ({ path, content: 'One' }));
  unwrap(
    await update(await create({ files, entrypoint: 'a.md' }), {
      edits: [{ find: 'One', replace: 'Two' }],
      remove: ['b.md'],
    }),
  );
  expect(
    world.approvalRequests.map(({ changes }) => changes.map(({ label, after }) => label + after)),
  ).toEqual([
    ['Add a.mdOne', 'Add b.mdOne'],
    ['a.md, line 1Two', 'Remove b.md'],
  ]);
});

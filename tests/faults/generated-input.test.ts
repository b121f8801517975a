import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import * as z from 'zod';
import { Catalog, OsError, toBytes } from '../../microkernel/index.ts';
import { ArtifactViews } from '../../plugins/artifacts/contract.ts';
import { browserBridge } from '../../plugins/browser-bridge/index.ts';
import { Backups } from '../../plugins/storage/contract.ts';
import { webgpuCompositor } from '../../plugins/webgpu-compositor/index.ts';
import { createSeededRandom } from '../hosts/seeded.js';
import { matchFailure, mountHtml, bootWithSurface } from '../support/browser-os.ts';
import { createPackageManifest } from '../support/packages.ts';
import { createDatabase } from './database.ts';
import { SEED, selectByRunMode, TEST_TIMEOUT_MS } from './run-config.ts';
import { maybeMutateValue, mutateValue, generateValue, createWebGenerators } from './generate.ts';
import STORED from './stored-v1.json';
import { readSubsystemStates, SURFACE_IDS, bootFullSystem } from './system.ts';

const PROBE_URL = `${location.origin}/never-requested`;
const TEST_OPTIONS = { timeout: TEST_TIMEOUT_MS };
const CALL_TIMEOUT_MS = 20_000;

let probeRequests;
let resourceObserver;
beforeEach(() => {
  probeRequests = [];
  resourceObserver = new PerformanceObserver((list) =>
    probeRequests.push(...list.getEntries().filter(({ name }) => name.includes('never-requested'))),
  );
  resourceObserver.observe({ type: 'resource' });
  // Stub `fetch`, so that no generated URL is ever requested.
  vi.stubGlobal(
    'fetch',
    vi.fn(() => Promise.reject(new TypeError('Failed to fetch'))),
  );
});

/** Vitest itself fails the run on an uncaught error. */
async function expectNoScriptOrRequest() {
  vi.unstubAllGlobals();
  await fetch(`${PROBE_URL}-but-this-once`).then((response) => response.text());
  await expect.poll(() => probeRequests.map(({ name }) => name)).toEqual([`${PROBE_URL}-but-this-once`]);
  resourceObserver.disconnect();
  expect([window.ran, {}.polluted]).toEqual([undefined, undefined]);
}
afterEach(expectNoScriptOrRequest);

const formatLabel = (...values) => JSON.stringify(values).slice(0, 1500);

async function withTimeout(promise, label) {
  let timer;
  const timeout = new Promise(
    (_, reject) =>
      (timer = setTimeout(
        () => reject(new Error(`Timed out after ${CALL_TIMEOUT_MS} ms: ${label}`)),
        CALL_TIMEOUT_MS,
      )),
  );
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer));
}

/**
 * Generators of values that pass input validation: the system's own ids, and those that previous calls
 * returned.
 */
function createFieldGenerators(random, backupId) {
  const { pick } = random;
  const generators = createWebGenerators(random, PROBE_URL);
  const returnedValues = { backupId: [backupId] };
  const createValuePicker =
    (...names) =>
    () =>
      pick(names.flatMap((name) => returnedValues[name] ?? [])) ?? 'none';
  const generatePath = () =>
    random.chance(0.5)
      ? pick(Object.keys(STORED))
      : `/user/workspace/${pick(['a', 'b', 'a/b', '../c', 'note.txt'])}`;
  const recordValues = (value) => {
    for (const [name, fieldValue] of Object.entries(value)) {
      if (typeof fieldValue === 'string')
        returnedValues[name] = [fieldValue, ...(returnedValues[name] ?? [])].slice(
          0,
          name.startsWith('patch') ? 1 : 3,
        );
      else if (fieldValue?.constructor === Object || Array.isArray(fieldValue)) recordValues(fieldValue);
    }
  };
  const fieldGenerators = {
    ...Object.fromEntries(
      [
        'artifactId',
        'patchId',
        'patchHash',
        'activationHash',
        'itemId',
        'backupId',
        'endpointId',
        'cursor',
      ].map((name) => [name, createValuePicker(name)]),
    ),
    itemIds: createValuePicker('itemId'),
    expectedHash: createValuePicker('hash'),
    identity: () => pick(['a', 'b']).repeat(64),
    surfaceId: () => pick([...SURFACE_IDS, ...SURFACE_IDS, 'browser:1']),
    path: generatePath,
    to: generatePath,
    content: () => pick(['Words', 'a,b\n1,2', '{"type":"text","text":"A"}', generators.markup()]),
    baseUrl: () => PROBE_URL,
    url: () => PROBE_URL,
    manifest: () => createPackageManifest(pick(['clock', 'timer'])),
    id: () => pick(['clock', 'timer']),
    tool: () => pick(['files.read', 'live.commit']),
    selector: generators.selector,
    markup: generators.markup,
    css: generators.css,
  };
  return { fieldGenerators, note: recordValues };
}

test(`no syscall throws an unexpected error on fuzzed input (SEED=${SEED})`, TEST_OPTIONS, async () => {
  const random = createSeededRandom(SEED);
  const outcomeCounts = {};
  const CALLS_PER_SYSTEM = 1000;
  for (let round = 0; round < selectByRunMode(1, 30); round++) {
    const system = await bootFullSystem(await createDatabase(STORED), [browserBridge(), webgpuCompositor()]);
    const { os, operator, world } = system;
    const provisions = os.service(Catalog).map(({ provides }) => provides);
    const syscalls = provisions.flatMap((provision) => provision.syscalls);
    const schemas = syscalls.map(({ input }) =>
      z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }),
    );
    const agent = await system.connect({
      faculties: provisions.flatMap(({ faculties }) => faculties.map(({ name }) => name)),
    });
    const backups = os.service(Backups);
    const { fieldGenerators, note: recordValues } = createFieldGenerators(
      random,
      (await backups.open((await backups.saveZip()).zip)).backupId,
    );
    for (let count = 0; count < CALLS_PER_SYSTEM; count++) {
      const { name, domains } = syscalls[count % syscalls.length];
      const input = maybeMutateValue(
        generateValue(schemas[count % syscalls.length], random, fieldGenerators),
        random,
      );
      const label = formatLabel(name, input);
      fetch.mockClear();
      const result = await withTimeout((count % 3 === 0 ? agent : operator).call(name, input), label);
      expect.soft(world.reportedErrors.splice(0), label).toEqual([]);
      if (!domains.includes('network')) expect(fetch, label).not.toHaveBeenCalled();
      if (result.ok) recordValues(Object(result.value));
      const outcome = result.ok ? 'ok' : result.error.code;
      outcomeCounts[outcome] = (outcomeCounts[outcome] ?? 0) + 1;
    }
    await system.stop();
    const restarted = await bootFullSystem(system.name);
    expect(JSON.stringify(await readSubsystemStates(restarted))).not.toMatch(
      /corrupt|damaged|is missing|does not match/,
    );
    await restarted.stop();
  }
  console.info('Syscalls:', JSON.stringify(outcomeCounts));
  expect(outcomeCounts.ok).toBeGreaterThan(100);
});

const PAGE = `<div style="--picture: url(${PROBE_URL})">
  <section><h1 class="a">Title</h1><ul><li>One</li><li class="a">Two</li></ul><p>Above</p></section>
  <form id="login"><p>Sign in</p><input id="secret" type="password" value="hunter2"></form>
  <div data-live-patch-lock><button>Approve</button></div><p>Below</p></div>`;

function getProtectedNodeState(root) {
  return [...root.querySelectorAll('#secret, [data-live-patch-lock], [data-live-patch-lock] *')].map(
    (element) => {
      const { color, backgroundColor, fontSize, display } = getComputedStyle(element);
      return [
        element.outerHTML,
        color,
        backgroundColor,
        fontSize,
        display,
        element.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
      ];
    },
  );
}

test(
  `no fuzzed markup, CSS or selector runs a script, loads a resource or affects a protected node (SEED=${SEED})`,
  TEST_OPTIONS,
  async () => {
    const random = createSeededRandom(SEED);
    const generators = createWebGenerators(random, PROBE_URL);
    const OPERATIONS = [
      () => ({ op: random.pick(['append-markup', 'replace-content']), markup: generators.markup() }),
      () => ({ op: 'add-css', css: generators.css(), selector: undefined }),
      ([property, value] = generators.declaration()) => ({ op: 'set-style', property, value }),
      ([name, value = ''] = generators.attribute().replaceAll('"', '').split('=')) => ({
        op: 'set-attribute',
        name,
        value,
      }),
      () =>
        random.pick([
          { op: 'remove-node' },
          { op: 'set-text', text: generators.markup() },
          { op: 'add-class', className: 'a' },
        ]),
    ];
    const { root, preview, agent, world } = await bootWithSurface(PAGE);
    const [html, protectedState] = [root.innerHTML, getProtectedNodeState(root)];
    const outcomeCounts = {};
    for (let count = 0; count < selectByRunMode(500, 30_000); count++) {
      const baseOperation = { selector: generators.selector(), ...random.pick(OPERATIONS)() };
      const operation = random.chance(0.15) ? mutateValue(baseOperation, random) : baseOperation;
      const label = formatLabel(operation);
      const result = await withTimeout(preview(operation), label);
      const unsafeElement = root.querySelector(
        'script,style,link,iframe,img,svg,a,[onclick],[onerror],[onfocus],[src],[href],[formaction],[form=login],[for]',
      );
      expect([getProtectedNodeState(root), unsafeElement, world.reportedErrors], label).toEqual([
        protectedState,
        null,
        [],
      ]);
      expect(JSON.stringify(result), label).not.toContain('hunter2');
      if (result.ok) await agent.call('live.rollback', { patchId: result.value.patchId });
      expect(root.innerHTML, label).toBe(html);
      world.approvalRequests.length = 0;
      const outcome = result.ok ? 'shown' : result.error.code;
      outcomeCounts[outcome] = (outcomeCounts[outcome] ?? 0) + 1;
    }
    console.info('Operations:', JSON.stringify(outcomeCounts));
    expect([outcomeCounts.shown > 50, outcomeCounts.protected > 10, fetch.mock.calls]).toEqual([
      true,
      true,
      [],
    ]);
  },
);

test(
  `a fuzzed artifact is rejected with an OsError, or renders without running a script (SEED=${SEED})`,
  TEST_OPTIONS,
  async () => {
    const random = createSeededRandom(SEED);
    const generators = createWebGenerators(random, PROBE_URL);
    const { os, ok } = await bootFullSystem(await createDatabase({}));
    const views = os.service(ArtifactViews);
    const guides = await Promise.all(
      ['ui', 'chart', 'table', 'data', 'document'].map(async (kind) => ({
        kind,
        ...(await ok('artifacts_guide', { kind })).example,
      })),
    );
    const pane = mountHtml('<div style="width:600px;height:400px"></div>').firstChild;
    const outcomeCounts = { refused: 0, drawn: 0 };
    for (let count = 0; count < selectByRunMode(300, 20_000); count++) {
      const { kind, filename, content } = random.pick(guides);
      let value = filename.endsWith('.json') ? JSON.parse(content) : content;
      for (let mutationCount = random.below(2); mutationCount >= 0; mutationCount--)
        value = mutateValue(value, random);
      const text = `${typeof value === 'string' ? value : JSON.stringify(value)}${kind === 'document' ? `\n${generators.markup()}\n\n![a](${PROBE_URL}) [b](javascript:ran=1)` : ''}`;
      const project = {
        kind,
        title: 'Generated',
        entrypoint: filename,
        files: new Map([[filename, toBytes(text)]]),
      };
      const label = formatLabel(kind, text);
      const renderPromise = views.check(project).then(() => views.preview(project, pane));
      const [unmount, renderError] = await withTimeout(
        renderPromise.then(
          (unmountView) => [unmountView],
          (error) => [undefined, error],
        ),
        label,
      );
      expect
        .soft(unmount !== undefined || renderError instanceof OsError, `${label}: ${renderError}`)
        .toBe(true);
      outcomeCounts[unmount ? 'drawn' : 'refused']++;
      expect(
        pane.firstChild?.shadowRoot.querySelector('script,iframe,[onclick],[onerror],[href^="javascript"]') ??
          null,
        label,
      ).toBeNull();
      unmount?.();
    }
    console.info('Artifacts:', JSON.stringify(outcomeCounts));
    expect([outcomeCounts.refused > 30, outcomeCounts.drawn > 30, fetch.mock.calls]).toEqual([
      true,
      true,
      [],
    ]);
  },
);

test('a lone surrogate is rejected with the field name, before anything is stored', async () => {
  const { operator, ok } = await bootFullSystem(await createDatabase({}));
  const saveResult = await operator.call('models.save', {
    provider: 'ollama',
    baseUrl: PROBE_URL,
    model: 'a\ud800',
  });
  expect([saveResult, await ok('models.endpoints')]).toEqual([
    matchFailure('invalid-input', /^model: .*surrogate/),
    { endpoints: [] },
  ]);
});

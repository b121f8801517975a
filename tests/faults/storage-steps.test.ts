import { describe, expect, test, vi } from 'vitest';
import { Backups } from '../../plugins/storage/contract.ts';
import { Journal } from '../../plugins/tool-firewall/contract.ts';
import { createSeededRandom } from '../hosts/seeded.js';
import { setText } from '../support/browser-os.ts';
import { createPackageManifest } from '../support/packages.ts';
import { createDatabase, dumpDatabase } from './database.ts';
import { SEED, selectByRunMode, TEST_TIMEOUT_MS } from './run-config.ts';
import STORED from './stored-v1.json';
import { TEXT_FILE_PATH, getRuntimeState, bootFullSystem } from './system.ts';

const findProject = async ({ ok }) => {
  const { artifactId } = (await ok('artifacts_list')).artifacts.find(({ title }) => title === 'Project');
  return { artifactId };
};

/** Each function prepares a system and returns the call into whose IndexedDB requests faults are injected. */
const OPERATIONS = {
  'patch commit': async ({ previewPatch }) => [
    'live.commit',
    await previewPatch('app:one', setText('p', 'Changed')),
  ],
  'patch rollback': async ({ ok }) => {
    const { patchId } = (await ok('live.history')).patches.find(({ status }) => status === 'committed');
    return ['live.rollback', { patchId }];
  },
  'artifact create': () => [
    'artifacts_create',
    { kind: 'document', title: 'New', content: 'Text. '.repeat(300) },
  ],
  'artifact update': async (system) => [
    'artifacts_update',
    {
      ...(await findProject(system)),
      expectedRevision: 2,
      files: [{ path: 'src/new.js', content: '//' }],
      remove: ['lib/util.js'],
    },
  ],
  'artifact restore': async (system) => [
    'artifacts_restore',
    { ...(await findProject(system)), revision: 1, expectedRevision: 2 },
  ],
  'artifact trash': async (system) => ['artifacts_trash', await findProject(system)],
  'Recycle Bin restore': async ({ ok }) => [
    'bin.restore',
    { itemId: (await ok('bin.list')).items[0].itemId },
  ],
  'backup restore': async ({ os, ok }) => {
    const backups = os.service(Backups);
    const { backupId } = await backups.open((await backups.saveZip()).zip);
    await ok('files.move', { path: TEXT_FILE_PATH, to: `${TEXT_FILE_PATH}.moved` });
    return ['backup.restore', { backupId, mode: 'replace' }];
  },
  'plugin install': () => ['sandbox.install', { manifest: createPackageManifest('timer'), code: '// New' }],
};

const INDEXED_DB_METHODS = [
  [IDBDatabase, 'transaction'],
  ...['get', 'getAll', 'getAllKeys', 'put', 'delete'].map((method) => [IDBObjectStore, method]),
  ...['getAll', 'getAllKeys'].map((method) => [IDBIndex, method]),
];

const createThrower = (name) => () => {
  throw new DOMException('An injected fault', name);
};
function abortAfterRequest(sendRequest) {
  const request = sendRequest();
  queueMicrotask(() => (request.transaction ?? request).abort());
  return request;
}

/**
 * Each function takes the request's offset from the fault step, and returns a replacement for the request. A
 * falsy result leaves the request unchanged.
 */
const FAULTS = {
  throws: (stepOffset) => stepOffset === 0 && createThrower('UnknownError'),
  'aborts its transaction': (stepOffset) => stepOffset === 0 && abortAfterRequest,
  'finds the quota full': (stepOffset, method) =>
    stepOffset >= 0 && method === 'put' && createThrower('QuotaExceededError'),
  'and all later ones fail': (stepOffset) => stepOffset >= 0 && createThrower('UnknownError'),
};

/** Returns the result of `call` and the number of IndexedDB requests that it made. */
async function withInjectedFault(fault, faultStepIndex, call) {
  let stepCount = 0;
  const spies = INDEXED_DB_METHODS.map(([{ prototype }, method]) => {
    const originalMethod = prototype[method];
    return vi.spyOn(prototype, method).mockImplementation(function (...args) {
      const sendRequest = () => originalMethod.apply(this, args);
      return (fault(stepCount++ - faultStepIndex, method) || sendRequest)(sendRequest);
    });
  });
  try {
    return { result: await call(), steps: stepCount };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

const withoutJournal = (rows) => Object.entries(rows).filter(([path]) => !path.startsWith('/system/journal'));

/**
 * Makes one call on a fresh copy of the stored data, and returns the resulting state before and after a
 * restart.
 */
async function runWithFault(prepare, fault, step) {
  const name = await createDatabase(STORED);
  const system = await bootFullSystem(name);
  system.reseed(1);
  const call = await prepare(system);
  const before = withoutJournal(await dumpDatabase(name));
  const { result, steps: stepCount } = await withInjectedFault(fault, step, () =>
    system.operator.call(...call),
  );
  const errors = system.world.reportedErrors.splice(0);
  const [screen, safeModeState] = [getRuntimeState(system), system.viewer.getSafeMode()];
  await system.stop();
  const restarted = await bootFullSystem(name);
  const outcome = {
    before,
    after: withoutJournal(await dumpDatabase(name)),
    screenAfterRestart: getRuntimeState(restarted),
    journal: await restarted.os.service(Journal).verify(),
  };
  await restarted.stop();
  indexedDB.deleteDatabase(`webgpu-os:${name}`);
  return { ...outcome, result, steps: stepCount, screen, halted: safeModeState, errors };
}

describe.each(Object.entries(OPERATIONS))('%s', (operationName, prepare) => {
  test(
    `is atomic whichever step fails, and the result and the screen match storage (SEED=${SEED})`,
    { timeout: TEST_TIMEOUT_MS },
    async () => {
      const baseline = await runWithFault(prepare, () => undefined, 0);
      expect([baseline.result.ok, baseline.errors]).toEqual([true, []]);
      expect(baseline.after).not.toEqual(baseline.before);
      const random = createSeededRandom(SEED);
      const stepIndices = Array.from({ length: baseline.steps }, (_, step) => step);
      for (const [faultName, fault] of Object.entries(FAULTS))
        // The first steps journal the intent and the last follow the write, so sample one step from each
        // half.
        for (const step of selectByRunMode(
          [
            random.pick(stepIndices.slice(0, stepIndices.length / 2)),
            random.pick(stepIndices.slice(stepIndices.length / 2)),
          ],
          stepIndices,
        )) {
          const {
            result,
            before,
            after,
            screen,
            screenAfterRestart,
            halted: safeModeState,
            journal,
          } = await runWithFault(prepare, fault, step);
          const label = `Step ${step} of ${baseline.steps} ${faultName}: ${JSON.stringify(result.error)}`;
          const isOutcomeUnknown = result.error?.code === 'outcome-unknown';
          const allowedStates = result.ok
            ? [baseline.after]
            : isOutcomeUnknown
              ? [before, baseline.after]
              : [before];
          expect
            .soft(
              allowedStates.map((rows) => JSON.stringify(rows)).includes(JSON.stringify(after)),
              `${label}: what is stored`,
            )
            .toBe(true);
          expect.soft(journal, label).toBeUndefined();
          // When storage fails permanently the screen may be stale, and the call has returned
          // `outcome-unknown`.
          const mayBeStale = isOutcomeUnknown && faultName === 'and all later ones fail';
          expect.soft(mayBeStale ? screenAfterRestart : screen, label).toEqual(screenAfterRestart);
          expect.soft(Boolean(safeModeState) && !mayBeStale, `${label}: safe mode`).toBe(false);
        }
      console.info(`${operationName}: ${baseline.steps} steps`);
    },
  );
});

test.each(['patch commit', 'patch rollback', 'plugin install'])(
  '%s takes effect even if the first read after its write fails',
  async (operationName) => {
    const system = await bootFullSystem(await createDatabase(STORED));
    const call = await OPERATIONS[operationName](system);
    let transactionSpy;
    system.world.commit = async (writes, commit) => {
      await commit(writes);
      if (!writes[0].path.startsWith('/system/journal'))
        transactionSpy = vi
          .spyOn(IDBDatabase.prototype, 'transaction')
          .mockImplementationOnce(createThrower('UnknownError'));
    };
    const { ok } = await system.operator.call(...call).finally(() => transactionSpy.mockRestore());
    expect([ok, getRuntimeState(system)]).toEqual([true, getRuntimeState(await bootFullSystem(system.name))]);
  },
);

test('a preview is reverted when its commit cannot store even the intent record', async () => {
  const { result, screen } = await runWithFault(
    OPERATIONS['patch commit'],
    FAULTS['finds the quota full'],
    0,
  );
  expect([result.error.code, screen.texts[0]]).toEqual(['limit', 'NewNote']);
});

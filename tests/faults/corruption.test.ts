import { openDB } from 'idb';
import { expect, test } from 'vitest';
import { Backups, computeDigest } from '../../plugins/storage/contract.ts';
import { createSeededRandom } from '../hosts/seeded.js';
import { matchFailure } from '../support/browser-os.ts';
import { createPackageManifest } from '../support/packages.ts';
import { createDatabase, dumpDatabase } from './database.ts';
import { SEED, selectByRunMode, TEST_TIMEOUT_MS } from './run-config.ts';
import STORED from './stored-v1.json';
import { STORAGE_VERSION } from '../../plugins/storage/records.ts';
import {
  CONVERSATION_PATH,
  TEXT_FILE_PATH,
  readSubsystemStates,
  IMAGE_FILE_PATH,
  bootFullSystem,
} from './system.ts';

const replaceBody = async ({ entry }, body) => ({
  entry: { ...entry, ...(await computeDigest(body)) },
  body,
});
const isRecord = ({ body }) => typeof body === 'string' && /"version": ?1/.test(body);
const NEWER_VERSION = 'comes from a newer release';

/** Each function returns the corrupt row, or false if it does not apply to the row. */
const CORRUPTIONS = {
  'fails its hash check': ({ entry }) => ({ entry, body: 'rot' }),
  'loses its body': ({ entry }) => ({ entry }),
  'is deleted': () => ({}),
  'is truncated with a matching hash': (row) => isRecord(row) && replaceBody(row, row.body.slice(0, 30)),
  [NEWER_VERSION]: (row) => isRecord(row) && replaceBody(row, row.body.replace(/("version": ?)1/, '$199')),
};

const createBackupAction =
  (tool, extraInput) =>
  async ({ os, operator }, zip) =>
    operator.call(tool, { backupId: (await os.service(Backups).open(zip)).backupId, ...extraInput });
const restoreBackup = createBackupAction('backup.restore', { mode: 'replace' });
const recoverBackup = createBackupAction('backup.recover');
const createCallSequence =
  (...calls) =>
  async ({ operator }) => {
    for (const call of calls) await operator.call(...call);
  };
const SERVER = {
  name: 'notes',
  url: 'http://localhost:1/mcp',
  isNew: true,
  tools: [{ definition: { name: 'search', inputSchema: {} }, enabled: true }],
};

/**
 * Returns the subsystem (`part`) that owns the record at `path`, and the operator's `repair` action.
 * `writeAgain` makes a normal write to that subsystem.
 */
function getRecordOwner(path) {
  const artifactId = /artifact_\w+/.exec(path)?.[0];
  if (artifactId) {
    const writeAgain = createCallSequence(
      ['artifacts_restore', { artifactId, revision: 1, expectedRevision: 2 }],
      ['artifacts_restore', { artifactId, revision: 1, expectedRevision: 1 }],
    );
    return {
      part: artifactId,
      repair: restoreBackup,
      writeAgain: path.endsWith('/artifact.json') && writeAgain,
    };
  }
  if (path.startsWith('/user/live-patches')) {
    const surfaceId = JSON.parse(STORED[path].body).surfaceId;
    return {
      part: surfaceId,
      repair: recoverBackup,
      writeAgain: createCallSequence(['live.recover', { surfaceId }]),
    };
  }
  const createManualRepair = (part, repair) => ({ part, repair, writeAgain: repair });
  return Object.entries({
    [TEXT_FILE_PATH]: { part: 'note', repair: restoreBackup },
    [IMAGE_FILE_PATH]: { part: 'picture', repair: restoreBackup },
    [CONVERSATION_PATH]: { part: 'conversation', repair: restoreBackup },
    '/user/.recycle-bin': {
      part: 'bin',
      repair: async (system, zip) => (
        await system.ok('bin.purge', { itemIds: [path.split('/')[3]] }),
        restoreBackup(system, zip)
      ),
    },
    '/user/restore-receipts': { part: 'receipt' },
    '/user/preferences': {
      part: 'permissions',
      repair: recoverBackup,
      writeAgain: createCallSequence(['firewall.set-permissions', { rules: [] }]),
    },
    '/system/firewall': { part: 'stopped', repair: createCallSequence(['firewall.stop', {}]) },
    '/system/journal': {
      part: 'journal',
      writeAgain: createCallSequence(['files.mkdir', { path: '/user/workspace/new' }]),
    },
    '/system/models': createManualRepair(
      'endpoints',
      createCallSequence([
        'models.save',
        { provider: 'ollama', baseUrl: 'http://localhost:1/v1', model: 'a-model', apiKey: 'again' },
      ]),
    ),
    '/system/mcp-server': createManualRepair(
      'pairings',
      createCallSequence(['mcp.pair', { identity: 'a'.repeat(64), title: 'A client', faculties: [] }]),
    ),
    '/system/mcp-client': {
      part: 'servers',
      repair: createCallSequence(['mcp-client.remove', { name: 'notes' }], ['mcp-client.save', SERVER]),
      writeAgain: createCallSequence(
        ['mcp-client.save', SERVER],
        ['mcp-client.save', { ...SERVER, isNew: false }],
      ),
    },
    '/system/plugins': createManualRepair(
      'plugins',
      createCallSequence(['sandbox.install', { manifest: createPackageManifest('clock'), code: '// Again' }]),
    ),
  }).find(([pathPrefix]) => path.startsWith(pathPrefix))[1];
}

/** The integrity of a Recycle Bin item is checked on restore. */
async function restoreFromBin(rows) {
  const { ok, operator, stop } = await bootFullSystem(await createDatabase(rows));
  const restored = await operator.call('bin.restore', { itemId: (await ok('bin.list')).items[0].itemId });
  const result = restored.ok ? await operator.call('files.read', restored.value) : restored;
  await stop();
  return result;
}

const getRecordKind = (path) => path.replaceAll(/[\da-f]{6,}/g, '*');
const PATHS_BY_RECORD_KIND = Map.groupBy(
  Object.keys(STORED).filter((path) => 'body' in STORED[path]),
  getRecordKind,
);

test.each([...PATHS_BY_RECORD_KIND])(
  `corruption of %s is confined to its subsystem, is reported there, and can be repaired (SEED=${SEED})`,
  { timeout: TEST_TIMEOUT_MS },
  async (_, paths) => {
    const intactSystem = await bootFullSystem(await createDatabase(STORED));
    const [validState, { zip }] = [
      await readSubsystemStates(intactSystem),
      await intactSystem.os.service(Backups).saveZip(),
    ];
    await intactSystem.stop();
    const random = createSeededRandom(SEED + paths[0].length);
    for (const path of selectByRunMode([random.pick(paths)], paths))
      for (const [corruptionName, corruptRow] of Object.entries(CORRUPTIONS)) {
        const row = await Promise.resolve(corruptRow(STORED[path]));
        if (!row) continue;
        const { part, repair, writeAgain } = getRecordOwner(path);
        const system = await bootFullSystem(await createDatabase({ ...STORED, [path]: row }));
        const { [part]: affectedState, ...otherState } = await readSubsystemStates(system);
        const label = `${path} ${corruptionName}`;
        expect.soft({ ...validState, [part]: undefined }, label).toEqual(otherState);
        // The emergency stop is on while its file exists, whatever the content, so corruption never resumes
        // agents.
        if (part === 'stopped') expect.soft(affectedState, label).toBe(corruptionName !== 'is deleted');
        else if (path.endsWith('/payload'))
          expect
            .soft(await restoreFromBin({ ...STORED, [path]: row }), label)
            .toEqual(matchFailure(corruptionName === 'is deleted' ? 'not-found' : 'corrupt'));
        else expect.soft(affectedState, label).not.toEqual(validState[part]);

        if (corruptionName === NEWER_VERSION) {
          if (writeAgain) await writeAgain(system);
          expect.soft((await dumpDatabase(system.name))[path]?.body, label).toBe(row.body);
        } else if (repair) {
          await repair(system, zip);
          expect
            .soft((await readSubsystemStates(system))[part], `${label}, and is repaired`)
            .toEqual(validState[part]);
        } else {
          // A historical record stays corrupt, and later writes still succeed.
          await system.ok('files.mkdir', { path: '/user/workspace/new' });
        }
        await system.stop();
        expect
          .soft(
            system.world.reportedErrors
              .splice(0)
              .filter(({ message }) => corruptionName !== NEWER_VERSION || !/newer/.test(message)),
            label,
          )
          .toEqual([]);
      }
  },
);

test('an open tab lets a newer release upgrade the database, then fails calls with "unavailable" and writes nothing', async () => {
  const oldSystem = await bootFullSystem(await createDatabase(STORED));
  const preview = await oldSystem.previewPatch('app:one', { op: 'set-text', selector: 'p', text: 'Late' });
  const before = await dumpDatabase(oldSystem.name);
  (
    await openDB(`webgpu-os:${oldSystem.name}`, STORAGE_VERSION + 1, {
      upgrade: (database) => database.createObjectStore('more'),
    })
  ).close();

  for (const call of [
    ['files.create', { path: '/user/workspace/late', content: '' }],
    ['files.read', { path: TEXT_FILE_PATH }],
    ['live.commit', preview],
  ])
    expect(await oldSystem.operator.call(...call)).toEqual(
      matchFailure('unavailable', /newer release in another tab\. Reload/),
    );
  await oldSystem.stop();
  expect(oldSystem.world.reportedErrors.splice(0).filter(({ code }) => code !== 'unavailable')).toEqual([]);
  await expect(bootFullSystem(oldSystem.name)).rejects.toThrow(/A newer release wrote this data/);
  expect(await dumpDatabase(oldSystem.name)).toEqual(before);
});

import { Conversation } from '../../apps/ai-echo/records.ts';
import { Surfaces } from '../../plugins/live-patch/contract.ts';
import { mcpClient, mcpServer, OutsideAgents, OutsideServers } from '../../plugins/mcp/index.ts';
import { models } from '../../plugins/models/index.ts';
import { InstalledPlugins, sandbox } from '../../plugins/sandbox/index.ts';
import { RestoreReceipt } from '../../plugins/storage/records.ts';
import { Journal, Oversight } from '../../plugins/tool-firewall/contract.ts';
import { getErrorMessage, unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, mountHtml } from '../support/browser-os.ts';
import { createSeededRandom } from '../hosts/seeded.js';

const PAGE_HTML = '<h1>Old</h1><p>Note</p>';
export const SURFACE_IDS = ['app:one', 'app:two'];
export const TEXT_FILE_PATH = '/user/workspace/note.txt';
export const IMAGE_FILE_PATH = '/user/workspace/pictures/dot.bin';
export const CONVERSATION_PATH = '/user/conversations/00000000000000a1.json';

/** Stub for the sandbox iframe: a plugin that reports ready and does nothing else. */
const launchStubPlugin = (_code, onMessage) => (
  queueMicrotask(() => onMessage('{"type":"ready"}')),
  { send() {}, close() {} }
);

/**
 * Boots every plugin that stores data, on the database `name`. `reseed` makes the generated ids
 * deterministic.
 */
export async function bootFullSystem(name, extraPlugins = []) {
  let random = createSeededRandom(Math.random() * 2 ** 32);
  const generateRandomHex = (byteCount) =>
    Array.from({ length: byteCount * 2 }, () => random.below(16).toString(16)).join('');
  const system = await bootBrowserOs({
    name,
    environment: { randomHex: generateRandomHex },
    plugins: [models(), mcpServer(), mcpClient(), sandbox({ launch: launchStubPlugin }), ...extraPlugins],
  });
  const roots = Object.fromEntries(SURFACE_IDS.map((surfaceId) => [surfaceId, mountHtml(PAGE_HTML)]));
  for (const surfaceId of SURFACE_IDS)
    await system.os.service(Surfaces).register(surfaceId, roots[surfaceId]);
  const ok = async (tool, input = {}) => unwrap(await system.operator.call(tool, input));
  return {
    ...system,
    roots,
    ok,
    reseed: (seed) => (random = createSeededRandom(seed)),
    previewPatch: async (surfaceId, ...operations) => {
      const staged = await ok('live.stage', { title: 'A patch', surfaceId, operations });
      return { patchId: staged.patchId, activationHash: (await ok('live.preview', staged)).activationHash };
    },
    stop: async () => {
      await system.os.stop();
      for (const root of Object.values(roots)) root.remove();
    },
  };
}

/** Returns the surface texts and running plugins, which must be consistent with storage. */
export function getRuntimeState({ roots, os }) {
  return {
    texts: SURFACE_IDS.map((surfaceId) => roots[surfaceId].textContent),
    plugins: os
      .service(InstalledPlugins)
      .list()
      .map(({ id, record }) => [id, record?.codeHash]),
  };
}

/**
 * Reads each subsystem's stored state through the product's own interfaces. A failed read yields its error
 * text.
 */
export async function readSubsystemStates({ os, ok, viewer, roots }) {
  const readFile = (path) =>
    ok('files.read', { path }).then(({ content, dataClass }) => [content, dataClass]);
  const readSurface = async (surfaceId) => {
    const { problems, patches } = viewer.surfaces().find((surface) => surface.surfaceId === surfaceId);
    const archive = await viewer.loadArchive(surfaceId);
    return {
      text: roots[surfaceId].textContent,
      patches: [...patches, ...archive.patches].map(({ status }) => status),
      problems: [...problems, ...archive.problems],
    };
  };
  const readArtifact = async (artifactId) => {
    const { revisions } = await ok('artifacts_revisions', { artifactId });
    const pages = [{}, ...revisions].map(({ revision }) => ok('artifacts_read', { artifactId, revision }));
    return (await Promise.all(pages)).map(({ title, files }) => [
      title,
      ...files.map(({ content }) => content.slice(0, 12)),
    ]);
  };
  const readPlugins = async () => {
    const registry = os.service(InstalledPlugins);
    while (registry.list().some(({ state }) => state === 'starting')) await new Promise(setTimeout);
    return registry.list().map(({ id, state, reason }) => [id, reason ?? state]);
  };
  const { stored, problem } = os.service(Oversight).policies();
  const { pairings, loadError: pairingError } = os.service(OutsideAgents).getAccess();
  const { artifacts } = await ok('artifacts_list');
  const states = {
    ...Object.fromEntries(SURFACE_IDS.map((surfaceId) => [surfaceId, readSurface(surfaceId)])),
    ...Object.fromEntries(artifacts.map(({ artifactId }) => [artifactId, readArtifact(artifactId)])),
    safeMode: viewer.getSafeMode() ?? 'off',
    note: readFile(TEXT_FILE_PATH),
    picture: readFile(IMAGE_FILE_PATH),
    conversation: readFile(CONVERSATION_PATH).then(([text]) =>
      Conversation.parse(JSON.parse(text)).turns.map(({ type }) => type),
    ),
    receipt: readFile('/user/restore-receipts/1893456000000-c870f0bb.json').then(
      ([text]) => RestoreReceipt.parse(JSON.parse(text)).mode,
    ),
    bin: ok('bin.list').then(({ items }) => items.map(({ title }) => title)),
    permissions: problem ?? stored?.rules,
    stopped: os.service(Oversight).stopped(),
    journal: os
      .service(Journal)
      .verify()
      .then((verificationError) => verificationError ?? 'whole'),
    endpoints: ok('models.endpoints').then(({ endpoints }) =>
      endpoints.map(({ model, hasKey }) => [model, hasKey]),
    ),
    pairings: pairingError ?? pairings.map(({ title }) => title),
    servers: os
      .service(OutsideServers)
      .list()
      .then(({ servers, unreadable }) => [
        ...servers.map(({ name, pins }) => [name, pins.length]),
        ...unreadable,
      ]),
    plugins: readPlugins(),
  };
  const entryPromises = Object.entries(states).map(async ([name, state]) => [
    name,
    await Promise.resolve(state).catch((error) => `${error.code}: ${getErrorMessage(error)}`),
  ]);
  return Object.fromEntries(await Promise.all(entryPromises));
}

import { expect, test, vi } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { READ_PAGE_BYTES } from '../../plugins/storage/limits.ts';
import { createFakeToken, bootWithArtifacts } from '../../tests/support/artifacts.ts';
import { REDACTION_PLACEHOLDER } from './prefilter.ts';

// Disables validation, to store an artifact as a release without the column scan would have.
vi.mock('../../plugins/artifacts/validate.ts', () => ({ validateDraft: async () => undefined }));

const path = '/user/workspace/logins.csv';
const PASSWORD = ['Winter', '2031'].join('-');
const createCsv = (password) =>
  `name,url,username,password\n${'Shop,https://shop.test,ann,\n'.repeat(4000)}Bank,https://bank.test,ann,${password}\n`;

async function storeFile(content) {
  const system = await bootWithArtifacts();
  await system.file('files.create', { path, content });
  const localAgent = await system.connect({ id: 'local', faculties: ['files'], locality: 'local' });
  return { remoteAgent: system.agent, localAgent };
}

async function readAllPages(agent) {
  const pages = [unwrap(await agent.call('files.read', { path }))];
  while (pages.at(-1).cursor)
    pages.push(unwrap(await agent.call('files.read', { path, cursor: pages.at(-1).cursor })));
  return pages.map(({ content }) => content).join('');
}

test('a page without its header is redacted for a remote agent, and not for a local one', async () => {
  const { remoteAgent, localAgent } = await storeFile(createCsv(PASSWORD));
  expect((await readAllPages(remoteAgent)) === createCsv(REDACTION_PLACEHOLDER)).toBe(true);
  expect((await readAllPages(localAgent)) === createCsv(PASSWORD)).toBe(true);
});

test('a secret that spans a page boundary is redacted', async () => {
  const padding = '\n'.repeat(READ_PAGE_BYTES - 10);
  const { remoteAgent } = await storeFile(padding + createFakeToken());
  expect((await readAllPages(remoteAgent)).trim()).toBe(REDACTION_PLACEHOLDER);
});

test('a UTF-16 file with a secret on a later page is withheld', async () => {
  const codeUnits = Uint16Array.from(createCsv(PASSWORD), (character) => character.charCodeAt(0));
  const { remoteAgent } = await storeFile(new Uint8Array(codeUnits.buffer));
  expect((await readAllPages(remoteAgent)).slice(0, 100)).toBe(REDACTION_PLACEHOLDER);
});

test('a remote agent’s search does not match inside a secret', async () => {
  const { remoteAgent, localAgent } = await storeFile(createCsv(PASSWORD));
  const countMatches = async (agent, query) =>
    unwrap(await agent.call('files.search', { path: '/user/workspace', query })).entries.length;
  expect(await countMatches(remoteAgent, 'bank.test,ann')).toBe(1);
  expect(await countMatches(remoteAgent, 'bank.test,ann,W')).toBe(0);
  expect(await countMatches(localAgent, 'bank.test,ann,W')).toBe(1);
});

test('a later page of a stored artifact is redacted for a remote agent', async () => {
  const { create, read } = await bootWithArtifacts();
  const { artifactId } = await create({ kind: 'table', content: createCsv(PASSWORD) });
  expect(Object.values(await read({ artifactId }))[0] === createCsv(REDACTION_PLACEHOLDER)).toBe(true);
});

import { expect } from '@playwright/test';
import { readStoredFiles } from './desktop.ts';
import { captureDownload } from './studio.ts';

/**
 * Configures a strict provider on the desktop. `ask` sends a message and waits for the scripted replies to
 * finish.
 */
export async function setUpChat(desktop, serve, { local = false, ...options } = {}) {
  const mock = await serve('chat', options);
  await desktop.addModel({ provider: 'OpenRouter', ...mock.settings, local });
  return {
    mock,
    select: () => desktop.selectModel(mock.model),
    sent: () => mock.getChatRequests().at(-1).raw,
    ask: async (message, ...replies) => {
      const previousRequestCount = mock.getChatRequests().length;
      mock.script(...replies);
      await desktop.sendMessage(message);
      await expect
        .poll(() => mock.getChatRequests().length)
        .toBeGreaterThanOrEqual(previousRequestCount + Math.max(1, replies.length));
      await desktop.waitUntilIdle();
    },
  };
}

export const LOCAL_MODEL_OPTIONS = { local: true, models: ['local-model'] };

export const getComposer = (desktop) => desktop.echo.getByRole('textbox', { name: 'Message' });

export const clickEchoButton = (desktop, name) =>
  desktop.echo.getByRole('button', { name, exact: true }).last().click();

export async function readStoredConversations(page) {
  return Object.values(await readStoredFiles(page, '/user/conversations')).map((text) => JSON.parse(text));
}

export function exportConversation(desktop, format) {
  return captureDownload(desktop.page, () => desktop.choose('More', `Export as ${format}`));
}

export function importConversations(desktop, ...contents) {
  const files = contents.map((content, index) => ({
    name: `chat-${index}.json`,
    mimeType: 'application/json',
    buffer: Buffer.from(content),
  }));
  return desktop.echo.getByLabel('Conversations to import').setInputFiles(files);
}

/** Sets the data class of the artifact on the latest card, in the Studio. */
export async function classifyArtifact(desktop, title, dataClass) {
  await desktop.log.getByRole('button', { name: title }).last().click();
  const studio = desktop.window('Artifact Studio');
  await studio.getByLabel('Data class').selectOption(dataClass);
  await expect(studio.locator('[data-live-region="title"]')).toContainText('Revision 2');
  await desktop.raiseWindow('AI Echo');
}

/** Replaces the only stored conversation, as the first release would have written it, and reloads. */
export async function rewriteAsFirstRelease(page, fields = {}) {
  const [conversation] = await readStoredConversations(page);
  const addedFields = [
    'destinationVersion',
    'unraisedTurnCount',
    'madePrivateAtTurn',
    'privateSources',
    'fileIds',
    'untrusted',
  ];
  const content = JSON.stringify({ ...conversation, ...fields }, (key, value) =>
    addedFields.includes(key) ? undefined : value,
  );
  await page.evaluate(
    async ([path, content, dataClass]) => {
      const toPromise = (request) =>
        new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
      const bytes = new TextEncoder().encode(content);
      const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)).toHex();
      const database = await toPromise(indexedDB.open('webgpu-os:desktop'));
      const transaction = database.transaction(['entries', 'bodies'], 'readwrite');
      const entries = transaction.objectStore('entries');
      // That release stored neither ids nor authors.
      for (const { fileId: _fileId, author: _author, ...entry } of await toPromise(entries.getAll()))
        entries.put(entry.path === path ? { ...entry, dataClass, hash, size: bytes.length } : entry);
      transaction.objectStore('bodies').put(content, path);
      await new Promise((resolve) => transaction.addEventListener('complete', resolve));
      database.close();
    },
    [`/user/conversations/${conversation.id}.json`, content, JSON.parse(content).dataClass],
  );
  await page.reload();
}

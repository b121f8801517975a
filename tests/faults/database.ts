// Reads and writes a whole IndexedDB database as plain data, bypassing the storage plugin.
import { openDB } from 'idb';

const encodeBody = (body) =>
  body instanceof Uint8Array
    ? { bytes: body.toBase64() }
    : body?.deflated
      ? { ...body, deflated: new Uint8Array(body.deflated).toBase64() }
      : body;
const decodeBody = (body) =>
  body.bytes
    ? Uint8Array.fromBase64(body.bytes)
    : body.deflated
      ? { ...body, deflated: Uint8Array.fromBase64(body.deflated).buffer }
      : body;

/** Returns every row as `{ [path]: { entry, body } }`. */
export async function dumpDatabase(name) {
  const database = await openDB(`webgpu-os:${name}`);
  const transaction = database.transaction(['entries', 'bodies']);
  const bodies = transaction.objectStore('bodies');
  const [entries, paths, contents] = await Promise.all([
    transaction.objectStore('entries').getAll(),
    bodies.getAllKeys(),
    bodies.getAll(),
  ]);
  database.close();
  const rows = Object.fromEntries(entries.map((entry) => [entry.path, { entry }]));
  for (const [index, path] of paths.entries())
    rows[path] = { ...rows[path], body: encodeBody(contents[index]) };
  return rows;
}

/**
 * Creates a database from `rows` and returns its host name. Each plugin that encrypts secrets gets an
 * all-zero AES key.
 */
export async function createDatabase(rows) {
  const name = crypto.randomUUID();
  const key = await crypto.subtle.importKey('raw', new Uint8Array(32), 'AES-GCM', false, [
    'encrypt',
    'decrypt',
  ]);
  // The version 1 schema is hard-coded, so that a later version has to upgrade it.
  const database = await openDB(`webgpu-os:${name}`, 1, {
    upgrade(newDatabase, _oldVersion, _newVersion, upgradeTransaction) {
      newDatabase.createObjectStore('entries', { keyPath: 'path' }).createIndex('parent', 'parent');
      newDatabase.createObjectStore('bodies');
      newDatabase.createObjectStore('keys');
      for (const owner of ['models', 'mcp-client'])
        void upgradeTransaction.objectStore('keys').put(key, owner);
      for (const [path, { entry, body }] of Object.entries(rows)) {
        if (entry) void upgradeTransaction.objectStore('entries').put(entry);
        if (body !== undefined) void upgradeTransaction.objectStore('bodies').put(decodeBody(body), path);
      }
    },
  });
  database.close();
  return name;
}

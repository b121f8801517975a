// The providers that the operator has configured, in a database that tabs and injected scripts cannot open.
import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { decryptKey, encryptKey, type EncryptedKey } from '../../../lib/secrets/encrypted-keys.ts';
import { createSerialQueue } from '../../../lib/async/serial-queue.ts';
import { OsError } from '../../../microkernel/index.ts';
import { computeProviderId } from '../../../plugins/browser-bridge/model-protocol.ts';
import type { ExtensionProvider } from '../../../plugins/models/contract.ts';
import type { ProviderServer } from '../../../plugins/models/send.ts';
import { getHostPermissions, parseProviderEntry, type ProviderEntry } from './entry.ts';
import { MAX_PROVIDERS } from './limits.ts';

interface StoredProvider {
  readonly providerId: string;
  readonly held: ExtensionProvider;
  /** `seal` is the non-extractable AES-GCM key that encrypts `sealed`. */
  readonly key: { readonly sealed: EncryptedKey; readonly seal: CryptoKey } | undefined;
}

interface ProviderDatabaseSchema extends DBSchema {
  providers: { key: string; value: StoredProvider };
}

export interface ListedProvider extends ExtensionProvider {
  readonly providerId: string;
  readonly hasKey: boolean;
  /** Whether the extension has the host permission for the provider's origin. */
  readonly allowed: boolean;
}

export const PROVIDER_NOT_FOUND_MESSAGE =
  'The extension holds no provider with this address and locality. Add it in the extension’s popup, or choose another in Settings.';

const enqueue = createSerialQueue();
let databasePromise: Promise<IDBPDatabase<ProviderDatabaseSchema>> | undefined;
const getDatabase = (): Promise<IDBPDatabase<ProviderDatabaseSchema>> =>
  (databasePromise ??= openDB<ProviderDatabaseSchema>('model-providers', 1, {
    upgrade: (newDatabase) => void newDatabase.createObjectStore('providers', { keyPath: 'providerId' }),
    terminated: () => (databasePromise = undefined),
  }));
const readStoredProviders = async (): Promise<StoredProvider[]> => (await getDatabase()).getAll('providers');

export async function listProviderConfigs(): Promise<ExtensionProvider[]> {
  return (await readStoredProviders()).map(({ held: config }) => config);
}

export async function listProviders(): Promise<ListedProvider[]> {
  return Promise.all(
    (await readStoredProviders()).map(async ({ providerId, held: config, key }) => ({
      ...config,
      providerId,
      hasKey: key !== undefined,
      allowed: await chrome.permissions.contains(getHostPermissions(config.baseUrl)),
    })),
  );
}

/** Upsert: adding an existing provider replaces its API key. */
export function addProvider(entry: ProviderEntry): Promise<void> {
  return enqueue(async () => {
    const { apiKey, ...config } = parseProviderEntry(entry);
    const providerId = await computeProviderId(config);
    const encryptionKey = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 256 }, false, [
      'encrypt',
      'decrypt',
    ]);
    const key = apiKey
      ? {
          seal: encryptionKey,
          sealed: await encryptKey(apiKey, new URL(config.baseUrl).origin, encryptionKey),
        }
      : undefined;
    await putProvider({ providerId, held: config, key });
  });
}

async function putProvider(provider: StoredProvider): Promise<void> {
  if (
    (await readStoredProviders()).filter((other) => other.providerId !== provider.providerId).length >=
    MAX_PROVIDERS
  )
    throw new OsError('limit', `At most ${MAX_PROVIDERS} providers can be held. Remove one first.`);
  await (await getDatabase()).put('providers', provider);
}

/** Only in memory, so that a removed key is in no storage and ends with the worker. */
let lastRemoved: StoredProvider | undefined;

export function removeProvider(providerId: string): Promise<void> {
  return enqueue(async () => {
    lastRemoved = await (await getDatabase()).get('providers', providerId);
    await (await getDatabase()).delete('providers', providerId);
  });
}

export function restoreProvider(providerId: string): Promise<void> {
  return enqueue(async () => {
    if (lastRemoved?.providerId !== providerId)
      throw new OsError('not-found', 'The extension no longer has the key. Add the provider again.');
    if (await (await getDatabase()).getKey('providers', providerId))
      throw new OsError('conflict', 'The provider was added again, and keeps its new key.');
    await putProvider(lastRemoved);
    lastRemoved = undefined;
  });
}

export async function resolveServer(providerId: string): Promise<ProviderServer> {
  const stored = await (await getDatabase()).get('providers', providerId);
  if (!stored) throw new OsError('not-found', PROVIDER_NOT_FOUND_MESSAGE);
  const { provider, baseUrl } = stored.held;
  const { origin } = new URL(baseUrl);
  if (!(await chrome.permissions.contains(getHostPermissions(baseUrl))))
    throw new OsError(
      'unavailable',
      `The extension may not reach ${origin}. Press Allow beside it in the extension’s popup.`,
    );
  const apiKey = stored.key && (await decryptKey(stored.key.sealed, origin, stored.key.seal));
  if (stored.key && apiKey === undefined)
    throw new OsError(
      'corrupt',
      `The key does not open for ${origin}. Enter it again in the extension’s popup.`,
    );
  return { provider, baseUrl, apiKey, fromExtension: true };
}

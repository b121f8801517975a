import { decryptKey, encryptKey, type EncryptedKey } from '../../lib/secrets/encrypted-keys.ts';
import { hasNewerVersion, parseStoredJson } from '../../lib/json/stored-json.ts';
import { OsError, type Environment, type SyscallInput } from '../../microkernel/index.ts';
import { UndoSlot, type ConfinedFiles } from '../storage/contract.ts';
import { parseBaseUrl } from './base-url.ts';
import type { Endpoint, listModels, saveEndpoint } from './contract.ts';
import { MAX_ENDPOINTS } from './limits.ts';
import { ENDPOINTS_PATH, EndpointsRecord, type StoredEndpoint } from './records.ts';
import type { ProviderServer } from './send.ts';

export function withoutKey({ key, ...endpoint }: StoredEndpoint): Endpoint {
  return { ...endpoint, hasKey: key !== undefined };
}

/** The operator's endpoints, stored outside `/user` so that no file syscall or backup can reach them. */
export class EndpointStore {
  readonly lastRemoval = new UndoSlot();
  readonly #files: ConfinedFiles;
  readonly #environment: Environment;

  constructor(files: ConfinedFiles, environment: Environment) {
    this.#files = files;
    this.#environment = environment;
  }

  async list(): Promise<StoredEndpoint[]> {
    return (await this.#load()).endpoints;
  }

  async get(endpointId: string): Promise<StoredEndpoint> {
    return findEndpoint(await this.list(), endpointId);
  }

  async resolveServer({
    provider,
    baseUrl,
    key,
  }: Pick<StoredEndpoint, 'provider' | 'baseUrl' | 'key'>): Promise<ProviderServer> {
    const { origin } = new URL(baseUrl);
    const apiKey = key && (await decryptKey(key, origin, await this.#files.getEncryptionKey()));
    if (key && apiKey === undefined)
      throw new OsError('corrupt', `The stored key does not open for ${origin}. Enter it again in Settings.`);
    return { provider, baseUrl, apiKey };
  }

  /** Unsaved settings may use the saved key under the same rule as `save`: only for the same origin. */
  async resolveDraftServer({
    endpointId,
    provider,
    apiKey,
    ...draft
  }: SyscallInput<typeof listModels>): Promise<ProviderServer> {
    const baseUrl = parseBaseUrl(draft.baseUrl);
    if (apiKey !== undefined || endpointId === undefined) return { provider, baseUrl, apiKey };
    return this.resolveServer({
      provider,
      baseUrl,
      key: getReusableKey(await this.get(endpointId), baseUrl),
    });
  }

  async save({
    apiKey,
    endpointId,
    ...settings
  }: SyscallInput<typeof saveEndpoint>): Promise<StoredEndpoint> {
    const { endpoints, hash } = await this.#load(true);
    const previous = endpointId === undefined ? undefined : findEndpoint(endpoints, endpointId);
    if (!previous) assertCapacity(endpoints);
    const baseUrl = parseBaseUrl(settings.baseUrl);
    const { origin } = new URL(baseUrl);
    if (settings.viaExtension && apiKey)
      throw new OsError('invalid-input', 'The extension holds this provider’s key. Enter it in its popup.');
    const existingKey =
      apiKey === undefined && previous && !settings.viaExtension
        ? getReusableKey(previous, baseUrl)
        : undefined;
    const key = apiKey ? await encryptKey(apiKey, origin, await this.#files.getEncryptionKey()) : existingKey;
    const destinationChanged =
      previous && (previous.baseUrl !== baseUrl || previous.locality !== settings.locality);
    const savedEndpoint = {
      ...settings,
      baseUrl,
      key,
      endpointId: endpointId ?? this.#environment.randomHex(8),
      destinationVersion: destinationChanged
        ? (previous.destinationVersion ?? 0) + 1
        : previous?.destinationVersion,
    };
    await this.#write(
      previous ? endpoints.with(endpoints.indexOf(previous), savedEndpoint) : [...endpoints, savedEndpoint],
      hash,
    );
    return savedEndpoint;
  }

  async remove(endpointId: string): Promise<void> {
    const { endpoints, hash } = await this.#load();
    const removedEndpoint = findEndpoint(endpoints, endpointId);
    await this.#write(
      endpoints.filter((endpoint) => endpoint !== removedEndpoint),
      hash,
    );
    this.lastRemoval.set(endpointId, async () => {
      const current = await this.#load();
      assertCapacity(current.endpoints);
      await this.#write(
        current.endpoints.toSpliced(endpoints.indexOf(removedEndpoint), 0, removedEndpoint),
        current.hash,
      );
    });
  }

  /**
   * Only `save` sets `ignoreCorruption`. It overwrites a corrupt file, which has no readable data to lose.
   */
  async #load(ignoreCorruption = false): Promise<{ endpoints: StoredEndpoint[]; hash: string | null }> {
    const [file] = await this.#files.readMany([ENDPOINTS_PATH]);
    const record = file?.intact ? parseStoredJson(EndpointsRecord, file.content) : undefined;
    if (file?.intact && !record && hasNewerVersion(file.content))
      throw new OsError(
        'unavailable',
        'A newer release saved the models. Update to use them; they were left untouched.',
      );
    if (file && !record && !ignoreCorruption)
      throw new OsError('corrupt', 'The saved models are damaged. Add them again in Settings.');
    return { endpoints: record?.endpoints ?? [], hash: file?.hash ?? null };
  }

  #write(endpoints: StoredEndpoint[], expectedHash: string | null): Promise<void> {
    const record: EndpointsRecord = { format: 'webgpu-os-model-endpoints', version: 1, endpoints };
    return this.#files.transact([
      {
        path: ENDPOINTS_PATH,
        expected: expectedHash,
        content: JSON.stringify(record),
        dataClass: 'restricted',
      },
    ]);
  }
}

function assertCapacity(endpoints: readonly StoredEndpoint[]): void {
  if (endpoints.length >= MAX_ENDPOINTS)
    throw new OsError('limit', `At most ${MAX_ENDPOINTS} endpoints can be saved. Remove one first.`);
}

function findEndpoint(endpoints: readonly StoredEndpoint[], endpointId: string): StoredEndpoint {
  const match = endpoints.find((endpoint) => endpoint.endpointId === endpointId);
  if (!match) throw new OsError('not-found', 'That model endpoint was removed. Choose another in Settings.');
  return match;
}

function getReusableKey(previous: StoredEndpoint, baseUrl: string): EncryptedKey | undefined {
  const [keyOrigin, origin] = [new URL(previous.baseUrl).origin, new URL(baseUrl).origin];
  if (previous.key && keyOrigin !== origin)
    throw new OsError('invalid-input', `The saved key belongs to ${keyOrigin}. Enter the key for ${origin}.`);
  return previous.key;
}

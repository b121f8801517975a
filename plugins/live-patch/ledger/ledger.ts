import type {
  IntegrityCheckedFile,
  ConfinedFiles,
  StorageEntry,
  FileChange,
} from '../../storage/contract.ts';
import { MAX_HEADS, MAX_LEDGER_BYTES, MAX_LEDGER_RECORDS, MAX_EAGER_RECORDS } from '../engine/limits.ts';
import {
  getCheckpointPath,
  CHECKPOINTS_DIRECTORY,
  createEmptyLedger,
  getHeadPath,
  HEADS_DIRECTORY,
  isFromNewerRelease,
  PATCHES_DIRECTORY,
  getPatchPath,
  getReceiptPath,
  RECEIPTS_DIRECTORY,
  verifyHead,
  findCoveringSurfaces,
  verifyArchive,
  verifyLedger,
  verifySurface,
  type LedgerPatch,
  type SurfaceLedger,
} from '../records.ts';

const RECORD_DIRECTORIES = [HEADS_DIRECTORY, PATCHES_DIRECTORY, RECEIPTS_DIRECTORY];

const describeMissingCheckpoint = (sha256: string): string => `${getCheckpointPath(sha256)} is missing`;

/** This tab's verified copy of `/user/live-patches`. Hold a surface's lock to refresh or advance it. */
export class Ledger {
  /**
   * Corruption that cannot be attributed to one surface. While it is set, nothing is previewed or replayed.
   */
  unscopedError: string | undefined;
  readonly #storage: ConfinedFiles;
  /**
   * Each surface's files are replaced atomically, so that reloading one surface cannot race with another's
   * write.
   */
  readonly #surfaces = new Map<string, { ledger: SurfaceLedger; files: Map<string, IntegrityCheckedFile> }>();

  #unloadedSurfaceIds: readonly string[] = [];

  constructor(storage: ConfinedFiles) {
    this.#storage = storage;
  }

  get surfaceIds(): string[] {
    return [...this.#surfaces.keys()];
  }

  getSurface(surfaceId: string): SurfaceLedger {
    return this.#surfaces.get(surfaceId)?.ledger ?? createEmptyLedger(surfaceId);
  }

  find(patchId: string): { surface: SurfaceLedger; patch: LedgerPatch } | undefined {
    for (const { ledger } of this.#surfaces.values()) {
      const patch = ledger.patches.get(patchId);
      if (patch) return { surface: ledger, patch };
    }
    return undefined;
  }

  withLock<Value>(surfaceId: string, callback: () => Promise<Value>): Promise<Value> {
    return this.#storage.withLock(surfaceId, callback);
  }

  /**
   * Loads everything, unless there are more than `MAX_EAGER_RECORDS` records and the heads reference them
   * all. Loading is then lazy: `refresh` verifies a surface before any of its patches is applied, and
   * `loadRemaining` verifies the rest.
   */
  async open(): Promise<void> {
    const { isOversized, checkpoints, entries } = await this.#listEntries();
    const hasManyRecords = !isOversized && entries.length > MAX_EAGER_RECORDS;
    const unloadedSurfaceIds =
      hasManyRecords &&
      (await findCoveringSurfaces(entries, checkpoints, await this.#storage.readTrees([HEADS_DIRECTORY])));
    if (unloadedSurfaceIds) this.#unloadedSurfaceIds = unloadedSurfaceIds;
    else await this.load();
  }

  get isFullyLoaded(): boolean {
    return this.#unloadedSurfaceIds.length === 0;
  }

  /** Call it with no lock held. */
  async loadRemaining(): Promise<void> {
    for (const surfaceId of this.#unloadedSurfaceIds)
      await this.withLock(surfaceId, () => this.refresh(surfaceId));
    this.#unloadedSurfaceIds = [];
  }

  /**
   * Reads and verifies every file, and caches the result for `surfaceIds` (default: all). Returns the files
   * that belong to no surface.
   */
  async load(surfaceIds?: readonly string[]): Promise<IntegrityCheckedFile[]> {
    const { isOversized, checkpoints } = await this.#listEntries();
    // Heads alone are enough to roll patches back.
    const loadedFiles = await this.#storage.readTrees(isOversized ? [HEADS_DIRECTORY] : RECORD_DIRECTORIES);
    const files = new Map(loadedFiles.map((file) => [file.path, file]));
    const { surfaces, strays } = await verifyLedger(files);

    for (const surfaceId of surfaceIds ?? surfaces.keys()) {
      const ledger = surfaces.get(surfaceId) ?? createEmptyLedger(surfaceId);
      if (this.#retainCachedHead(ledger, files)) continue;
      const sha256 = ledger.head?.checkpoint?.sha256;
      // Another tab may have written it since the listing.
      if (
        sha256 &&
        !checkpoints.has(getCheckpointPath(sha256)) &&
        !(await this.#storage.readMany([getCheckpointPath(sha256)]))[0]
      ) {
        ledger.errors.push(describeMissingCheckpoint(sha256));
      }
      this.#cacheSurface(ledger, files);
    }
    this.unscopedError = isOversized
      ? 'the stored patches exceed the limits'
      : strays[0] && `${strays[0]} belongs to no surface`;
    return strays.flatMap((path) => files.get(path) ?? []);
  }

  /** Reloads the head, which another tab may have updated, and reads only the new records. */
  async refresh(surfaceId: string): Promise<void> {
    const cached = this.#surfaces.get(surfaceId);
    const [headFile] = await this.#storage.readMany([getHeadPath(surfaceId)]);
    const cachedHead = cached?.files.get(getHeadPath(surfaceId));
    if (headFile?.hash === cachedHead?.hash && headFile?.intact === cachedHead?.intact) return;

    const head = headFile && (await verifyHead(surfaceId, headFile));
    if (!head || cached?.ledger.orphans.length) {
      await this.load([surfaceId]);
      return;
    }
    const files = new Map(cached?.files).set(headFile.path, headFile);
    const outdatedFiles = [...head.carried, ...head.transitions]
      .flatMap(({ patchId, recordSha256, receiptId, receiptSha256 }) => [
        { path: getPatchPath(patchId), hash: recordSha256 },
        { path: getReceiptPath(receiptId), hash: receiptSha256 },
      ])
      .filter(({ path, hash }) => files.get(path)?.hash !== hash || !files.get(path)?.intact);
    for (const file of await this.#storage.readMany(outdatedFiles.map(({ path }) => path)))
      if (file) files.set(file.path, file);
    const ledger = await verifySurface(surfaceId, files);
    const checkpointError = head.checkpoint && describeMissingCheckpoint(head.checkpoint.sha256);
    if (checkpointError && cached?.ledger.errors.includes(checkpointError))
      ledger.errors.push(checkpointError);
    this.#cacheSurface(ledger, files);
  }

  /** One compare-and-swap transaction. `refresh` afterwards reads it back. */
  store(changes: readonly FileChange[]): Promise<void> {
    return this.#storage.transact(changes);
  }

  loadArchive(surfaceId: string): Promise<{ patches: LedgerPatch[]; errors: string[] }> {
    return verifyArchive(
      this.getSurface(surfaceId),
      this.getFiles(surfaceId),
      async (path) => (await this.#storage.readMany([path]))[0],
    );
  }

  /**
   * Retains the cached, verified head if the stored one is corrupt and no record is newer than the cache. Its
   * patches can then still be rolled back, which also writes a valid head. Returns whether it was retained.
   */
  #retainCachedHead(
    { surfaceId, head, orphans, errors }: SurfaceLedger,
    loadedFiles: ReadonlyMap<string, IntegrityCheckedFile>,
  ): boolean {
    const cached = this.#surfaces.get(surfaceId);
    const corruptHead = loadedFiles.get(getHeadPath(surfaceId));
    if (
      head ||
      !corruptHead ||
      !cached?.ledger.head ||
      isFromNewerRelease(errors) ||
      !orphans.every((path) => cached.files.has(path))
    )
      return false;
    this.#cacheSurface(
      { ...cached.ledger, errors: errors.slice(0, 1) },
      new Map(cached.files).set(corruptHead.path, corruptHead),
    );
    return true;
  }

  async #listEntries(): Promise<{ entries: StorageEntry[]; checkpoints: Set<string>; isOversized: boolean }> {
    const listings = await Promise.all(
      [...RECORD_DIRECTORIES, CHECKPOINTS_DIRECTORY].map((directory) => this.#storage.list(directory)),
    );
    const entries = listings.slice(0, RECORD_DIRECTORIES.length).flat();
    const bytes = entries.reduce((sum, entry) => sum + (entry.kind === 'file' ? entry.size : 0), 0);
    return {
      entries,
      checkpoints: new Set(listings.at(-1)?.map(({ path }) => path)),
      isOversized:
        (listings[0]?.length ?? 0) > MAX_HEADS ||
        entries.length > MAX_LEDGER_RECORDS ||
        bytes > MAX_LEDGER_BYTES,
    };
  }

  getFiles(surfaceId: string): ReadonlyMap<string, IntegrityCheckedFile> {
    return this.#surfaces.get(surfaceId)?.files ?? new Map();
  }

  #cacheSurface(ledger: SurfaceLedger, sourceFiles: ReadonlyMap<string, IntegrityCheckedFile>): void {
    const paths = [
      getHeadPath(ledger.surfaceId),
      ...ledger.orphans,
      ...[...ledger.patches.values()].flatMap((patch) => patch.paths),
    ];
    const files = new Map(
      paths.flatMap((path) => sourceFiles.get(path) ?? []).map((file) => [file.path, file]),
    );
    if (files.size > 0) this.#surfaces.set(ledger.surfaceId, { ledger, files });
    else this.#surfaces.delete(ledger.surfaceId);
  }
}

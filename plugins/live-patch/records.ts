import { hasNewerVersion, parseStoredJson } from '../../lib/json/stored-json.ts';
import { toCanonicalJson, hashJson, sha256 } from '../../microkernel/index.ts';
import * as z from 'zod';
import { MAX_RECORD_BYTES } from './engine/limits.ts';
import {
  Checkpoint,
  getCheckpointPath,
  CHECKPOINTS_DIRECTORY,
  Head,
  getHeadPath,
  getActiveCommits,
  computeNextHeadHash,
  getPatchPath,
  PatchRecord,
  Receipt,
  getReceiptPath,
  RECOVERY_ARCHIVE_DIRECTORY,
  SurfaceId,
  parseHeadPath,
  getLedgerTip,
  type HeadTransition,
} from './formats.ts';

export * from './formats.ts';

export interface LedgerFile {
  readonly content: unknown;
  readonly hash: string;
  /** Whether `content` really has that hash. */
  readonly intact: boolean;
}
export type LedgerFiles = ReadonlyMap<string, LedgerFile>;

export interface LedgerPatch {
  readonly commit: HeadTransition;
  /** Undefined if it is corrupt. */
  readonly record: PatchRecord | undefined;
  readonly receipts: Receipt[];
  /** The paths of its record and receipts, valid or not. */
  readonly paths: string[];
  /** It was rolled back or has lapsed. Its last receipt's `action` says which. */
  rolledBack: boolean;
}

export interface SurfaceLedger {
  readonly surfaceId: string;
  /** Undefined if it is missing or corrupt. */
  readonly head: Head | undefined;
  /** In `headRevision` order. */
  readonly patches: ReadonlyMap<string, LedgerPatch>;
  /** Paths of records that reference this surface, but that its head does not reference. */
  readonly orphans: string[];
  /** Validation errors. Any error quarantines the surface. */
  readonly errors: string[];
}

/**
 * Omits checkpoints, which `verifyArchive` reads, and the files that a recovery moved to the set-aside
 * directory.
 */
export function withoutArchive(files: LedgerFiles): LedgerFiles {
  return new Map(
    [...files].filter(
      ([path]) => !path.startsWith(CHECKPOINTS_DIRECTORY) && !path.startsWith(RECOVERY_ARCHIVE_DIRECTORY),
    ),
  );
}

/** Verifies heads, patches and receipts. `strays` are files that cannot be tied to any surface. */
export async function verifyLedger(
  files: LedgerFiles,
): Promise<{ surfaces: Map<string, SurfaceLedger>; strays: string[] }> {
  const surfaceIdsWithHead = [...files.keys()].flatMap((path) => parseHeadPath(path) ?? []);
  const verified = await Promise.all(surfaceIdsWithHead.map((surfaceId) => verifySurface(surfaceId, files)));
  const surfaces = new Map(verified.map((surface) => [surface.surfaceId, surface]));
  const referencedPaths = new Set(
    verified.flatMap(({ surfaceId, patches }) => [
      getHeadPath(surfaceId),
      ...[...patches.values()].flatMap(({ paths }) => paths),
    ]),
  );
  const strays: string[] = [];
  for (const [path, { content }] of files) {
    if (referencedPaths.has(path)) continue;
    const surfaceId = parseStoredJson(z.object({ surfaceId: SurfaceId }), content)?.surfaceId;
    if (surfaceId === undefined) {
      strays.push(path);
      continue;
    }
    const surface = surfaces.get(surfaceId) ?? createEmptyLedger(surfaceId);
    surfaces.set(surfaceId, surface);
    surface.orphans.push(path);
    surface.errors.push(`${path} is not named by the surface’s head`);
  }
  return { surfaces, strays };
}

/**
 * The heads' surface ids, if every head is valid, its checkpoint exists, and together they reference all
 * `entries`.
 */
export async function findCoveringSurfaces(
  entries: readonly { readonly path: string }[],
  checkpoints: ReadonlySet<string>,
  headFiles: readonly (LedgerFile & { readonly path: string })[],
): Promise<string[] | undefined> {
  const referencedPaths = new Set<string>();
  const surfaceIds: string[] = [];
  for (const file of headFiles) {
    const head = await verifyHead(parseHeadPath(file.path) ?? '', file);
    if (!head || (head.checkpoint && !checkpoints.has(getCheckpointPath(head.checkpoint.sha256))))
      return undefined;
    surfaceIds.push(head.surfaceId);
    referencedPaths.add(file.path);
    for (const { patchId, receiptId } of [...head.carried, ...head.transitions])
      referencedPaths.add(getPatchPath(patchId)).add(getReceiptPath(receiptId));
  }
  return entries.every(({ path }) => referencedPaths.has(path)) ? surfaceIds : undefined;
}

export function createEmptyLedger(surfaceId: string): SurfaceLedger {
  return { surfaceId, head: undefined, patches: new Map(), orphans: [], errors: [] };
}

export async function verifySurface(surfaceId: string, files: LedgerFiles): Promise<SurfaceLedger> {
  const path = getHeadPath(surfaceId);
  const file = files.get(path);
  if (!file) return createEmptyLedger(surfaceId);
  const head = await verifyHead(surfaceId, file);
  if (!head) return { ...createEmptyLedger(surfaceId), errors: [`${path} ${describeFileError(file)}`] };

  const patches = new Map<string, LedgerPatch>();
  const errors: string[] = [];
  for (const transition of [...head.carried, ...head.transitions]) {
    const { action, patchId, receiptId } = transition;
    if (action === 'commit') {
      const recordFile = files.get(getPatchPath(patchId));
      const record = await verifyRecord(transition, surfaceId, recordFile);
      if (!record) errors.push(`${getPatchPath(patchId)} ${describeFileError(recordFile)}`);
      patches.set(patchId, {
        commit: transition,
        record,
        receipts: [],
        paths: [getPatchPath(patchId)],
        rolledBack: false,
      });
    }
    const patch = patches.get(patchId);
    const receiptFile = files.get(getReceiptPath(receiptId));
    const receipt = await verifyReceipt(transition, surfaceId, receiptFile);
    if (!receipt) errors.push(`${getReceiptPath(receiptId)} ${describeFileError(receiptFile)}`);
    if (!patch) continue;
    patch.paths.push(getReceiptPath(receiptId));
    patch.rolledBack = action !== 'commit';
    if (receipt) patch.receipts.push(receipt);
  }
  return { surfaceId, head, patches, orphans: [], errors };
}

/** Prefixes an error that the operator has already resolved with a recovery. */
export const RECOVERED_ERROR_PREFIX = 'Set aside by a recovery: ';

/** Verifies a surface's chain of checkpoints, newest first, and returns the patches that they contain. */
export async function verifyArchive(
  current: SurfaceLedger,
  liveFiles: LedgerFiles,
  readFile: (path: string) => Promise<LedgerFile | undefined>,
): Promise<{ patches: LedgerPatch[]; errors: string[] }> {
  const { surfaceId } = current;
  const files = new Map(liveFiles);
  const patches: LedgerPatch[] = [];
  const errors: string[] = [];
  for (let laterHead = current.head; laterHead?.checkpoint;) {
    const path = getCheckpointPath(laterHead.checkpoint.sha256);
    const file = await readFile(path);
    const checkpoint =
      file?.intact && file.hash === laterHead.checkpoint.sha256 && parseStoredJson(Checkpoint, file.content);
    if (!checkpoint) return { patches, errors: [...errors, `${path} ${describeFileError(file)}`] };

    files.delete(getHeadPath(surfaceId));
    for (const [archivedPath, content] of Object.entries(checkpoint.files)) {
      files.set(archivedPath, { content, hash: await sha256(content), intact: true });
    }
    const previousLedger = await verifySurface(surfaceId, files);
    const archivedPatches = [...previousLedger.patches.values()].filter(
      ({ commit }) => getPatchPath(commit.patchId) in checkpoint.files,
    );
    patches.push(...archivedPatches.toReversed().map((patch) => ({ ...patch, rolledBack: true })));
    if (checkpoint.problems.length > 0) {
      errors.push(...checkpoint.problems.map((error) => RECOVERED_ERROR_PREFIX + error));
    } else {
      const isContiguous =
        getLedgerTip(previousLedger.head).head === laterHead.checkpoint.head &&
        toCanonicalJson(getActiveCommits(previousLedger.head)) === toCanonicalJson(laterHead.carried);
      errors.push(
        ...previousLedger.errors,
        ...(isContiguous ? [] : [`${path} does not join the history after it`]),
      );
    }
    laterHead = previousLedger.head;
  }
  return { patches, errors };
}

const NEWER_RELEASE_MESSAGE = 'was written by a newer release';

export function isFromNewerRelease(errors: readonly string[]): boolean {
  return errors.some((error) => error.endsWith(NEWER_RELEASE_MESSAGE));
}

function describeFileError(file: LedgerFile | undefined): string {
  if (!file) return 'is missing';
  return hasNewerVersion(file.content) ? NEWER_RELEASE_MESSAGE : 'was changed or damaged';
}

export async function verifyHead(surfaceId: string, file: LedgerFile): Promise<Head | undefined> {
  const head = await parseHead(file);
  if (head?.surfaceId !== surfaceId) return undefined;
  let tip = getLedgerTip({ ...head, transitions: [] });
  for (const transition of head.transitions) {
    if (transition.parentHead !== tip.head || transition.headRevision !== tip.revision + 1) return undefined;
    tip = { revision: transition.headRevision, head: transition.head };
  }
  return head;
}

async function verifyRecord(
  commit: HeadTransition,
  surfaceId: string,
  file: LedgerFile | undefined,
): Promise<PatchRecord | undefined> {
  const record = file?.hash === commit.recordSha256 ? await parseRecord(file) : undefined;
  if (record?.surfaceId !== surfaceId) return undefined;
  const { patchId, patchHash, head, candidate } = record;
  return hasMatchingFields(
    { patchId, patchHash, head, parentHead: candidate.parentHead, headRevision: candidate.headRevision },
    commit,
  )
    ? record
    : undefined;
}

async function verifyReceipt(
  { receiptSha256, ...step }: HeadTransition,
  surfaceId: string,
  file: LedgerFile | undefined,
): Promise<Receipt | undefined> {
  const receipt = file?.hash === receiptSha256 ? await parseReceipt(file) : undefined;
  return receipt && hasMatchingFields({ ...step, surfaceId }, receipt) ? receipt : undefined;
}

function hasMatchingFields<Fields extends object>(expected: Fields, actual: NoInfer<Fields>): boolean {
  return (Object.keys(expected) as (keyof Fields)[]).every((key) => expected[key] === actual[key]);
}

/**
 * Returns a parser that validates a file's own hashes and memoizes the result, so a new head costs only its
 * new records.
 */
function createCachedParser<Schema extends z.ZodType>(
  schema: Schema,
  isValid: (record: z.output<Schema>) => Promise<boolean>,
): (file: LedgerFile) => Promise<z.output<Schema> | undefined> {
  const cache = new WeakMap<LedgerFile, z.output<Schema> | undefined>();
  return async (file) => {
    if (!cache.has(file)) {
      const isReadable =
        file.intact && typeof file.content === 'string' && file.content.length <= MAX_RECORD_BYTES;
      const record = isReadable ? parseStoredJson(schema, file.content) : undefined;
      cache.set(
        file,
        record !== undefined && (await isValid(record).catch(() => false)) ? record : undefined,
      );
    }
    return cache.get(file);
  };
}

const parseHead = createCachedParser(Head, async ({ seal, ...fields }) => seal === (await hashJson(fields)));
const parseReceipt = createCachedParser(
  Receipt,
  async (receipt) => receipt.head === (await computeNextHeadHash(receipt)),
);
const parseRecord = createCachedParser(PatchRecord, async (record) => {
  const {
    format: _format,
    version: _version,
    committedAt: _at,
    head: _head,
    activation,
    patchHash,
    ...staged
  } = record;
  return activation.patchHash === patchHash && patchHash === (await hashJson(staged));
});

import { hashJson, OsError, type Principal } from '../../../microkernel/index.ts';
import { computeDigest, type IntegrityCheckedFile, type FileChange } from '../../storage/contract.ts';
import type { Ledger } from './ledger.ts';
import {
  getCheckpointPath,
  getHeadPath,
  getActiveCommits,
  computeNextHeadHash,
  getPatchPath,
  getReceiptPath,
  getLedgerTip,
  RECOVERY_ARCHIVE_DIRECTORY,
  type ActivationProof,
  type Checkpoint,
  type Head,
  type LedgerFiles,
  type LedgerPatch,
  type PatchRecord,
  type Receipt,
  type StagedPatch,
  type SurfaceLedger,
} from '../records.ts';

export interface ReceiptContext {
  readonly by: Principal;
  readonly approvalDigest: string | undefined;
  readonly at: number;
  readonly createReceiptId: () => string;
}

const serializeRecord = (record: unknown): string => `${JSON.stringify(record, null, 2)}\n`;

/** Collects the file changes of one head update, which storage then writes in one transaction. */
export class LedgerTransaction {
  readonly receipts: Receipt[] = [];
  readonly #changes: FileChange[] = [];
  readonly #ledger: Ledger;
  readonly #surface: SurfaceLedger;
  readonly #files: LedgerFiles;
  #head: Head;

  constructor(ledger: Ledger, surfaceId: string) {
    const surface = ledger.getSurface(surfaceId);
    this.#ledger = ledger;
    this.#surface = surface;
    this.#files = ledger.getFiles(surfaceId);
    const emptyHead: Head = {
      format: 'webgpu-os-live-patch-head-v1',
      version: 1,
      surfaceId,
      checkpoint: null,
      carried: [],
      transitions: [],
      seal: '',
    };
    this.#head = surface.head ?? emptyHead;
  }

  async commit(
    staged: StagedPatch,
    activation: ActivationProof,
    receiptContext: ReceiptContext,
  ): Promise<void> {
    const { patchId, surfaceId, candidate } = staged;
    const { patchHash } = activation;
    if (candidate.parentHead !== getLedgerTip(this.#head).head) {
      throw new OsError(
        'conflict',
        'Another change reached this surface first. Inspect it and stage the patch again.',
      );
    }
    const head = await computeNextHeadHash({ ...candidate, surfaceId, action: 'commit', patchId, patchHash });
    const record: PatchRecord = {
      format: 'webgpu-os-live-patch-v1',
      version: 1,
      ...staged,
      patchHash,
      activation,
      committedAt: receiptContext.at,
      head,
    };
    const recordSha256 = await this.#addRecord(() => getPatchPath(patchId), record);
    await this.#appendTransition(
      { action: 'commit', patchId, patchHash, recordSha256 },
      staged.operations.length,
      receiptContext,
    );
  }

  rollBack(
    { commit: { patchId, patchHash, recordSha256 }, record, receipts }: LedgerPatch,
    receiptContext: ReceiptContext,
    action: 'rollback' | 'lapse' = 'rollback',
  ): Promise<void> {
    const operationCount = record?.operations.length ?? receipts[0]?.operationCount ?? 0;
    return this.#appendTransition(
      { action, patchId, patchHash, recordSha256 },
      operationCount,
      receiptContext,
    );
  }

  /**
   * Moves the head, and every record that is invalid or inactive, into one checkpoint file. Call it before
   * adding a transition.
   */
  async addCheckpoint(): Promise<void> {
    const { surfaceId, head, patches, orphans, errors } = this.#surface;
    const retainedIds = new Set<string>();
    for (const { patchId } of getActiveCommits(head)) {
      const { record, receipts } = patches.get(patchId) ?? {};
      if (
        record &&
        receipts?.length === 1 &&
        record.dependsOn.every((dependencyId) => retainedIds.has(dependencyId))
      )
        retainedIds.add(patchId);
    }
    const archivedPaths = [
      ...orphans,
      ...[...patches].flatMap(([patchId, { paths }]) => (retainedIds.has(patchId) ? [] : paths)),
    ];
    const files: Checkpoint['files'] = {};
    for (const path of [getHeadPath(surfaceId), ...archivedPaths]) {
      const file = this.#files.get(path);
      if (!file) continue;
      files[path] = (
        file.content instanceof Uint8Array ? new TextDecoder().decode(file.content) : String(file.content)
      ).toWellFormed();
      if (path !== getHeadPath(surfaceId)) this.#changes.push({ path, expected: file.hash, remove: true });
    }
    const checkpoint: Checkpoint = {
      format: 'webgpu-os-live-patch-checkpoint-v1',
      version: 1,
      surfaceId,
      files,
      problems: errors,
    };
    const hash = await this.#addRecord(getCheckpointPath, checkpoint);
    const { revision, head: tip } = getLedgerTip(head);
    const carried = getActiveCommits(head).filter(({ patchId }) => retainedIds.has(patchId));
    this.#head = {
      ...this.#head,
      checkpoint: { sha256: hash, revision, head: tip },
      carried,
      transitions: [],
    };
  }

  /** For a surface with no active commits: moves all its history into one checkpoint and deletes its head. */
  async archiveSurface(): Promise<void> {
    await this.addCheckpoint();
    const path = getHeadPath(this.#head.surfaceId);
    await this.#ledger.store([
      ...this.#changes,
      { path, expected: this.#files.get(path)?.hash ?? null, remove: true },
    ]);
  }

  /** Writes the head last, with a compare-and-swap on the hash that was read. */
  async store(): Promise<void> {
    const { seal: _previousSeal, ...fields } = this.#head;
    const path = getHeadPath(fields.surfaceId);
    const content = serializeRecord({ ...fields, seal: await hashJson(fields) });
    await this.#ledger.store([
      ...this.#changes,
      { path, expected: this.#files.get(path)?.hash ?? null, content },
    ]);
  }

  /** Returns the new file's hash. */
  async #addRecord(getPath: (hash: string) => string, record: unknown): Promise<string> {
    const content = serializeRecord(record);
    const digest = await computeDigest(content);
    this.#changes.push({ path: getPath(digest.hash), expected: null, content, digest });
    return digest.hash;
  }

  async #appendTransition(
    subject: Pick<Receipt, 'action' | 'patchId' | 'patchHash' | 'recordSha256'>,
    operationCount: number,
    { by, approvalDigest, at, createReceiptId }: ReceiptContext,
  ): Promise<void> {
    const { surfaceId, transitions } = this.#head;
    const tip = getLedgerTip(this.#head);
    const base = { ...subject, parentHead: tip.head, headRevision: tip.revision + 1 };
    const step = {
      ...base,
      head: await computeNextHeadHash({ ...base, surfaceId }),
      receiptId: createReceiptId(),
    };
    const receipt: Receipt = {
      format: 'webgpu-os-live-patch-receipt-v1',
      version: 1,
      ...step,
      surfaceId,
      operationCount,
      at,
      by,
      ...(approvalDigest && { approvalDigest }),
    };
    this.receipts.push(receipt);
    const receiptSha256 = await this.#addRecord(() => getReceiptPath(step.receiptId), receipt);
    this.#head = {
      ...this.#head,
      transitions: [...transitions, { ...step, receiptSha256 }],
    };
  }
}

/** Moves files that belong to no surface into `directory` under the set-aside directory. */
export async function moveOrphanedFiles(
  ledger: Ledger,
  strays: readonly IntegrityCheckedFile[],
  directory: string,
): Promise<void> {
  const moves = strays.flatMap(({ path, hash, content }): FileChange[] => [
    { path, expected: hash, remove: true },
    {
      path: `${RECOVERY_ARCHIVE_DIRECTORY}/${directory}/${path.split('/').slice(3).join('/')}`,
      expected: null,
      content,
    },
  ]);
  if (moves.length > 0) await ledger.store(moves);
}

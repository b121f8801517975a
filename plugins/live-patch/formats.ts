import * as z from 'zod';
import { hashJson, PRINCIPAL_KINDS, Sha256, toBytes } from '../../microkernel/index.ts';
import { PatchOperation } from './engine/operations/operations.ts';
import { TargetBinding, PatchChange } from './engine/operations/schema.ts';

export const LEDGER_TREE = '/user/live-patches';
export const HEADS_DIRECTORY = `${LEDGER_TREE}/heads`;
export const PATCHES_DIRECTORY = `${LEDGER_TREE}/patches`;
export const RECEIPTS_DIRECTORY = `${LEDGER_TREE}/receipts`;
export const CHECKPOINTS_DIRECTORY = `${LEDGER_TREE}/checkpoints`;
export const RECOVERY_ARCHIVE_DIRECTORY = `${LEDGER_TREE}/set-aside`;

export const getHeadPath = (surfaceId: string): string =>
  `${HEADS_DIRECTORY}/${toBytes(surfaceId).toHex()}.json`;
export const getPatchPath = (patchId: string): string => `${PATCHES_DIRECTORY}/${patchId}.json`;
export const getReceiptPath = (receiptId: string): string => `${RECEIPTS_DIRECTORY}/${receiptId}.json`;
export const getCheckpointPath = (sha256: string): string => `${CHECKPOINTS_DIRECTORY}/${sha256}.json`;

export function parseHeadPath(path: string): string | undefined {
  const hex = /^\/((?:[0-9a-f]{2})+)\.json$/.exec(
    path.startsWith(HEADS_DIRECTORY) ? path.slice(HEADS_DIRECTORY.length) : '',
  )?.[1];
  return SurfaceId.safeParse(hex?.replaceAll(/../g, (byte) => String.fromCharCode(parseInt(byte, 16)))).data;
}

export const SurfaceId = z
  .string()
  .regex(
    /^(?:app:[\w.-]{1,64}|shell:(?:desktop|taskbar)|browser:\d{1,12})$/,
    'expected a full surface id, such as app:os.dashboard or shell:taskbar',
  );
export const PatchId = z.string().regex(/^live_[\w-]{1,80}$/, 'expected a patch id, which starts with live_');

export const isTabSurfaceId = (surfaceId: string): boolean => surfaceId.startsWith('browser:');

/** One page in a tab. `epoch` increments on each same-document navigation. */
export const TabPageIdentity = z.strictObject({ documentId: z.string().max(64), epoch: z.int() });
export type TabPageIdentity = z.infer<typeof TabPageIdentity>;

/** The extension's hash of a patch's operations and of the exact state of their targets. */
export const TargetProof = z.strictObject({
  format: z.literal('webgpu-os-browser-live-target-precondition-v1'),
  page: TabPageIdentity,
  hash: Sha256,
});
export type TargetProof = z.infer<typeof TargetProof>;

const Author = z.strictObject({ kind: z.enum(PRINCIPAL_KINDS), id: z.string(), title: z.string() });
const CausalBase = { parentHead: Sha256.nullable(), headRevision: z.int().positive() };

/** Evidence of what a patch was compiled against. Each hash of page content is keyed with the patch's salt. */
export const CandidateEvidence = z.strictObject({
  format: z.literal('webgpu-os-live-patch-candidate-v1'),
  operationsHash: Sha256,
  diffHash: Sha256,
  precondition: Sha256,
  expectedAfterHash: Sha256,
  surfaceGeneration: z.int(),
  targetProof: TargetProof.optional(),
  ...CausalBase,
});
export type CandidateEvidence = z.infer<typeof CandidateEvidence>;

/** Proof that a candidate was previewed and passed readback. */
export const ActivationProof = z.strictObject({
  format: z.literal('webgpu-os-live-patch-activation-v1'),
  patchHash: Sha256,
  candidateHash: Sha256,
  operationsHash: Sha256,
  surfaceGeneration: z.int(),
  beforeHash: Sha256,
  expectedAfterHash: Sha256,
  observedAfterHash: Sha256,
  verificationHash: Sha256,
  previewedAt: z.number(),
  /** The measured effect, where it differs from the staged patch's `changes`. */
  changes: z.array(PatchChange).optional(),
  /** It hid or clipped content, so its styles are bound to their records too. */
  conceals: z.literal(true).optional(),
  page: TabPageIdentity.optional(),
  ...CausalBase,
});
export type ActivationProof = z.infer<typeof ActivationProof>;

/** Everything that the patch hash covers. */
export const StagedPatch = z.strictObject({
  patchId: PatchId,
  surfaceId: SurfaceId,
  title: z.string(),
  rationale: z.string(),
  author: Author,
  /** The source of untrusted text that its title and operations may hold. */
  untrusted: z.string().optional(),
  /** URLPattern pathnames. Absent for every route, and in a tab. */
  routes: z.array(z.string()).optional(),
  operations: z.array(PatchOperation),
  bindings: z.array(z.array(TargetBinding)),
  changes: z.array(PatchChange),
  dependsOn: z.array(PatchId),
  /** Never disclosed to an agent, so that it cannot test guesses about the page against a hash. */
  salt: z.string(),
  candidate: CandidateEvidence,
  /** Tab ids are reused, so the record stores the tab's title and origin. */
  tab: z.strictObject({ title: z.string(), origin: z.string() }).optional(),
  stagedAt: z.number(),
});
export type StagedPatch = z.infer<typeof StagedPatch>;

/** Written once. Its status is in the surface's head. */
export const PatchRecord = StagedPatch.extend({
  format: z.literal('webgpu-os-live-patch-v1'),
  version: z.literal(1),
  patchHash: Sha256,
  activation: ActivationProof,
  committedAt: z.number(),
  head: Sha256,
});
export type PatchRecord = z.infer<typeof PatchRecord>;

const Step = z.strictObject({
  /** `lapse`: the tab navigated away, and there is no proof that the patch was reverted. */
  action: z.enum(['commit', 'rollback', 'lapse']),
  patchId: PatchId,
  patchHash: Sha256,
  ...CausalBase,
  head: Sha256,
  /** SHA-256 of the exact bytes of the patch's file. */
  recordSha256: Sha256,
  receiptId: z.string().regex(/^live_receipt_[0-9a-f]+$/),
});

export const Receipt = Step.extend({
  format: z.literal('webgpu-os-live-patch-receipt-v1'),
  version: z.literal(1),
  surfaceId: SurfaceId,
  operationCount: z.int(),
  at: z.number(),
  by: Author,
  /**
   * The digest of the approved request, as in the journal. Absent when the operator made the call without an
   * approval.
   */
  approvalDigest: Sha256.optional(),
});
export type Receipt = z.infer<typeof Receipt>;

export const HeadTransition = Step.extend({ receiptSha256: Sha256 });
export type HeadTransition = z.infer<typeof HeadTransition>;

export const Head = z.strictObject({
  format: z.literal('webgpu-os-live-patch-head-v1'),
  version: z.literal(1),
  surfaceId: SurfaceId,
  /** The state from which `transitions` continue. */
  checkpoint: z.strictObject({ sha256: Sha256, revision: z.int(), head: Sha256.nullable() }).nullable(),
  /** The commits from before the checkpoint that were still active when it was written. */
  carried: z.array(HeadTransition),
  transitions: z.array(HeadTransition),
  /** Hash of all the other fields. */
  seal: Sha256,
});
export type Head = z.infer<typeof Head>;

/** An earlier head and the records that were no longer active, each as the exact text that was stored. */
export const Checkpoint = z.strictObject({
  format: z.literal('webgpu-os-live-patch-checkpoint-v1'),
  version: z.literal(1),
  surfaceId: SurfaceId,
  files: z.record(z.string(), z.string()),
  /** Set by a recovery: the validation errors of the history up to this checkpoint. */
  problems: z.array(z.string()),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

export interface LedgerTip {
  readonly revision: number;
  readonly head: string | null;
}

export function getLedgerTip(head: Head | undefined): LedgerTip {
  const last = head?.transitions.at(-1);
  return last
    ? { revision: last.headRevision, head: last.head }
    : (head?.checkpoint ?? { revision: 0, head: null });
}

export function computeNextHeadHash(
  step: Pick<Receipt, 'surfaceId' | 'action' | 'patchId' | 'patchHash' | 'parentHead' | 'headRevision'>,
): Promise<string> {
  const { surfaceId, action, patchId, patchHash, parentHead, headRevision } = step;
  return hashJson({ surfaceId, action, patchId, patchHash, parentHead, headRevision });
}

/** The commits that have not been rolled back and have not lapsed, in `headRevision` order. */
export function getActiveCommits(head: Head | undefined): HeadTransition[] {
  const commits = new Map(head?.carried.map((commit) => [commit.patchId, commit]));
  for (const transition of head?.transitions ?? []) {
    if (transition.action === 'commit') commits.set(transition.patchId, transition);
    else commits.delete(transition.patchId);
  }
  return [...commits.values()];
}

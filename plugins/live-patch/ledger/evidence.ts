import { toCanonicalJson, hashJson } from '../../../microkernel/index.ts';
import { abbreviateChanges } from '../engine/overlay/changes.ts';
import type { CompiledPatch, PreviewResult } from '../engine/index.ts';
import { MAX_STORED_EFFECT_CHARACTERS } from '../engine/limits.ts';
import type { ActivationProof, CandidateEvidence, StagedPatch, TargetProof, LedgerTip } from '../records.ts';

export async function createCandidateEvidence(
  { operations, bindings, changes }: CompiledPatch,
  salt: string,
  surfaceGeneration: number,
  tip: LedgerTip,
  targetProof: TargetProof | undefined,
): Promise<CandidateEvidence> {
  const [operationsHash, diffHash, precondition, expectedAfterHash] = await Promise.all([
    hashJson([salt, operations]),
    hashJson([salt, changes]),
    hashJson([salt, bindings]),
    hashJson([salt, changes.map(({ after }) => after)]),
  ]);
  return {
    format: 'webgpu-os-live-patch-candidate-v1',
    operationsHash,
    diffHash,
    precondition,
    expectedAfterHash,
    surfaceGeneration,
    ...(targetProof && { targetProof }),
    parentHead: tip.head,
    headRevision: tip.revision + 1,
  };
}

export async function createActivationProof(
  { candidate, salt, operations, changes: stagedChanges }: StagedPatch,
  patchHash: string,
  { readings, changes, conceals }: PreviewResult,
  previewedAt: number,
): Promise<ActivationProof> {
  const { operationsHash, surfaceGeneration, precondition, expectedAfterHash, parentHead, headRevision } =
    candidate;
  const [candidateHash, observedAfterHash, verificationHash] = await Promise.all([
    hashJson(candidate),
    hashJson([salt, readings]),
    hashJson([salt, operations.map(({ op }, index) => [op, readings[index]])]),
  ]);
  return {
    format: 'webgpu-os-live-patch-activation-v1',
    patchHash,
    candidateHash,
    operationsHash,
    surfaceGeneration,
    beforeHash: precondition,
    expectedAfterHash,
    observedAfterHash,
    verificationHash,
    previewedAt,
    ...(toCanonicalJson(changes) !== toCanonicalJson(stagedChanges) && {
      changes: abbreviateChanges(changes, MAX_STORED_EFFECT_CHARACTERS),
    }),
    ...(conceals && { conceals }),
    ...(candidate.targetProof && { page: candidate.targetProof.page }),
    parentHead,
    headRevision,
  };
}

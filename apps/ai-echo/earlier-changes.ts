// Reports the current state of the changes made in the turns that Edit and resend replaces.
import {
  toCanonicalJson,
  Catalog,
  isInFamily,
  type Client,
  type PluginContext,
  type Syscall,
} from '../../microkernel/index.ts';
import { ArtifactReference, listRevisions } from '../../plugins/artifacts/contract.ts';
import { commit, rollback, type PatchDetails, type PatchViewer } from '../../plugins/live-patch/contract.ts';
import { createFile, loadFile, overwriteFile } from '../../plugins/storage/contract.ts';
import type { ToolCall, Turn } from './records.ts';
import { getToolTitle } from './tool-titles.ts';

interface Services {
  readonly context: PluginContext;
  readonly operator: Client;
  readonly viewer: PatchViewer;
}

const HEADINGS = {
  standing: 'Changes made for the earlier version still stand',
  undone: 'Changes made for the earlier version were undone',
  superseded: 'Changes made for the earlier version have since been changed, moved or removed',
  unverified: 'Changes made for the earlier version may still stand',
};
type ChangeState = keyof typeof HEADINGS;

interface EarlierChange {
  readonly state: ChangeState;
  readonly patchTitle?: string | undefined;
}

/** A notice for the operator and the model. Empty if `turns` changed nothing. */
export async function describePreviousChanges(services: Services, turns: readonly Turn[]): Promise<string> {
  const syscalls = services.context.resolve(Catalog).flatMap(({ provides }) => provides.syscalls);
  const patches = services.viewer.surfaces().flatMap((surface) => surface.patches);
  const calls = turns.flatMap((turn) =>
    'calls' in turn ? turn.calls.map((call) => ({ call, isByModel: turn.type === 'model' })) : [],
  );
  const changes = await Promise.all(
    calls
      .filter(({ call }) => mayHaveChangedState(call, syscalls))
      .map(async ({ call, isByModel }) => {
        const { state, patchTitle } = await getChangeState(call, patches, services.operator);
        // The title of the operator's own patch quotes the page, which the model may not have been allowed to read.
        return {
          state,
          title: getToolTitle(call.tool) + (isByModel && patchTitle ? ` “${patchTitle}”` : ''),
        };
      }),
  );
  return Object.entries(HEADINGS)
    .flatMap(([state, heading]) => {
      const titles = new Set(changes.flatMap((change) => (change.state === state ? change.title : [])));
      return titles.size > 0 ? `${heading}: ${[...titles].join('; ')}.` : [];
    })
    .join(' ');
}

function isSyscallName({ tool }: ToolCall, syscall: Syscall): boolean {
  return syscall.isFamily ? isInFamily(tool, syscall) : [syscall.name, syscall.wireName].includes(tool);
}

function mayHaveChangedState(call: ToolCall, syscalls: readonly Syscall[]): boolean {
  const { result } = call;
  if (result && !result.ok && result.error.code !== 'outcome-unknown') return false;
  // A rollback without a receipt discarded a draft.
  if (isSyscallName(call, rollback) && result?.ok && !rollback.output.safeParse(result.value).data?.receipt)
    return false;
  return syscalls.some(
    (syscall) => isSyscallName(call, syscall) && ['durable', 'external'].includes(syscall.effect),
  );
}

/** Compares the call's result with the current state. A change that cannot be compared is `unverified`. */
async function getChangeState(
  call: ToolCall,
  patches: readonly PatchDetails[],
  operator: Client,
): Promise<EarlierChange> {
  const output = call.result?.ok ? call.result.value : undefined;
  if (isSyscallName(call, commit) || isSyscallName(call, rollback))
    return getPatchState(call, output, patches);
  const reference = ArtifactReference.safeParse(output).data;
  if (reference) return { state: await getArtifactChangeState(reference, operator) };
  const path = createFile.input.loose().safeParse(call.input).data?.path;
  const hash = createFile.output.safeParse(output).data?.hash;
  if (path && hash && (isSyscallName(call, createFile) || isSyscallName(call, overwriteFile)))
    return { state: await getFileChangeState(path, hash, operator) };
  return { state: 'unverified' };
}

function getPatchState(call: ToolCall, output: unknown, patches: readonly PatchDetails[]): EarlierChange {
  const receipt = rollback.output.safeParse(output).data?.receipt;
  if (!receipt) return { state: 'unverified' };
  const patch = patches.find(({ patchId }) => patchId === receipt.patchId);
  // Apply again commits the same document under a new id. A patch that is not listed was undone and archived.
  const serializedDocument = patch?.document && toCanonicalJson(patch.document);
  const isCommitted = patches.some(
    (otherPatch) =>
      otherPatch.status === 'committed' &&
      (otherPatch === patch ||
        (otherPatch.document && toCanonicalJson(otherPatch.document) === serializedDocument)),
  );
  return {
    state: isCommitted === isSyscallName(call, commit) ? 'standing' : 'undone',
    patchTitle: patch?.title,
  };
}

async function getArtifactChangeState(
  { artifactId, revision, contentHash }: ArtifactReference,
  operator: Client,
): Promise<ChangeState> {
  const listResult = await operator.call(listRevisions, { artifactId });
  if (!listResult.ok) return listResult.error.code === 'not-found' ? 'undone' : 'unverified';
  const { revisions } = listResult.value;
  const currentHash = revisions.at(-1)?.contentHash;
  if (currentHash === contentHash) return 'standing';
  const isRestored = revisions.some(
    (entry) => entry.revision < revision && entry.contentHash === currentHash,
  );
  // Later revisions build on the artifact that revision 1 created.
  return isRestored ? 'undone' : revision === 1 ? 'standing' : 'superseded';
}

async function getFileChangeState(path: string, hash: string, operator: Client): Promise<ChangeState> {
  const file = await operator.call(loadFile, { path });
  if (!file.ok) return file.error.code === 'not-found' ? 'superseded' : 'unverified';
  return file.value.hash === hash ? 'standing' : 'superseded';
}

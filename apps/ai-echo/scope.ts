import { getHigherDataClass, type Client } from '../../microkernel/index.ts';
import { listRevisions, type ArtifactReference } from '../../plugins/artifacts/contract.ts';
import { getResultReference } from './artifact-references.ts';
import { getCalls, type FileReference } from './privacy/file-references.ts';
import type { FileSnapshot } from './privacy/file-snapshot.ts';
import { getSourcesByKey, updatePrivateSources } from './privacy/private-sources.ts';
import { detachReferences, withholdTurns } from './privacy/withholding.ts';
import type { Conversation, Turn } from './records.ts';

const getRevisionKey = ({ artifactId, revision, contentHash }: ArtifactReference): string =>
  `${artifactId} ${revision} ${contentHash}`;

/**
 * Prepares a fork or an import. Removes all data of files and artifacts that are more private than the
 * conversation, and keeps a reference to a revision only if that exact revision exists in this workspace.
 */
export async function restrictToScope(
  conversation: Conversation,
  snapshot: FileSnapshot,
  operator: Client,
): Promise<Conversation> {
  const { dataClass } = conversation;
  // An import's `privateSources` apply even if this workspace has another file at the same path.
  const sources = getSourcesByKey(conversation);
  const isPrivate = (reference: FileReference): boolean =>
    [snapshot.findClass(reference), sources.get(reference.key)?.dataClass].some(
      (sourceClass) => sourceClass && getHigherDataClass(sourceClass, dataClass) !== dataClass,
    );
  const turns = withholdTurns(conversation.turns, {
    isPrivate,
    getCutoffIndex: ({ key }) => sources.get(key)?.turnCount ?? Infinity,
  });
  const knownRevisions = await findKnownRevisions(turns, operator);
  const scopedTurns = turns.map((turn) =>
    detachReferences(turn, (reference, call) => {
      const revisionReference = call
        ? getResultReference(call)
        : turn.type === 'intent'
          ? turn.artifact
          : undefined;
      if (revisionReference && revisionReference.artifactId === reference.artifactId)
        return !knownRevisions.has(getRevisionKey(revisionReference));
      return reference.artifactId !== undefined && snapshot.findClass(reference) === undefined;
    }),
  );
  return updatePrivateSources({ ...conversation, turns: scopedTurns }, snapshot);
}

async function findKnownRevisions(turns: readonly Turn[], operator: Client): Promise<Set<string>> {
  const references = turns.flatMap((turn) =>
    turn.type === 'intent' ? turn.artifact : getCalls(turn).flatMap((call) => getResultReference(call) ?? []),
  );
  const knownRevisions = new Set<string>();
  const missingIds = new Set<string>();
  // Newest first, because each page of history also lists older revisions, which saves calls.
  for (const reference of references.toSorted((first, second) => second.revision - first.revision)) {
    const { artifactId, revision } = reference;
    if (missingIds.has(artifactId) || knownRevisions.has(getRevisionKey(reference))) continue;
    const page = await operator.call(listRevisions, { artifactId, before: revision + 1 });
    if (!page.ok) missingIds.add(artifactId);
    for (const revisionEntry of page.ok ? page.value.revisions : [])
      knownRevisions.add(getRevisionKey({ artifactId, ...revisionEntry }));
  }
  return knownRevisions;
}

import { describeDiff } from '../../lib/text/describe-diff.ts';
import type { ChangeDescription } from '../../microkernel/index.ts';
import type { PublishRequest } from './publisher.ts';
import type { Revision } from './records.ts';
import type { ArtifactRepository, ArtifactState } from './repository.ts';

/**
 * The artifact's title for an approval card. An agent could rename an artifact to disguise it, so the
 * previous title is included.
 */
export function formatTitle({ artifactId, manifest }: ArtifactState): string {
  const renameNote =
    manifest?.previousTitle === undefined ? '' : ` (renamed by an agent from “${manifest.previousTitle}”)`;
  return `“${manifest?.title ?? artifactId}”${renameNote}`;
}

/** Every difference between the stored artifact and the result of the publication. */
export async function describePublication(
  repository: ArtifactRepository,
  { state, draft, dataClass }: PublishRequest,
): Promise<ChangeDescription[]> {
  const current: Revision | undefined = state.manifest && (await repository.readRevision(state));
  const fieldChanges: ChangeDescription[] = [
    { label: 'Title', before: current?.title ?? draft.title, after: draft.title },
    { label: 'Summary', before: current?.summary ?? '', after: draft.summary },
    { label: 'Main file', before: current?.entrypoint ?? draft.entrypoint, after: draft.entrypoint },
    { label: 'Data class', before: state.dataClass, after: dataClass },
  ];
  const hashes = new Map(draft.files.map(({ path, hash }) => [path, hash]));
  const replaced = current?.files.filter(({ path, hash }) => hashes.get(path) !== hash) ?? [];
  const added = draft.files.filter(({ path }) => !current?.files.some((file) => file.path === path));
  const previousContents = current && (await repository.readContents(current, replaced));
  const diffs = [...replaced, ...added].map(({ path }) =>
    describeDiff(path, previousContents?.get(path), draft.newContents.get(path)),
  );
  const changes = [
    ...fieldChanges.filter(({ before, after }) => before !== after),
    ...(await Promise.all(diffs)).flat(),
  ];
  return changes.length > 0
    ? changes
    : [{ label: 'A new revision, with the same content.', before: '', after: '' }];
}

import type { JSX } from 'preact';
import { getKindIcon } from '../../../lib/ui/kind-icons.ts';
import type { ArtifactReference } from '../../../plugins/artifacts/contract.ts';
import { getCreatedReference } from '../artifact-references.ts';
import type { Turn } from '../records.ts';

interface Props {
  readonly reference: ArtifactReference;
  readonly turns: readonly Turn[];
  readonly onOpen: ((reference: ArtifactReference) => void) | undefined;
}

export function ArtifactCard({ reference, turns, onOpen }: Props): JSX.Element {
  const { title = 'Artifact', kind } = getArtifactMetadata(reference, turns);
  const Icon = getKindIcon(kind ?? 'document');
  return (
    <button
      type="button"
      class="artifact-card"
      data-live-patch-lock
      disabled={!onOpen}
      onClick={() => onOpen?.(reference)}
    >
      <Icon size={20} />
      <span class="artifact-card-words">
        <strong class="truncated">{title}</strong>
        <small class="muted">
          Revision {reference.revision}
          {onOpen && ' · Open in Artifact Studio'}
        </small>
      </span>
    </button>
  );
}

/** The artifact's `title` and `kind` as of `revision`, taken from the inputs of this conversation's calls. */
function getArtifactMetadata(
  { artifactId, revision }: ArtifactReference,
  turns: readonly Turn[],
): { title?: string; kind?: string } {
  const calls = turns.flatMap((turn) => ('calls' in turn ? turn.calls : []));
  const priorCalls = calls.filter(
    (call) =>
      getCreatedReference(call)?.artifactId === artifactId &&
      (getCreatedReference(call)?.revision ?? 0) <= revision,
  );
  return priorCalls.reduce<{ title?: string; kind?: string }>(
    (metadata, { input }) => ({ ...metadata, ...(input as object) }),
    {},
  );
}

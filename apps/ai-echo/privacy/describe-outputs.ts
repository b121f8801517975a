import { pluralize } from '../../../lib/text/text.ts';
import type { Client } from '../../../microkernel/index.ts';
import { listArtifacts } from '../../../plugins/artifacts/contract.ts';
import { commit } from '../../../plugins/live-patch/contract.ts';
import { getBaseName } from '../../../plugins/storage/contract.ts';
import type { Conversation } from '../records.ts';
import { getCalls } from './file-references.ts';
import type { ConversationOutput } from './outputs.ts';

/** Such as "1 artifact and 2 files". */
export function formatOutputCounts(outputs: readonly ConversationOutput[]): string {
  const artifactCount = outputs.filter(({ artifactId }) => artifactId).length;
  const fileCount = outputs.length - artifactCount;
  return [
    artifactCount > 0 && pluralize(artifactCount, 'artifact'),
    fileCount > 0 && pluralize(fileCount, 'file'),
  ]
    .filter(Boolean)
    .join(' and ');
}

/** Titles and file names, for a view that no agent can inspect. */
export async function listOutputNames(
  outputs: readonly ConversationOutput[],
  operator: Client,
): Promise<string[]> {
  const listResult = outputs.some(({ artifactId }) => artifactId)
    ? await operator.call(listArtifacts, {})
    : undefined;
  const titles = new Map(
    listResult?.ok ? listResult.value.artifacts.map(({ artifactId, title }) => [artifactId, title]) : [],
  );
  return outputs.map(({ artifactId, displayPath }) =>
    artifactId ? (titles.get(artifactId) ?? 'An artifact in the Recycle Bin') : getBaseName(displayPath),
  );
}

/** What making `conversation` private has covered, and what it cannot cover. */
export function describePrivacyCoverage(
  { turns, dataClass }: Conversation,
  outputs: readonly ConversationOutput[],
): string {
  const hasKeptPatch = turns
    .flatMap(getCalls)
    .some(({ tool, result }) => result?.ok && [commit.name, commit.wireName].includes(tool));
  return [
    `All of this conversation is now ${dataClass}${outputs.length > 0 ? `, with ${formatOutputCounts(outputs)} that it wrote` : ''}.`,
    turns.some((turn) => turn.type === 'model' && !turn.local) &&
      'What a remote model was already sent cannot be recalled.',
    hasKeptPatch && 'Its patches are not private: agents can still read them.',
  ]
    .filter(Boolean)
    .join(' ');
}

import {
  isCoveringScope,
  DATA_CLASSES,
  getHigherDataClass,
  type DataClass,
} from '../../../microkernel/index.ts';
import { findArtifactId } from '../../../plugins/artifacts/contract.ts';
import { getParentPath, RECYCLE_BIN_DIRECTORY, type FileEntry } from '../../../plugins/storage/contract.ts';
import { getAuthorKey } from '../agent-link.ts';
import type { Conversation, PrivateSource, Turn } from '../records.ts';
import { createArtifactReference, getTurnReferences, type FileReference } from './file-references.ts';
import type { FileSnapshot } from './file-snapshot.ts';
import { findDerivedTurns } from './private-sources.ts';

/** A file or an artifact that a conversation wrote, with the class that it must be raised to. */
export interface ConversationOutput {
  /** Path of the file, or of the artifact's directory. It may be in the Recycle Bin. */
  readonly path: string;
  /** The current path, or the path that the conversation wrote to if the file is in the Recycle Bin. */
  readonly displayPath: string;
  readonly artifactId: string | undefined;
  readonly dataClass: DataClass;
}

/** The outputs that are below the class of `raisedSources`, or of the conversation's unraised turns. */
export function findOutputsToRaise(
  conversation: Conversation,
  raisedSources: readonly PrivateSource[],
  snapshot: FileSnapshot,
): ConversationOutput[] {
  const { turns, unraisedTurnCount = 0 } = conversation;
  const outputs = new Map<string, ConversationOutput>();
  // In ascending order, so that the highest class is set last.
  for (const dataClass of DATA_CLASSES) {
    const keys = new Set(
      raisedSources.filter((source) => source.dataClass === dataClass).map(({ key }) => key),
    );
    const isDerived = findDerivedTurns(turns, { isSource: ({ key }) => keys.has(key) });
    const coveredCount = dataClass === conversation.dataClass ? unraisedTurnCount : 0;
    const coveredTurns = turns.filter((_, index) => index < coveredCount || isDerived[index]);
    if (coveredTurns.length === 0) continue;
    for (const reference of [
      ...coveredTurns.flatMap(getWrites),
      ...findUnrecordedWrites(conversation, snapshot),
    ])
      for (const file of snapshot.findFiles(reference)) {
        if (getHigherDataClass(file.dataClass, dataClass) === file.dataClass) continue;
        const output = { ...locateOutput(file, reference), dataClass };
        outputs.set(output.path, output);
      }
  }
  return [...outputs.values()];
}

function getWrites(turn: Turn): FileReference[] {
  return getTurnReferences(turn).filter(({ access }) => access === 'write');
}

/** Files that the conversation's agent wrote through a call that has no result, or by copying a directory. */
function findUnrecordedWrites({ id, turns }: Conversation, snapshot: FileSnapshot): FileReference[] {
  const author = getAuthorKey(id);
  const recordedFiles = new Set(
    turns.flatMap(getWrites).flatMap((reference) => snapshot.findFiles(reference)),
  );
  return snapshot.files
    .filter((file) => file.author === author)
    .flatMap(({ path, fileId }): FileReference[] => {
      const artifactId = findArtifactId(path) ?? findArtifactId(fileId ?? path);
      if (artifactId) return [createArtifactReference(artifactId, 'write')];
      return [{ key: fileId ?? path, path, fileId, access: 'write' }];
    })
    .filter((reference) => !snapshot.findFiles(reference).some((file) => recordedFiles.has(file)));
}

function locateOutput({ path }: FileEntry, reference: FileReference): Omit<ConversationOutput, 'dataClass'> {
  const artifactId = reference.artifactId ?? findArtifactId(path);
  return {
    path: reference.artifactId ? getParentPath(path) : path,
    displayPath: isCoveringScope(RECYCLE_BIN_DIRECTORY, path) ? reference.path : path,
    artifactId,
  };
}

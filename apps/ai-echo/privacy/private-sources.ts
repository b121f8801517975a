import { getHigherDataClass, isLocalOnly } from '../../../microkernel/index.ts';
import { isExchangeStart, raiseDataClass } from '../branching.ts';
import type { Conversation, PrivateSource, Turn } from '../records.ts';
import { getTurnReferences, type FileReference } from './file-references.ts';
import type { FileSnapshot } from './file-snapshot.ts';

export function getSourcesByKey({ privateSources = [] }: Conversation): Map<string, PrivateSource> {
  return new Map(privateSources.map((source) => [source.key, source]));
}

/** The references that exposed content or metadata to the model. */
function getSourceReferences(turn: Turn): FileReference[] {
  return getTurnReferences(turn).filter(({ access }) => access !== 'mention');
}

/**
 * Brings `privateSources` up to date. A source that no longer exists keeps its last class.
 * Returns `conversation` itself if nothing changed.
 */
export function updatePrivateSources(conversation: Conversation, snapshot: FileSnapshot): Conversation {
  const previous = getSourcesByKey(conversation);
  const current = new Map<string, PrivateSource>();
  for (const reference of conversation.turns.flatMap(getSourceReferences)) {
    const { key } = reference;
    const previousSource = previous.get(key);
    const dataClass = getHigherDataClass(
      snapshot.findClass(reference) ?? previousSource?.dataClass ?? 'public',
      current.get(key)?.dataClass ?? 'public',
    );
    if (isLocalOnly(dataClass))
      current.set(
        key,
        previousSource?.dataClass === dataClass
          ? previousSource
          : { key, dataClass, turnCount: previousSource?.turnCount ?? conversation.turns.length },
      );
  }
  const privateSources = [...current.values()];
  if (current.size === previous.size && privateSources.every((source) => source === previous.get(source.key)))
    return conversation;
  return { ...conversation, privateSources: current.size > 0 ? privateSources : undefined };
}

/** The sources that are new in `after`, or have a higher class there. */
export function findRaisedSources(before: Conversation, after: Conversation): PrivateSource[] {
  const previous = getSourcesByKey(before);
  return (after.privateSources ?? []).filter(({ key, dataClass }) => {
    const previousClass = previous.get(key)?.dataClass ?? 'public';
    return getHigherDataClass(previousClass, dataClass) !== previousClass;
  });
}

/** A local model is shown every turn, so what it writes next may quote any private source. */
export function raiseTurnsToSourceClass(conversation: Conversation): Conversation {
  const sources = getSourcesByKey(conversation);
  let exchangeIndex = 0;
  let raised = conversation;
  for (const [index, turn] of sources.size > 0 ? conversation.turns.entries() : []) {
    if (isExchangeStart(turn)) exchangeIndex = index;
    for (const { key } of turn.replaced ? [] : getSourceReferences(turn)) {
      const source = sources.get(key);
      if (!source) continue;
      raised = raiseDataClass(raised, source.dataClass, exchangeIndex);
      if ((raised.cleanTurns ?? 0) > exchangeIndex) raised = { ...raised, cleanTurns: exchangeIndex };
    }
  }
  return raised;
}

export interface DerivationQuery {
  readonly isSource: (reference: FileReference) => boolean;
  /** The index of the first turn that a remote model wrote without the source's content. Defaults to none. */
  readonly getCutoffIndex?: (reference: FileReference) => number;
  /** Counts a detached call as a source, since it may have named any file. */
  readonly includeDetached?: boolean;
}

/**
 * For each turn, whether a model wrote it with a source in view. For a local model, any access counts. A remote
 * model has nothing to disclose about a file that it only listed or wrote, so for it only a read counts.
 */
export function findDerivedTurns(
  turns: readonly Turn[],
  { isSource, getCutoffIndex = () => Infinity, includeDetached = false }: DerivationQuery,
): boolean[] {
  // A replaced turn was seen only by turns that were replaced with it.
  const [current, replaced] = [
    { hasSeenSource: false, cutoffIndex: 0 },
    { hasSeenSource: false, cutoffIndex: 0 },
  ];
  return turns.map((turn, index) => {
    const references = getSourceReferences(turn).filter(isSource);
    const hasDetachedCall = includeDetached && 'calls' in turn && turn.calls.some(({ detached }) => detached);
    for (const view of turn.replaced ? [replaced] : [current, replaced]) {
      view.hasSeenSource ||= references.length > 0 || hasDetachedCall;
      for (const reference of references)
        if (reference.access === 'read')
          view.cutoffIndex = Math.max(view.cutoffIndex, getCutoffIndex(reference));
    }
    const { hasSeenSource, cutoffIndex } = turn.replaced ? replaced : current;
    return turn.type === 'model' && (turn.local ? hasSeenSource : index < cutoffIndex);
  });
}

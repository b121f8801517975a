import { redactLikelySecrets } from '../../../lib/secrets/prefilter.ts';
import { isLocalOnly, type Locality } from '../../../microkernel/index.ts';
import { isExchangeStart } from '../branching.ts';
import type { Conversation, ToolCall, Turn } from '../records.ts';
import {
  getCallReferences,
  getTurnReferences,
  isFileOrArtifactCall,
  type FileReference,
} from './file-references.ts';
import type { FileSnapshot } from './file-snapshot.ts';
import { findDerivedTurns, getSourcesByKey, type DerivationQuery } from './private-sources.ts';

type ReferencePredicate = (reference: FileReference) => boolean;

export interface WithholdingQuery extends Omit<DerivationQuery, 'isSource'> {
  readonly isPrivate: ReferencePredicate;
  /** Picks the references whose class cannot be determined. */
  readonly isUnknown?: ReferencePredicate;
}

const WITHHELD_TEXT = '(Withheld: it may quote a file or an artifact that is private or was deleted.)';

/**
 * Returns the previous turns that may be sent to a model. They may have been meant for a local model, and a
 * file may have been made private since, so for a remote model the egress rules are applied again.
 */
export async function buildModelHistory(
  conversation: Conversation,
  locality: Locality,
  snapshot: FileSnapshot,
): Promise<Turn[]> {
  const isSent = ({ type, replaced }: Turn): boolean => !replaced && type !== 'action';
  if (locality === 'local') return conversation.turns.filter(isSent);
  const sources = getSourcesByKey(conversation);
  const hasPrivateFile = snapshot.files.some(({ dataClass }) => isLocalOnly(dataClass));
  const turns = withholdTurns(conversation.turns, {
    isPrivate: (reference) =>
      sources.has(reference.key) || isLocalOnly(snapshot.findClass(reference) ?? 'public'),
    isUnknown: (reference) =>
      reference.isUnidentified
        ? hasPrivateFile
        : snapshot.findClass(reference) === undefined && mayBePrivateIfMissing(reference),
    getCutoffIndex: ({ key }) => sources.get(key)?.turnCount ?? 0,
    includeDetached: true,
  });
  return Promise.all(turns.filter(isSent).map(redactSecrets));
}

/** A name that was only listed, and that could be followed by its id, would be in `privateSources` if it were private. */
function mayBePrivateIfMissing({ access, artifactId, fileId, isDirectory }: FileReference): boolean {
  if (artifactId) return true;
  return access === 'list' ? !isDirectory && fileId === undefined : access !== 'mention';
}

/**
 * For each turn, whether it would be withheld from a remote model if every file and artifact were private.
 */
export function findWithholdableTurns(turns: readonly Turn[]): boolean[] {
  return withholdTurns(turns, { isPrivate: () => true, includeDetached: true }).map(
    (turn, index) => turn !== turns[index],
  );
}

/** Removes the calls that name a private or unknown file, and the replies that may quote one. */
export function withholdTurns(
  turns: readonly Turn[],
  { isPrivate, isUnknown = () => false, ...query }: WithholdingQuery,
): Turn[] {
  const isUnavailable: ReferencePredicate = (reference) => isPrivate(reference) || isUnknown(reference);
  const isDerived = findDerivedTurns(turns, { ...query, isSource: isUnavailable });
  // A model describes what it is about to write, and what it has just listed.
  const inPrivateExchange = findTurnsInExchanges(turns, (turn) => getTurnReferences(turn).some(isPrivate));
  const inDerivedExchange = findTurnsInExchanges(turns, (_, index) => isDerived[index] === true);
  return turns.map((turn, index) => {
    if (turn.type !== 'model') return detachReferences(turn, isUnavailable);
    if (isDerived[index] || (turn.local && inDerivedExchange[index])) return withholdReply(turn, () => true);
    const reply = inPrivateExchange[index]
      ? // A failed attempt may name no file, yet its input or its error can quote one.
        withholdReply(turn, (call) => isFileOrArtifactCall(call) && !call.result?.ok)
      : turn;
    return detachReferences(reply, isUnavailable);
  });
}

/**
 * Removes all file and artifact data from the calls and button presses whose references match
 * `isUnavailable`.
 */
export function detachReferences(
  turn: Turn,
  isUnavailable: (reference: FileReference, call?: ToolCall) => boolean,
): Turn {
  if (turn.type === 'intent' && getTurnReferences(turn).some((reference) => isUnavailable(reference))) {
    const text = 'A button was pressed in an artifact that is not available here.';
    return {
      type: 'notice',
      tone: 'neutral',
      forModel: true,
      text,
      ...(turn.replaced && { replaced: true }),
    };
  }
  if (!('calls' in turn)) return turn;
  const calls = turn.calls.map((call) =>
    getCallReferences(call).some((reference) => isUnavailable(reference, call)) ? detachCall(call) : call,
  );
  return calls.every((call, index) => call === turn.calls[index])
    ? turn
    : { ...turn, calls, replay: undefined };
}

function findTurnsInExchanges(
  turns: readonly Turn[],
  predicate: (turn: Turn, index: number) => boolean,
): boolean[] {
  let exchangeIndex = 0;
  const exchangeIndexes = turns.map(
    (turn, index) => (exchangeIndex = isExchangeStart(turn) ? index : exchangeIndex),
  );
  const matchingIndexes = new Set(
    turns.flatMap((turn, index) => (predicate(turn, index) ? [exchangeIndexes[index]] : [])),
  );
  return exchangeIndexes.map((index) => matchingIndexes.has(index));
}

function withholdReply(
  turn: Extract<Turn, { type: 'model' }>,
  shouldDetach: (call: ToolCall) => boolean,
): Turn {
  const calls = turn.calls.map((call) => (shouldDetach(call) ? detachCall(call) : call));
  return { ...turn, text: turn.text && WITHHELD_TEXT, calls, replay: undefined };
}

function detachCall({ callId, tool }: ToolCall): ToolCall {
  return { callId, tool, input: {}, result: { ok: true, value: {} }, detached: true };
}

async function redactSecrets(turn: Turn): Promise<Turn> {
  if (turn.type === 'user') {
    const text = turn.secretDecision === 'send' ? turn.text : await redactLikelySecrets(turn.text);
    const attachmentPromises = turn.attachments?.map(async (file) =>
      'text' in file ? redactLikelySecrets(file) : file,
    );
    return {
      ...turn,
      text,
      ...(attachmentPromises && { attachments: await Promise.all(attachmentPromises) }),
    };
  }
  const { replay: _replay, ...turnWithoutReplay } = turn;
  const redactedTurn = await redactLikelySecrets(turnWithoutReplay);
  return redactedTurn === turnWithoutReplay ? turn : redactedTurn;
}

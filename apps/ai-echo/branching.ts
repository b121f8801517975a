import { truncate, collapseWhitespace } from '../../lib/text/text.ts';
import {
  getHigherDataClass,
  isLocalOnly,
  type DataClass,
  type Environment,
} from '../../microkernel/index.ts';
import { MAX_TITLE_CHARACTERS } from './limits.ts';
import type { Conversation, Turn } from './records.ts';

/** An exchange is an operator message, intent or control event, and all the turns that follow from it. */
export function isExchangeStart({ type }: Turn): boolean {
  return type === 'user' || type === 'intent' || type === 'control';
}

export function createBlankConversation({ randomHex, now }: Environment): Conversation {
  return {
    format: 'webgpu-os-conversation',
    version: 1,
    id: randomHex(8),
    title: '',
    updatedAt: now(),
    dataClass: 'operator',
    turns: [],
  };
}

export function deriveTitle(turn: Turn | undefined): string {
  if (!turn) return '';
  const text = 'label' in turn ? turn.label : 'text' in turn ? turn.text : turn.name;
  return truncate(
    collapseWhitespace(text) || (turn.type === 'user' && turn.attachments?.[0]?.name) || 'Untitled',
    MAX_TITLE_CHARACTERS,
  );
}

/** `cleanTurns` is recorded only if this call makes the conversation private. */
export function raiseDataClass(
  conversation: Conversation,
  observedClass: DataClass,
  cleanTurns: number,
): Conversation {
  const dataClass = getHigherDataClass(conversation.dataClass, observedClass);
  if (dataClass === conversation.dataClass) return conversation;
  const becomesPrivate = isLocalOnly(dataClass) && !isLocalOnly(conversation.dataClass);
  return { ...conversation, dataClass, ...(becomesPrivate && { cleanTurns, unraisedTurnCount: 0 }) };
}

/** A data class that the operator sets applies to every turn, and to everything that those turns wrote. */
export function raiseAllTurns(conversation: Conversation, dataClass: DataClass): Conversation {
  const raised = raiseDataClass(conversation, dataClass, 0);
  if (raised === conversation || !isLocalOnly(raised.dataClass)) return raised;
  const turnCount = conversation.turns.length;
  return {
    ...raised,
    cleanTurns: 0,
    unraisedTurnCount: turnCount,
    ...(!isLocalOnly(conversation.dataClass) && { madePrivateAtTurn: turnCount }),
  };
}

export function clearPrivateClass(conversation: Conversation): Conversation {
  return {
    ...conversation,
    dataClass: 'operator',
    cleanTurns: undefined,
    unraisedTurnCount: undefined,
    madePrivateAtTurn: undefined,
  };
}

/** Copies the first `turnCount` turns, with the same data class. */
export function forkConversation(
  conversation: Conversation,
  turnCount: number,
  { randomHex, now }: Environment,
): Conversation {
  const { title, turns, cleanTurns, privateSources } = conversation;
  return {
    ...conversation,
    id: randomHex(8),
    title: `${truncate(title.replace(/ \(fork\)$/, ''), MAX_TITLE_CHARACTERS - 7)} (fork)`,
    updatedAt: now(),
    cleanTurns: cleanTurns === undefined ? undefined : Math.min(cleanTurns, turnCount),
    madePrivateAtTurn: undefined,
    privateSources: privateSources?.map((source) => ({
      ...source,
      turnCount: Math.min(source.turnCount, turnCount),
    })),
    turns: turns.slice(0, turnCount),
  };
}

/**
 * Copies the turns of a private conversation that precede its private data. The title is derived again, since
 * it may have been changed after that point.
 */
export function forkWithoutPrivateTurns(conversation: Conversation, environment: Environment): Conversation {
  const { turns, cleanTurns = 0 } = conversation;
  const fork = forkConversation({ ...conversation, title: deriveTitle(turns[0]) }, cleanTurns, environment);
  return {
    ...clearPrivateClass(fork),
    ...(cleanTurns === 0 && { title: '', untrusted: undefined, privateSources: undefined }),
  };
}

export function markTurnsReplaced(turns: readonly Turn[], isReplaced: (index: number) => boolean): Turn[] {
  return turns.map((turn, index) =>
    isReplaced(index) && !turn.replaced ? { ...turn, replaced: true } : turn,
  );
}

/**
 * Returns the latest model or operator turn that was not replaced, and whether the model had finished its
 * reply.
 */
export function findLastDialogueTurn(
  turns: readonly Turn[],
): { index: number; turn: Turn; isFinished: boolean } | undefined {
  const index = turns.findLastIndex(
    (turn) => !turn.replaced && (turn.type === 'model' || isExchangeStart(turn)),
  );
  const turn = turns[index];
  return (
    turn && { index, turn, isFinished: turn.type === 'model' && turn.calls.length === 0 && !turn.partial }
  );
}

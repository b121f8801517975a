import { collapseWhitespace } from '../../lib/text/text.ts';
import type { Conversation, Turn } from './records.ts';

export interface SearchHit {
  readonly conversation: Conversation;
  /** The first turn that contains a query term, if the title does not contain all terms. */
  readonly turn?: { readonly index: number; readonly excerpt: string };
}

const EXCERPT_LEAD_CHARACTERS = 12;
const EXCERPT_CHARACTERS = 90;

const normalizeText = (text: string): string => text.toLowerCase().normalize('NFD').replaceAll(/\p{M}/gu, '');
const normalizedTextCache = new WeakMap<Turn, string>();

function getTurnText(turn: Turn): string {
  if (turn.type === 'user')
    return [turn.text, ...(turn.attachments ?? []).map(({ name }) => name)].join('\n');
  return ['label' in turn ? turn.label : '', 'text' in turn ? turn.text : ''].join('\n');
}

function getNormalizedTurnText(turn: Turn): string {
  const text = normalizedTextCache.get(turn) ?? normalizeText(getTurnText(turn));
  normalizedTextCache.set(turn, text);
  return text;
}

/** Normalization changes lengths: it removes Hindi vowel signs, and decomposes each Korean syllable. */
function toOriginalOffset(text: string, normalizedOffset: number): number {
  let [offset, normalizedLength] = [0, 0];
  for (const character of text) {
    if (normalizedLength >= normalizedOffset) break;
    normalizedLength += character < '\x80' ? 1 : normalizeText(character).length;
    offset += character.length;
  }
  return offset;
}

/**
 * Finds the conversations whose title or messages contain every term of `query`, ignoring case and
 * diacritics.
 */
export function searchConversations(conversations: readonly Conversation[], query: string): SearchHit[] {
  const terms = normalizeText(query).split(/\s+/).filter(Boolean);
  return conversations.flatMap((conversation): SearchHit[] => {
    const title = normalizeText(conversation.title);
    const remainingTerms = terms.filter((term) => !title.includes(term));
    const [firstTerm] = remainingTerms;
    if (firstTerm === undefined) return [{ conversation }];
    const indexes = remainingTerms.map((term) =>
      conversation.turns.findIndex((turn) => getNormalizedTurnText(turn).includes(term)),
    );
    const [index = -1] = indexes;
    const turn = conversation.turns[index];
    if (!turn || indexes.includes(-1)) return [];
    const startOffset = Math.max(
      0,
      toOriginalOffset(getTurnText(turn), getNormalizedTurnText(turn).indexOf(firstTerm)) -
        EXCERPT_LEAD_CHARACTERS,
    );
    const excerpt =
      (startOffset > 1 ? '…' : '') +
      collapseWhitespace(
        getTurnText(turn).slice(startOffset, startOffset + EXCERPT_CHARACTERS),
      ).toWellFormed();
    return [{ conversation, turn: { index, excerpt } }];
  });
}

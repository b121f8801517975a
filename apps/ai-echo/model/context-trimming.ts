import { isObject } from '../../../lib/json/objects.ts';
import { describeValue } from '../../../lib/text/tool-text.ts';
import { isExchangeStart } from '../branching.ts';
import type { Turn } from '../records.ts';
import { MAX_UNTRIMMED_CHARACTERS, TRIM_TARGET_RATIO } from './limits.ts';
import { estimateTurnTokens } from './tokens.ts';

const OMITTED_RESULT_TEXT = '[This old result is left out to save room.]';
const OMITTED_TEXT = '[Left out to save room.]';
const OMITTED_EXCHANGES_NOTICE: Turn = {
  type: 'notice',
  tone: 'neutral',
  forModel: true,
  text: 'The start of this conversation is left out to save room.',
};

interface TurnEntry {
  turn: Turn | undefined;
  tokens: number;
}

export interface TrimResult {
  readonly turns: readonly Turn[];
  /** Exceeds `maxTokens` if the latest exchange alone does not fit. */
  readonly tokens: number;
  readonly trimmed: boolean;
}

const isLarge = (value: unknown): boolean => describeValue(value).length > MAX_UNTRIMMED_CHARACTERS;

function omitLargeResults(turn: Turn): Turn {
  if (turn.type !== 'model') return turn;
  const calls = turn.calls.map((call) =>
    call.result?.ok && isLarge(call.result.value)
      ? { ...call, result: { ...call.result, value: OMITTED_RESULT_TEXT } }
      : call,
  );
  return { ...turn, calls };
}

function omitLargeInputs(turn: Turn): Turn {
  if (turn.type === 'user')
    return { ...turn, attachments: turn.attachments?.map(({ name }) => ({ name, text: OMITTED_TEXT })) };
  if (turn.type !== 'model') return turn;
  const calls = turn.calls.map((call) => {
    const fields = Object.entries(isObject(call.input) ? call.input : {});
    const input = Object.fromEntries(
      fields.map(([name, value]) => [name, isLarge(value) ? OMITTED_TEXT : value]),
    );
    return { ...call, input };
  });
  return { ...turn, calls };
}

const minimizeTurn = (turn: Turn): Turn => omitLargeInputs(omitLargeResults(turn));

/** Turns are immutable, and successive requests of a conversation measure mostly the same turns. */
function memoizeByTurn<Value>(compute: (turn: Turn) => Value): (turn: Turn) => Value {
  const cache = new WeakMap<Turn, Value>();
  return (turn) => {
    const value = cache.get(turn) ?? compute(turn);
    cache.set(turn, value);
    return value;
  };
}

const getTurnTokens = memoizeByTurn(estimateTurnTokens);
const getMinimizedTurnTokens = memoizeByTurn((turn) => estimateTurnTokens(minimizeTurn(turn)));

/**
 * Trims `turns` to at most `maxTokens`. It processes the turns in order, and trims well below the limit on
 * each overflow. Between two overflows, each request therefore has the previous one as a prefix, which hits
 * the provider's prompt cache.
 */
export function trimTurnsToFit(turns: readonly Turn[], maxTokens: number): TrimResult {
  const entries: TurnEntry[] = [];
  // Trimming candidates. The three queues are consumed in this order, each oldest first.
  const resultCandidates: TurnEntry[] = [];
  const inputCandidates: TurnEntry[] = [];
  const completedExchanges: TurnEntry[][] = [];
  let currentExchange: TurnEntry[] = [];
  let totalTokens = 0;
  /** Token count of the current exchange without its last turn, if fully minimized. */
  let minPrefixTokens = 0;
  let trimmed = false;

  const trimEntry = (entry: TurnEntry | undefined, transform: (turn: Turn) => Turn | undefined): void => {
    if (!entry?.turn) return;
    const turn = transform(entry.turn);
    const tokens = turn ? getTurnTokens(turn) : 0;
    if (turn && tokens >= entry.tokens) return;
    totalTokens -= entry.tokens - tokens;
    Object.assign(entry, { turn, tokens });
    trimmed = true;
  };

  for (const turn of turns) {
    const entry = { turn, tokens: getTurnTokens(turn) };
    if (turn.replaced || entry.tokens === 0) continue;
    const previous = currentExchange.at(-1);
    if (previous?.turn?.type === 'model') {
      resultCandidates.push(previous);
      inputCandidates.push(previous);
      minPrefixTokens += Math.min(previous.tokens, getMinimizedTurnTokens(previous.turn));
    } else {
      minPrefixTokens += previous?.tokens ?? 0;
    }
    if (isExchangeStart(turn)) {
      inputCandidates.push(...currentExchange.slice(0, 1));
      completedExchanges.push(currentExchange);
      currentExchange = [];
      minPrefixTokens = 0;
    }
    entries.push(entry);
    currentExchange.push(entry);
    totalTokens += entry.tokens;

    const minTokens = minPrefixTokens + entry.tokens;
    // Skip trimming if it cannot reach `maxTokens`, so that one oversized message does not evict all earlier
    // turns.
    if (totalTokens <= maxTokens || minTokens > maxTokens) continue;
    const targetTokens = minTokens + (maxTokens - minTokens) * TRIM_TARGET_RATIO;
    while (totalTokens > targetTokens && resultCandidates.length > 0)
      trimEntry(resultCandidates.shift(), omitLargeResults);
    while (totalTokens > targetTokens && inputCandidates.length > 0)
      trimEntry(inputCandidates.shift(), omitLargeInputs);
    while (totalTokens > targetTokens && completedExchanges.length > 0)
      for (const oldEntry of completedExchanges.shift() ?? []) trimEntry(oldEntry, () => undefined);
  }

  const retainedTurns = entries.flatMap(({ turn }) => turn ?? []);
  return {
    turns:
      retainedTurns.length < entries.length ? [OMITTED_EXCHANGES_NOTICE, ...retainedTurns] : retainedTurns,
    tokens: totalTokens,
    trimmed,
  };
}

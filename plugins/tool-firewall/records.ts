import * as z from 'zod';
import { createTimeSlicer } from '../../lib/async/time-slicing.ts';
import { pluralize } from '../../lib/text/text.ts';
import { parseStoredJson } from '../../lib/json/stored-json.ts';
import { DATA_CLASSES, DECISIONS, ERROR_CODES, sha256, Sha256 } from '../../microkernel/index.ts';

export const JOURNAL_TREE = '/system/journal';
export const JOURNAL_HEAD_PATH = `${JOURNAL_TREE}/head.json`;
export const JOURNAL_BATCHES_PATH = `${JOURNAL_TREE}/batches`;

export const PERMISSIONS_PATH = '/user/preferences/permissions.json';
/** While this file exists, all agents are stopped. */
export const STOP_STATE_PATH = '/system/firewall/stopped.json';

export function getBatchPath(sequence: number): string {
  return `${JOURNAL_BATCHES_PATH}/${String(sequence).padStart(12, '0')}.json`;
}

const REDACTION_MARKER = '/#';
/** A system-generated target prefix, which reveals nothing about the data. */
const SYSTEM_GENERATED_PREFIX =
  /^(?:\/user(?:\/(?:workspace|conversations(?:\/[\da-f]{16}\.json)?|artifacts(?:\/artifact_[\da-f]{24})?))?|model:[\da-f]{16})(?![^/])/;

/**
 * Replaces a target with its hash, because the path of private data is private. Equal targets keep equal
 * hashes.
 */
export async function redactTarget(target: string): Promise<string> {
  const prefix = SYSTEM_GENERATED_PREFIX.exec(target)?.[0] ?? '';
  return prefix === target ? target : prefix + REDACTION_MARKER + (await sha256(target)).slice(0, 16);
}

export const isRedacted = (target: string): boolean => target.includes(REDACTION_MARKER);

/** Version 2 adds coalesced rows and the open batch. A version 1 record is a valid subset. */
export const JOURNAL_VERSION = 2;

export const JournalEntry = z.strictObject({
  /**
   * Shared by a call's intent and outcome entries. An intent without an outcome means that the tab crashed or
   * closed in between.
   */
  call: z.string(),
  at: z.number(),
  /** `kind:id`. */
  principal: z.string(),
  origin: z.string().optional(),
  tool: z.string(),
  targets: z.array(z.string()),
  dataClass: z.enum(DATA_CLASSES).optional(),
  decision: z.enum(DECISIONS),
  /** The rule behind the decision. */
  basis: z.string().optional(),
  digest: Sha256.optional(),
  outcome: z.enum(['intent', 'ok', ...ERROR_CODES]),
  /** The agent had read untrusted text. */
  untrusted: z.literal(true).optional(),
  /** Origin of the target browser tab. */
  tabOrigin: z.string().optional(),
  /**
   * Set on an entry that coalesces several calls, from `at` to `lastAt`. `call` is then the id of the first.
   */
  count: z.int().positive().optional(),
  lastAt: z.number().optional(),
  /** The principal exceeded its row budget, so the coalesced calls differ and `targets` is a sample. */
  sampled: z.literal(true).optional(),
});
export type JournalEntry = z.infer<typeof JournalEntry>;

export const JournalTotals = z.strictObject({ calls: z.int(), denials: z.int(), approvals: z.int() });
export type JournalTotals = z.infer<typeof JournalTotals>;
export const EMPTY_TOTALS: JournalTotals = { calls: 0, denials: 0, approvals: 0 };

const EntryKind = JournalEntry.omit({
  call: true,
  at: true,
  targets: true,
  digest: true,
  count: true,
  lastAt: true,
});

/** The rows that each principal has used of its budgets, by `<budget> <principal>`. */
const BudgetPeriod = z.strictObject({ startedAt: z.number(), rowCounts: z.record(z.string(), z.int()) });
export type BudgetPeriod = z.infer<typeof BudgetPeriod>;

/**
 * Dictionary-encoded: most calls differ only in time and targets, so each row holds an index into `kinds` for
 * the other fields.
 */
export const JournalBatch = z
  .strictObject({
    format: z.literal('webgpu-os-journal-batch'),
    version: z.literal([1, JOURNAL_VERSION]),
    sequence: z.int().positive(),
    /** SHA-256 of the batch file before this one. */
    previous: Sha256.nullable(),
    kinds: z.array(EntryKind),
    rows: z.array(
      z.tuple([
        z.int().nonnegative(),
        z.string(),
        z.number(),
        z.array(z.string()),
        Sha256.nullish(),
        z.int().positive().optional(),
        z.number().optional(),
      ]),
    ),
    /** Set only on the open batch: the last one, which absorbs new entries until it is sealed. */
    period: BudgetPeriod.optional(),
    /** Cumulative since the journal was created, so unaffected by rotation. */
    totals: JournalTotals,
  })
  .refine(({ kinds, rows }) => rows.every(([kind]) => kind < kinds.length));
export type JournalBatch = z.infer<typeof JournalBatch>;

type EntryTable = Pick<JournalBatch, 'kinds' | 'rows'>;

/** Equal for entries that differ only in their call, time, targets, digest and count. */
export function computeKindKey(entry: JournalEntry): string {
  const { principal, origin, tool, dataClass, decision, outcome, untrusted, tabOrigin, sampled, basis } =
    entry;
  // Only the last component is free text, so keys cannot collide.
  return `${principal} ${origin} ${tool} ${dataClass} ${decision} ${outcome} ${untrusted} ${tabOrigin} ${sampled} ${basis}`;
}

export function toEntryTable(entries: readonly JournalEntry[]): EntryTable {
  const table: EntryTable = { kinds: [], rows: [] };
  const indexes = new Map<string, number>();
  for (const entry of entries) {
    const { call, at, targets, digest, count, lastAt = at, ...fields } = entry;
    const key = computeKindKey(entry);
    const kind = indexes.get(key) ?? table.kinds.push(fields) - 1;
    indexes.set(key, kind);
    if (count) table.rows.push([kind, call, at, targets, digest ?? null, count, lastAt]);
    else table.rows.push(digest ? [kind, call, at, targets, digest] : [kind, call, at, targets]);
  }
  return table;
}

export function decodeEntries({ kinds, rows }: EntryTable): JournalEntry[] {
  return rows.flatMap(([index, call, at, targets, digest, count, lastAt]) => {
    const kind = kinds[index];
    return kind
      ? { call, at, ...kind, targets, ...(digest && { digest }), ...(count && { count, lastAt }) }
      : [];
  });
}

export const JournalHead = z.strictObject({
  format: z.literal('webgpu-os-journal-head'),
  version: z.literal([1, JOURNAL_VERSION]),
  /** Sequence number of the oldest retained batch. */
  first: z.int().positive().default(1),
  /** When the newest of the deleted batches was last written. */
  rotatedThrough: z.number().optional(),
  sequence: z.int().positive(),
  hash: Sha256,
  totals: JournalTotals,
});
export type JournalHead = z.infer<typeof JournalHead>;

export function addToTotals(totals: JournalTotals, entries: readonly JournalEntry[]): JournalTotals {
  const sum = { ...totals };
  for (const { outcome, decision } of entries) {
    if (outcome === 'intent') continue;
    sum.calls++;
    if (outcome === 'denied' || outcome === 'no-capability') sum.denials++;
    if (decision === 'approved') sum.approvals++;
  }
  return sum;
}

/** The result of verifying the journal. */
export interface JournalReport {
  /** Breaks in the hash chain, newest first. Empty if it is intact. */
  readonly errors: readonly string[];
  /** Describes the batches that rotation has deleted, if any. */
  readonly rotation: string | undefined;
}

/** Verifies the hash chain backwards from the head, and continues past corrupt batches. */
export async function verifyJournal(
  storedFiles: Iterable<{ readonly path: string; readonly content: unknown }>,
): Promise<JournalReport> {
  const files = new Map(Array.from(storedFiles, ({ path, content }) => [path, content]));
  const head = parseStoredJson(JournalHead, files.get(JOURNAL_HEAD_PATH));
  if (!head)
    return {
      errors: files.size > 0 ? [`${JOURNAL_HEAD_PATH} is missing or unreadable`] : [],
      rotation: undefined,
    };
  const yieldIfDue = createTimeSlicer();
  const errors: string[] = [];
  let expectedHash: string | null = head.hash;
  for (let sequence = head.sequence; sequence >= head.first; sequence--) {
    const path = getBatchPath(sequence);
    const text = files.get(path);
    await yieldIfDue();
    const batch = parseStoredJson(JournalBatch, text);
    const isLinked: boolean =
      typeof text === 'string' && (expectedHash === null || (await sha256(text)) === expectedHash);
    if (!batch) errors.push(`${path} is missing or unreadable`);
    else if (!isLinked) errors.push(`${path} does not match the chain`);
    else if (sequence === head.sequence && JSON.stringify(batch.totals) !== JSON.stringify(head.totals))
      errors.push(`${JOURNAL_HEAD_PATH} does not match the last batch`);
    else if (batch.previous === null && sequence > head.first)
      errors.push(`${path} starts the chain again, since its head had been lost`);
    // A corrupt batch's `previous` hash is unreliable, so verification restarts at the preceding batch.
    expectedHash = batch && isLinked ? batch.previous : null;
  }
  if (files.size - 1 > head.sequence - head.first + 1)
    errors.push(`${JOURNAL_BATCHES_PATH} holds batches that the chain does not`);
  return { errors, rotation: describeRotation(head) };
}

function describeRotation({ first, rotatedThrough }: JournalHead): string | undefined {
  if (first === 1) return undefined;
  const period =
    rotatedThrough === undefined ? '' : `, with the calls up to ${new Date(rotatedThrough).toISOString()},`;
  return `The oldest ${pluralize(first - 1, 'batch', 'batches')}${period} ${first === 2 ? 'was' : 'were'} rotated out`;
}

import * as z from 'zod';
import type { Bytes } from '../../../../lib/bytes/bytes.ts';
import { ASSUMED_ENCODING, detectEncoding } from '../../../../lib/text/decode-text.ts';
import type { CsvOptions } from '../../../../lib/tables/read-csv.ts';
import type { ColumnFormat } from '../../../../lib/tables/table.ts';
import { sha256 } from '../../../../microkernel/index.ts';
import type { DraftCollection, DraftService } from '../../../storage/contract.ts';
import type { ArtifactProject } from '../project.ts';

/** The user's selections in the format panel. An omitted option is auto-detected. */
export interface FormatOverrides extends CsvOptions {
  readonly encoding?: string;
  /** By column index. */
  readonly columnFormats?: ReadonlyMap<number, ColumnFormat>;
}

const StoredColumnFormat = z.union([
  z.strictObject({ type: z.enum(['text', 'time', 'month']) }),
  z.strictObject({ type: z.literal('number'), decimalMark: z.enum(['.', ',']), unit: z.string() }),
  z.strictObject({ type: z.literal('duration'), leadingUnit: z.enum(['hours', 'minutes']) }),
  z.strictObject({ type: z.literal('date'), order: z.enum(['dmy', 'mdy', 'ymd']).optional() }),
]);
const StoredChoices = z.strictObject({
  encoding: z.string().optional(),
  delimiter: z.string().optional(),
  headerIndex: z.int().optional(),
  columnFormats: z.array(z.tuple([z.int(), StoredColumnFormat])),
  // Older records, which are keyed by content hash, have neither.
  contentHash: z.string().optional(),
  columns: z.array(z.string()).optional(),
});

/** A file's saved format choices, and its column names at the time they were saved. */
export interface SavedFormatOverrides {
  readonly choices: FormatOverrides;
  /** Undefined if the file's content is unchanged. */
  readonly previousColumns?: readonly string[];
}

function openChoicesCollection(
  service: DraftService,
): Promise<DraftCollection<z.infer<typeof StoredChoices>>> {
  return service.open('table-formats', StoredChoices, { keepsLatestOnly: true });
}

/**
 * A stored revision and its draft have an `artifactId`. A file with neither `artifactId` nor `fileId` is
 * keyed by `contentHash`, since its name could collide with an unrelated file's.
 */
function getStorageKey(
  { artifactId, fileId }: ArtifactProject & { readonly artifactId?: string },
  filename: string,
  contentHash: string,
): string {
  if (artifactId) return `artifact:${artifactId}/${filename}`;
  return fileId ? `file:${fileId}` : contentHash;
}

export async function saveFormatOverrides(
  project: ArtifactProject,
  filename: string,
  bytes: Bytes,
  choices: FormatOverrides,
  columns: readonly string[],
): Promise<void> {
  if (!project.drafts) return;
  const [collection, contentHash] = await Promise.all([openChoicesCollection(project.drafts), sha256(bytes)]);
  const columnFormats = [...(choices.columnFormats ?? [])];
  const value = { ...choices, columnFormats, contentHash, columns: [...columns] };
  // The file's data class is unknown here, so assume `private`.
  collection.set(getStorageKey(project, filename, contentHash), value, 'private');
}

export async function loadFormatOverrides(
  project: ArtifactProject,
  filename: string,
  bytes: Bytes,
): Promise<SavedFormatOverrides | undefined> {
  const collection = project.drafts && (await openChoicesCollection(project.drafts));
  if (!collection?.entries().length) return undefined;
  const hash = await sha256(bytes);
  const stored = (collection.get(getStorageKey(project, filename, hash)) ?? collection.get(hash))?.value;
  if (!stored) return undefined;
  const { contentHash = hash, columns, columnFormats, ...options } = stored;
  const choices = { ...options, columnFormats: new Map(columnFormats) };
  if (contentHash === hash) return { choices };
  // Saving an edit converts a file to UTF-8.
  const keepsEncoding = choices.encoding !== undefined && detectEncoding(bytes) === ASSUMED_ENCODING;
  return { choices: keepsEncoding ? choices : { ...choices, encoding: undefined }, previousColumns: columns };
}

/**
 * Remaps each column format to the current index of the column with the same name. Throws if none of
 * `previousColumns` remains, since the selected delimiter or header then no longer applies to the file.
 */
export function remapFormatOverrides(
  { choices, previousColumns }: SavedFormatOverrides,
  columns: readonly string[],
): FormatOverrides {
  if (!previousColumns) return choices;
  const indexesByName = Map.groupBy(columns.keys(), (index) => columns[index]);
  // Columns with the same name are matched in order.
  const newIndexes = previousColumns.map((name) => indexesByName.get(name)?.shift());
  if (newIndexes.every((index) => index === undefined))
    throw new Error('None of previousColumns is among columns.');
  const columnFormats = new Map<number, ColumnFormat>();
  for (const [previousIndex, format] of choices.columnFormats ?? []) {
    const index = newIndexes[previousIndex];
    if (index !== undefined) columnFormats.set(index, format);
  }
  return { ...choices, columnFormats };
}

// Turns inline data or a file of the project into a table.
import * as z from 'zod';
import { ASSUMED_ENCODING, decodeBytes } from '../../../../lib/text/decode-text.ts';
import { inferFormats } from '../../../../lib/tables/infer.ts';
import { readCsv } from '../../../../lib/tables/read-csv.ts';
import { readJsonTable } from '../../../../lib/tables/read-json.ts';
import { RowLimitError, TableError, type RawTable, type TypedTable } from '../../../../lib/tables/table.ts';
import { truncate } from '../../../../lib/text/text.ts';
import { getErrorMessage, type Awaitable } from '../../../../microkernel/index.ts';
import { MAX_TABLE_COLUMNS, MAX_TABLE_ROWS } from '../limits.ts';
import { decodeFile } from '../native/text.ts';
import type { ArtifactProject } from '../project.ts';
import {
  remapFormatOverrides,
  loadFormatOverrides,
  saveFormatOverrides,
  type FormatOverrides,
  type SavedFormatOverrides,
} from './format-choices.ts';
import { createValidationError, parseJson, type JsonPath } from './grammar.ts';

export const dataFields = { data: z.unknown().optional(), source: z.string().optional() };

const LIMITS = { maxRows: MAX_TABLE_ROWS, maxColumns: MAX_TABLE_COLUMNS };

/** A value built from a table, with the encoding and format choices used to parse that table. */
export interface LoadedData<Value> {
  /** Undefined, with `errorMessage` set, if the build failed and the assumed encoding may be the cause. */
  readonly value?: Value;
  readonly errorMessage?: string;
  readonly table: TypedTable;
  /** Undefined for inline data. */
  readonly encoding?: string;
  readonly choices: FormatOverrides;
  /** Reads the same data with other choices. */
  readonly reload: (choices: FormatOverrides) => Promise<LoadedData<Value>>;
}

type ValueBuilder<Value> = (table: TypedTable) => Value;

export async function loadData<Value>(
  project: ArtifactProject,
  { data, source }: { data?: unknown; source?: string },
  path: JsonPath,
  build: ValueBuilder<Value>,
): Promise<LoadedData<Value>> {
  if ((data === undefined) === (source === undefined))
    throw createValidationError(path, 'give either "data" or "source"');
  if (source === undefined) return loadInlineData(data, z.core.toDotPath([...path, 'data']), build, {});

  const sourcePath = [...path, 'source'];
  if (/^(?:[a-z][a-z\d+.-]*:|[/\\]{2})/i.test(source.trim()))
    throw createValidationError(
      sourcePath,
      'a URL is not allowed. Add the data to this artifact as a file, and give its path.',
    );
  const filename = source.replace(/^\.\//, '');
  const bytes = project.files.get(filename);
  if (bytes) return loadFile(project, bytes, filename, build);
  const availableFiles = truncate([...project.files.keys()].join(', '), 300);
  throw createValidationError(
    sourcePath,
    `"${truncate(source, 200)}" is not a file of this artifact, which has ${availableFiles}`,
  );
}

export async function loadFile<Value>(
  project: ArtifactProject,
  bytes: Uint8Array<ArrayBuffer>,
  filename: string,
  build: ValueBuilder<Value>,
): Promise<LoadedData<Value>> {
  const load = async (requested: SavedFormatOverrides): Promise<LoadedData<Value>> => {
    const { text, encoding } = decodeFile(bytes, filename, () =>
      decodeBytes(bytes, requested.choices.encoding),
    );
    const isJson = /\.json$/i.test(filename) || /^\s*(?:\{\s*"|\[\s*\{)/.test(text);
    const rawTable = await readTable(`${filename}: `, () =>
      isJson ? readJsonTable(parseJson(text, filename), LIMITS) : readCsv(text, LIMITS, requested.choices),
    );
    const choices = remapFormatOverrides(requested, rawTable.columns);
    const table = await inferFormats(rawTable, choices.columnFormats);
    try {
      return { value: build(table), table, encoding, choices, reload };
    } catch (error) {
      // A chart may reference a column whose name decodes correctly only in another encoding, so the operator
      // must be able to select one.
      if (encoding !== ASSUMED_ENCODING || !/\P{ASCII}/u.test(table.columns.join())) throw error;
      return { errorMessage: getErrorMessage(error), table, encoding, choices, reload };
    }
  };
  const reload = async (choices: FormatOverrides): Promise<LoadedData<Value>> => {
    const loaded = await load({ choices });
    await saveFormatOverrides(project, filename, bytes, choices, loaded.table.columns);
    return loaded;
  };
  const savedChoices = await loadFormatOverrides(project, filename, bytes);
  const loadDetected = (): Promise<LoadedData<Value>> => load({ choices: {} });
  // Choices saved from another view or revision may be invalid here, such as a header row that lacks a
  // chart's fields.
  return savedChoices ? load(savedChoices).catch(loadDetected) : loadDetected();
}

async function loadInlineData<Value>(
  json: unknown,
  path: string,
  build: ValueBuilder<Value>,
  choices: FormatOverrides,
): Promise<LoadedData<Value>> {
  const rawTable = await readTable('', () => readJsonTable(json, LIMITS, path));
  const table = await inferFormats(rawTable, choices.columnFormats);
  return {
    value: build(table),
    table,
    choices,
    reload: (nextChoices) => loadInlineData(json, path, build, nextChoices),
  };
}

async function readTable(errorPrefix: string, read: () => Awaitable<RawTable>): Promise<RawTable> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    throw createValidationError(
      [],
      `${errorPrefix}${error.message}`,
      error instanceof RowLimitError ? 'limit' : 'invalid-input',
    );
  }
}

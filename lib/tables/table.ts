export type DecimalMark = '.' | ',';
export type DateOrder = 'dmy' | 'mdy' | 'ymd';
/** The unit of the first field of a duration with two, such as `48:10`. */
export type DurationLeadingUnit = 'hours' | 'minutes';

/** How a column's cells are parsed. */
export type ColumnFormat =
  | { readonly type: 'text' }
  /** Cells in another unit of the same dimension are converted to `unit`. */
  | { readonly type: 'number'; readonly decimalMark: DecimalMark; readonly unit: string }
  /** `order` is set only for dates such as `01/02/2026`. */
  | { readonly type: 'date'; readonly order?: DateOrder }
  | { readonly type: 'duration'; readonly leadingUnit: DurationLeadingUnit }
  | { readonly type: 'time' | 'month' };

/** The delimiter of a file with one column. NUL is removed from the text, so it splits nothing. */
export const NO_DELIMITER = '\0';

/** The header index of a file whose rows are all data. */
export const NO_HEADER = -1;

/** How a delimited file is written, so that a download can be written the same way. */
interface Dialect {
  /** Ends with a space if the file has one before each quoted cell. */
  readonly delimiter: string;
  readonly newline: string;
  readonly hasSeparatorLine: boolean;
  /** The rows above the header, such as a title. */
  readonly preamble: readonly (readonly string[])[];
  /** The header as the file has it, where a column may have no name. Empty if the file has no header. */
  readonly header: readonly string[];
}

/** Cells are the file's own text. A parser from `columns.ts` gives their values. */
export interface RawTable {
  readonly columns: readonly string[];
  /** A row may be shorter than `columns`. Padding it would let a small file take unbounded memory. */
  readonly rows: readonly (readonly string[])[];
  /** User-facing notes on what the parser assumed or omitted. */
  readonly notes: readonly string[];
  /** Undefined for JSON. */
  readonly dialect?: Dialect;
  /** Indexes of the columns that hold JSON numbers, whose decimal mark is known. */
  readonly jsonNumberColumns?: ReadonlySet<number>;
}

export interface InferredFormat {
  readonly format: ColumnFormat;
  /**
   * Set if the cells have another valid interpretation. Names the column, a cell and the interpretation that
   * was used.
   */
  readonly ambiguity?: string;
}

export interface TypedTable extends RawTable {
  /** One per column. */
  readonly formats: readonly InferredFormat[];
}

export interface TableLimits {
  readonly maxRows: number;
  readonly maxColumns: number;
}

/** The input is not a table, and the message says why. */
export class TableError extends Error {
  override readonly name: string = 'TableError';
}

export class RowLimitError extends TableError {
  override readonly name = 'RowLimitError';

  constructor(maxRows: number) {
    super(`The table has more than ${maxRows.toLocaleString('en')} rows.`);
  }
}

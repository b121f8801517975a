import { isObject } from '../json/objects.ts';
import { truncate, pluralize } from '../text/text.ts';
import { RowLimitError, TableError, type RawTable, type TableLimits } from './table.ts';

const EXPECTED_SHAPES = 'expected {"columns": [...], "rows": [[...]]} or an array of flat objects';
/** From this magnitude a number is printed with an exponent, so it shows no digits that it has lost. */
const EXPONENT_THRESHOLD = 1e21;

/** Call it before `JSON.parse`, which would allocate every row first. It stops at the first array longer than `maxRows`. */
export function checkJsonRowLimit(json: string, maxRows: number): void {
  const enclosingCounts: number[] = [];
  let commaCount = 0;
  let isInString = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === '\\' ? 1 : 0;
    else if (character === ',') {
      if (++commaCount >= maxRows) throw new RowLimitError(maxRows);
    } else if (character === '[' || character === '{') {
      enclosingCounts.push(commaCount);
      commaCount = 0;
    } else if (character === ']' || character === '}') commaCount = enclosingCounts.pop() ?? 0;
  }
}

/**
 * Validates and copies `value` in one pass: a schema library takes several times as long for a million cells.
 */
export function readJsonTable(value: unknown, { maxRows, maxColumns }: TableLimits, path = ''): RawTable {
  const throwTableError = (subpath: string, reason: string): never => {
    const fullPath = `${path}${subpath}`.replace(/^\./, '');
    throw new TableError(fullPath ? `${truncate(fullPath, 200)}: ${reason}` : reason);
  };
  const checkColumnCount = (columnCount: number, subpath: string): void => {
    if (columnCount > maxColumns) throwTableError(subpath, `more than ${maxColumns} columns`);
  };
  const [numberColumns, textColumns] = [new Set<number>(), new Set<number>()];
  const toTable = (columns: string[], rows: string[][]): RawTable => ({
    columns,
    rows,
    notes: [],
    jsonNumberColumns: numberColumns.difference(textColumns),
  });
  const toCellText = (cell: unknown, column: number, getSubpath: () => string): string => {
    if (cell === null || cell === undefined || cell === '') return '';
    (typeof cell === 'number' ? numberColumns : textColumns).add(column);
    if (typeof cell === 'string') return cell.trim().normalize();
    if (typeof cell === 'boolean') return String(cell);
    if (typeof cell !== 'number')
      return throwTableError(getSubpath(), 'expected text, a number, true, false or null');
    const magnitude = Math.abs(cell);
    const losesPrecision =
      magnitude === Infinity || (magnitude > Number.MAX_SAFE_INTEGER && magnitude < EXPONENT_THRESHOLD);
    return losesPrecision
      ? throwTableError(getSubpath(), 'this number has too many digits to keep. Put it in quotes.')
      : String(cell);
  };
  const fromRecords = (items: unknown[], basePath: string, declaredColumns?: string[]): RawTable => {
    if (items.length > maxRows) throw new RowLimitError(maxRows);
    const keys = new Set(declaredColumns);
    const records = items.map((record, index) => {
      if (!isObject(record)) return throwTableError(`${basePath}[${index}]`, 'expected an object');
      for (const key of Object.keys(record)) {
        if (declaredColumns && !keys.has(key))
          throwTableError(`${basePath}[${index}].${key}`, 'not one of the columns');
        checkColumnCount(keys.add(key).size, `${basePath}[${index}]`);
      }
      return record;
    });
    const columns = [...keys];
    const rows = records.map((record, index) =>
      columns.map((key, column) =>
        Object.hasOwn(record, key)
          ? toCellText(record[key], column, () => `${basePath}[${index}].${key}`)
          : '',
      ),
    );
    return toTable(columns, rows);
  };

  if (Array.isArray(value)) return fromRecords(value, '');
  if (!isObject(value)) return throwTableError('', EXPECTED_SHAPES);
  const { columns: names, rows: items, ...unknownFields } = value;
  for (const key of Object.keys(unknownFields))
    throwTableError(`.${key}`, `unknown field; ${EXPECTED_SHAPES}`);
  if (!Array.isArray(names) || names.length === 0)
    return throwTableError('.columns', 'expected an array of names');
  if (!Array.isArray(items)) return throwTableError('.rows', 'expected an array of rows');
  if (items.length > maxRows) throw new RowLimitError(maxRows);
  checkColumnCount(names.length, '.columns');
  const columns = names.map((name: unknown, index) =>
    typeof name === 'string' ? name : throwTableError(`.columns[${index}]`, 'expected a name as text'),
  );
  if (isObject(items[0])) return fromRecords(items, '.rows', columns);
  const rows = items.map((row: unknown, index) =>
    Array.isArray(row) && row.length === columns.length
      ? row.map((cell, column) => toCellText(cell, column, () => `.rows[${index}][${column}]`))
      : throwTableError(`.rows[${index}]`, `expected an array of ${pluralize(columns.length, 'cell')}`),
  );
  return toTable(columns, rows);
}

import { createRowScanner } from './columns.ts';
import { findSecret, locateSecrets } from './scan.ts';
import { isRecord } from '../json/objects.ts';
import { REDACTION_PLACEHOLDER, SECRET_NAME_PATTERN } from './prefilter.ts';

/** A rule may match only the start of a long secret. */
const REST_OF_TOKEN = /[\w+/=-]*/y;
const REST_OF_PRIVATE_KEY = /[^]{0,16000}?-----END [A-Z ]+-----|[\w+/=\s\\]*/y;

export async function redactValue<Value>(value: Value): Promise<Value> {
  if (typeof value === 'string') return (await redactText(value)) as Value;
  if (!Array.isArray(value) && !isRecord(value)) return value;
  const originalEntries = Object.entries<unknown>(value);
  const tableRedactedEntries = Object.entries<unknown>(redactTables(value));
  const redactedEntries: [string, unknown][] = [];
  for (const [name, child] of tableRedactedEntries)
    redactedEntries.push([
      name,
      (await isSecretField(value, name, child)) ? REDACTION_PLACEHOLDER : await redactValue(child),
    ]);
  if (redactedEntries.every(([, child], index) => child === originalEntries[index]?.[1])) return value;
  return (
    Array.isArray(value) ? redactedEntries.map(([, child]) => child) : Object.fromEntries(redactedEntries)
  ) as Value;
}

const toCells = (row: readonly unknown[]): string[] =>
  row.map((cell) => (typeof cell === 'string' ? cell.trim() : ''));

/** Redacts by column, in an array of rows and in the `rows` of an object that has a header beside them. */
function redactTables(value: unknown[] | Record<string, unknown>): unknown[] | Record<string, unknown> {
  if (Array.isArray(value)) return redactRows(value, []);
  const header = value['columns'] ?? value['headers'] ?? value['header'];
  const rows = value['rows'];
  return Array.isArray(header) && Array.isArray(rows) ? { ...value, rows: redactRows(rows, header) } : value;
}

function redactRows(rows: unknown[], header: readonly unknown[]): unknown[] {
  const scanRow = createRowScanner();
  scanRow(toCells(header));
  const redacted = rows.map((row) =>
    Array.isArray(row)
      ? scanRow(toCells(row)).reduce<unknown[]>(
          (cells, { index }) => cells.with(index, REDACTION_PLACEHOLDER),
          row,
        )
      : row,
  );
  return redacted.every((row, index) => row === rows[index]) ? rows : redacted;
}

async function isSecretField(parent: object, name: string, child: unknown): Promise<boolean> {
  if (typeof child !== 'string') return false;
  if (name === 'content' && 'encoding' in parent && parent.encoding === 'base64') {
    // Content that is not valid base64 is scanned as text.
    const bytes = await Promise.try(() => Uint8Array.fromBase64(child)).catch(() => undefined);
    if (bytes && (await findSecret(bytes))) return true;
  }
  // In a pair such as `{ name: 'DB_PASSWORD', value }`, a sibling field names the value.
  const { name: pairName, key: pairKey } = parent as Record<string, unknown>;
  const label = name === 'value' ? (pairName ?? pairKey) : name;
  return (
    typeof label === 'string' &&
    SECRET_NAME_PATTERN.test(label) &&
    (await findSecret(`${label}="${child}"`)) !== undefined
  );
}

async function redactText(text: string): Promise<string> {
  let output = '';
  let consumedIndex = 0;
  for (const { kind, from, to } of await locateSecrets(text)) {
    if (to <= consumedIndex) continue;
    if (from >= consumedIndex) output += text.slice(consumedIndex, from) + REDACTION_PLACEHOLDER;
    const remainderPattern = kind === 'private key' ? REST_OF_PRIVATE_KEY : REST_OF_TOKEN;
    remainderPattern.lastIndex = kind === 'private key' ? from + '-----BEGIN'.length : to;
    consumedIndex = Math.max(to, remainderPattern.test(text) ? remainderPattern.lastIndex : to);
  }
  return output + text.slice(consumedIndex);
}

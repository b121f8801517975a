// Decides which cells of a table are secrets, independently of the table's syntax.
import { KEY_NAME_PATTERN, PASSWORD_NAME_PATTERN, TRANSLATED_PASSWORD_NAME_PATTERN } from './names.ts';
import { isAssignedPassword, isCredential, isStoredKey, isStoredPassword } from './stored-values.ts';

export interface SecretColumn {
  readonly index: number;
  readonly kind: string;
  readonly accepts: (value: string) => boolean;
}

const MAX_LABEL_CHARACTERS = 80;
const PASSWORD_LABEL = new RegExp(`(?:${PASSWORD_NAME_PATTERN}|${TRANSLATED_PASSWORD_NAME_PATTERN})$`, 'i');
const KEY_LABEL = new RegExp(`(?:${KEY_NAME_PATTERN}|totp)$`, 'i');
/** "Has password" and "Days since password" describe a password without containing it. */
const METADATA_LABEL = /^(?:has|is|needs?|requires?|uses?|forgot|reset|changed?|show|days|last)(?![a-z])/i;
const ACCOUNT_LABEL = /user|login|e-?mail|account|benutzer|usuario|utilisateur/i;
const SITE_LABEL = /ur[il]\b|site|host|server/i;
/** Separates a header from a line of code. */
const CODE_SYNTAX = /[={}]|^[^(]*\)|\([^)]*$/;
const LABEL_SUFFIX = /(?:[ _-]?value)?(?: ?\([^()]*\))?[:*]?$/i;

/** The kind of secret that a column or field named `label` contains. */
function classifyLabel(label: string): 'password' | 'key or token' | undefined {
  if (label.length > MAX_LABEL_CHARACTERS || METADATA_LABEL.test(label)) return undefined;
  const name = label.replace(LABEL_SUFFIX, '');
  if (PASSWORD_LABEL.test(name)) return 'password';
  return KEY_LABEL.test(name) ? 'key or token' : undefined;
}

/**
 * Returns no columns if `labels` is not a header. `isDataFile` is false for tables written for people, whose cells
 * can contain remarks such as "ask IT".
 */
export function findSecretColumns(labels: readonly string[], isDataFile: boolean): SecretColumn[] {
  if (labels.some((label) => CODE_SYNTAX.test(label))) return [];
  const hasAccount = labels.some((label) => ACCOUNT_LABEL.test(label));
  const isCredentialExport = isDataFile && hasAccount && labels.some((label) => SITE_LABEL.test(label));
  return labels.flatMap((label, index) => {
    // Without an account column, "Pass" is a test result.
    const kind = hasAccount && /^pass$/i.test(label) ? 'password' : classifyLabel(label);
    if (kind === undefined) return [];
    if (kind !== 'password') return { index, kind, accepts: isStoredKey };
    return { index, kind, accepts: isCredentialExport ? isCredential : isStoredPassword };
  });
}

/** The secret cells of a row: those in `columns`, and the value in a row such as `Password | value`. */
export function findSecretCells(cells: readonly string[], columns: readonly SecretColumn[]): SecretColumn[] {
  const secretCells = columns.filter(({ index, accepts }) => accepts(cells[index] ?? ''));
  const kind = cells.length <= 3 ? classifyLabel(cells[0] ?? '') : undefined;
  const accepts = kind === 'password' ? isAssignedPassword : isStoredKey;
  return kind && accepts(cells[1] ?? '') ? [...secretCells, { index: 1, kind, accepts }] : secretCells;
}

/** Returns a function to call with each row of one table, in order. Rows such as a title may precede the header. */
export function createRowScanner(): (cells: readonly string[]) => SecretColumn[] {
  let columns: SecretColumn[] = [];
  return (cells) => {
    const secretCells = findSecretCells(cells, columns);
    if (columns.length === 0 && secretCells.length === 0) columns = findSecretColumns(cells, false);
    return secretCells;
  };
}

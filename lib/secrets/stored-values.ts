// Predicates for values whose position already marks them as secrets. They accept more than those in
// values.ts.
import { isOnlyPlaceholder, isNaturalLanguage, UUID_PATTERN } from './values.ts';

const MAX_VALUE_CHARACTERS = 4096;
/** Templates, variables, URLs, paths, addresses and password hashes. A generated password can start with any symbol. */
const REFERENCE =
  /^(?:\$\{.*\}|\$\(.*\)|[#@]?\{.*\}|<.*>|&lt;.*|\[.*\]|\(.*\)|%\w+%|%\(\w+\)s|\$[A-Z_][A-Z_\d]*|\$[a-z_]+\d?|\w+:\/\/.*|(?:[~.]{0,2}|[A-Z]:)(?:[/\\][a-z\d_.-]+)+|[\w.+-]+@[a-z\d-]+(?:\.[a-z]+)+|\$\w+\$.{20,}|(?:pbkdf2|scrypt|argon2)\w*[$:].*|0x[\da-fA-F]{40})$/;
/** Non-secret values that a schema, a comparison or an audit has in a password column. */
const DESCRIPTION =
  /^(?:[\W_]*|yes|no|true|false|none|null|n\/a|(?:not |un)?set|empty|required|optional|hidden|expired|(?:en|dis)abled|unknown|weak|strong|string|(?:argon|pbkdf|sha|md|aes|rsa|base|oauth|wpa|utf|fido|ntlmv|scram-sha|tls|v)-?[\d.]+[\w-]{0,7}|[a-z]+\d?\(\d+\)|[\d.+-]+-?(?:char|day|month|year|bit|digit)\w*|\d{4}-\d\d-\d\d\S*|\d\d?-[a-z]{3}-\d{2,4})$/i;
/** A variable, a property, a call or a subscript. */
const EXPRESSION = /^[a-z_$][A-Za-z_]*\d?$|^[a-z_$]\w*(?:\.[A-Za-z_]\w*)+$|^[\w.]+[([].*[)\]]$/;

/** Any value, including words and spaces. For formats that contain nothing but credentials. */
export function isCredential(value: string): boolean {
  return (
    value.length >= 4 &&
    value.length <= MAX_VALUE_CHARACTERS &&
    !REFERENCE.test(value) &&
    !DESCRIPTION.test(value) &&
    !isOnlyPlaceholder(value)
  );
}

export function isStoredPassword(value: string): boolean {
  if (value.length < 6 || /[^!-~\p{Script=Latin}]/u.test(value) || !/[a-z]/i.test(value)) return false;
  const isPassphrase = /^[a-z]{3,}(?:-[a-z]{3,}){3,}$/i.test(value);
  const hasDigitOrSymbol = /[\d!@#$%^]/.test(value);
  return isCredential(value) && (isPassphrase || hasDigitOrSymbol || !isNaturalLanguage(value));
}

/** For a position in which source code would have an expression. */
export function isAssignedPassword(value: string): boolean {
  return value.length >= 8 && !EXPRESSION.test(value) && isStoredPassword(value);
}

export function isStoredKey(value: string): boolean {
  return (
    /^[!-~]{16,}$/.test(value) &&
    !UUID_PATTERN.test(value) &&
    isCredential(value) &&
    !isNaturalLanguage(value)
  );
}

// Pattern sources for the names under which a secret is stored. Use them case-insensitively.

export const PASSWORD_NAME_PATTERN = 'pass(?:word|wd|phrase)|pwd';
export const KEY_NAME_PATTERN =
  '(?:api|access|secret|private|account|signing|encryption|master|subscription|openai)[-_ ]?key(?:_base)?|secret|token';
/** Exports and spreadsheets are written in the user's language. */
export const TRANSLATED_PASSWORD_NAME_PATTERN =
  'passwort|kennwort|wachtwoord|contraseña|mot de passe|senha|пароль|密码|密碼|パスワード|비밀번호';

/** A name that ends a table cell or an XML tag. Text without a match contains no table with a secret column. */
export const SECRET_LABEL_PATTERN = new RegExp(
  String.raw`(?:${PASSWORD_NAME_PATTERN}|${TRANSLATED_PASSWORD_NAME_PATTERN}|${KEY_NAME_PATTERN}|\bpass|totp)(?:[ _-]?value)?(?: ?\([^()\n]{1,20}\))?[*_\x60"':\]\\]{0,4} ?(?:[,;|<> \t\r\n]|$)(?<!\S )`,
  'i',
);

/** Text without a match contains nothing that format-rules.ts finds. */
export const FORMAT_MARKER_PATTERN = new RegExp(
  String.raw`(?:${PASSWORD_NAME_PATTERN}|${KEY_NAME_PATTERN}|<pass)(?:["'<>]|\s{0,40}[:=]|\s{1,80}(?:value|[\w:]{1,40}=))|password\s(?<=(?:machine|default)\s[^]{0,1000})|:(?:\d{4,5}|\*):[a-z_*]`,
  'i',
);

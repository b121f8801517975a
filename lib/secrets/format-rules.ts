// Rules for file formats that identify a secret by syntax other than an assignment.
import { KEY_NAME_PATTERN, PASSWORD_NAME_PATTERN } from './names.ts';
import type { SecretDetectionRule } from './rule.ts';
import { isAssignedPassword, isCredential, isStoredKey, isStoredPassword } from './stored-values.ts';

/** The character is a byte order mark, as `getTextVariants` rewrites it. */
const LINE_START = String.raw`^¤?[ \t]{0,40}`;
const XML_ATTRIBUTES = String.raw`(?:\s[^<>]{0,300})?`;
const XML_TEXT = String.raw`\s{0,80}(?:<!\[CDATA\[)?([^\s<][^\s]{3,511}?)(?:\]\]>)?\s{0,80}</`;
const NETRC_SPACE = String.raw`\s{1,80}(?:#[^\r\n]{0,200}\s{1,80}){0,3}`;
const NETRC_FIELD = String.raw`${NETRC_SPACE}(?:login|user|account|port)${NETRC_SPACE}\S{1,256}`;
const NETRC_PASSWORD = String.raw`${NETRC_SPACE}password${NETRC_SPACE}"?((?<=")(?:[^"\\\r\n]|\\.){1,256}|[^\s"]\S{0,255})"?`;

/** The patterns in which `name` labels a value. */
function createLabelPatterns(name: string): RegExp[] {
  return [
    // <password>value</password>
    String.raw`<[\w:.-]{0,60}(?:${name})${XML_ATTRIBUTES}>${XML_TEXT}`,
    // <entry key="password">value</entry>
    String.raw`(?:name|key)=["'][\w:. -]{0,60}(?:${name})["']${XML_ATTRIBUTES}>${XML_TEXT}`,
    // <key>Password</key><string>value</string>
    String.raw`(?:${name})</(?:key|name)>\s{0,80}<(?:string|value)${XML_ATTRIBUTES}>${XML_TEXT}`,
    // key="password" value="value", and the same pair in JSON or YAML
    String.raw`(?:name|key)["']? ?[:=] ?["']?[\w:.-]{0,60}(?:${name})["']?,?\s{1,80}["']?value["']? ?[:=] ?["']?([^\s"']{6,512})`,
    // <user password="value">
    String.raw`(?:${name})=(?<=\s[\w-]{1,80}=)["']([^\s"']{6,512})["'](?=[^<>]{0,300}>)`,
  ].map((source) => new RegExp(source, 'gi'));
}

/** A whole line of YAML, INI, TOML or Java properties. The value of a YAML block scalar is on the next line. */
function createSettingPattern(name: string): RegExp {
  return new RegExp(
    String.raw`(?:${name})(?<=${LINE_START}(?:- )?"?[\w.-]{1,80})"?[ \t]{0,40}[:=][ \t]{0,40}(?:[|>][+-]?\s{1,80})?(?:["']|(?!["']))([^\s"'\x60]{7,511}[^\s"'\x60,;])(?:["'],?)?(?=[ \t]{0,40}$|[ \t]{1,40}[#;])`,
    'gim',
  );
}

export const FORMAT_RULES: readonly SecretDetectionRule[] = [
  ...createLabelPatterns(String.raw`${PASSWORD_NAME_PATTERN}|(?<=<)pass`).map((pattern) => ({
    kind: 'password',
    pattern,
    accepts: isStoredPassword,
  })),
  ...createLabelPatterns(KEY_NAME_PATTERN).map((pattern) => ({
    kind: 'key or token',
    pattern,
    accepts: isStoredKey,
  })),
  { kind: 'password', pattern: createSettingPattern(PASSWORD_NAME_PATTERN), accepts: isAssignedPassword },
  {
    // .netrc. Prose such as "machine learning password cracking" has neither a login nor a host name.
    kind: 'password',
    pattern: new RegExp(
      String.raw`\b(?:(?:machine${NETRC_SPACE}\S{1,256}|default)(?:${NETRC_FIELD}){1,3}|machine${NETRC_SPACE}(?:[\w-]{1,63}\.\S{1,200}|localhost))${NETRC_PASSWORD}(?=[ \t]{0,40}(?:$|#)|\s{1,80}(?:machine|default|login|account|port|macdef)\b)`,
      'gm',
    ),
    accepts: isCredential,
  },
  {
    // .pgpass, whose fields are host:port:database:user:password.
    kind: 'password',
    pattern: new RegExp(
      String.raw`${LINE_START}(?![\da-f]{4}:\d{4}:[\da-f]{1,4}:)[\w.*/-]{1,256}:(?:\d{4,5}|\*):[a-z_*][\w.-]{0,63}:[a-z_*][\w.@-]{0,127}:((?:[^\s:\\]|\\.)(?:[^\r\n:\\]|\\.){0,255})$`,
      'gim',
    ),
    accepts: isCredential,
  },
];

import { expect, test } from 'vitest';
import { bootWithSurface } from '../../tests/support/browser-os.ts';
import { findSecret } from './scan.ts';
import { REDACTION_PLACEHOLDER, redactLikelySecrets } from './prefilter.ts';

// Joined at run time, so that this file contains no literal credential.
const KEY = ['/q7ZrT2mXv', 'K9bLw4+Hc8', 'NdY3sFgJ6p', 'Ue1RaW5kQz'].join('');
const PASSWORD = ['$v7!Kq', '2m.Zr(9x'].join('');
const WEAK_PASSWORD = ['Winter', '2031'].join('-');
const encodeUtf16 = (text) => new Uint8Array(Uint16Array.from(text, (unit) => unit.charCodeAt(0)).buffer);

/** `@@` stands for the secret. */
const FORMATS = [
  ['an AWS key file', KEY, '\ufeffAccess key ID,Secret access key\r\nlegacy-id,@@\r\n'],
  ['a browser export', PASSWORD, 'name,url,username,password\nShop,https://shop.test,ann,@@\n'],
  ['an export with words', 'blue horse stapler', 'url,username,password,note\nshop.test,ann,@@,old\n'],
  ['an export with a placeholder’s word', 'MySecret2031!', 'url,username,password\nshop.test,ann,@@\n'],
  ['quoted cells', 'a7,K""q;9x', '"note","user","Password"\n"two\nlines, here","ann","@@"\n'],
  ['semicolons', WEAK_PASSWORD, 'Zugänge 2031\r\n\r\nBenutzer;Passwort;Preis\r\nann;@@;3,50\r\n'],
  ['tabs', KEY, 'service\tapiKey\towner\nmail\t@@\tann'],
  ['ragged rows and comments', WEAK_PASSWORD, 'user,pass,note\n# a\n# b\n# c\n# d\n\nann,@@\n'],
  ['a cell that reads like a header', WEAK_PASSWORD, 'type,user,password\npassword,bob,\nkey,ann,@@\n'],
  ['one column', PASSWORD, 'password\n@@\n'],
  ['a second table', WEAK_PASSWORD, 'user,password\nann,\n\nDB password,host\n@@,db1\n'],
  [
    'a Markdown table',
    WEAK_PASSWORD,
    '# Staging\n\n| User | **Password** |\n|---|:-:|\n| a \\| b | `@@` |\n\nEnd.',
  ],
  ['a Markdown table without outer pipes', KEY, 'Name | Client secret (prod)\n--- | ---\nmail | @@'],
  ['a table of fields', PASSWORD, '| Field | Value |\n|---|---|\n| User | ann |\n| Password | @@ |\n'],
  ['aligned columns', WEAK_PASSWORD, 'USER     PASSWORD      ROLE\nann      @@   db admin\n'],
  [
    'an HTML table',
    WEAK_PASSWORD,
    '<table><tr><th>User<th>Password</th></tr>\n<tr><td>a</td><td><code>@@</code></table>',
  ],
  ['JSON rows', WEAK_PASSWORD, '[\n  ["id", "password"],\n  [1, "@@"]\n]'],
  ['JSON columns and rows', KEY, '{"columns":["id","token"],"rows":[[1,"none"],[2,"@@"]]}'],
  ['an XML element', PASSWORD, '<server><username>ann</username><password>@@</password></server>'],
  ['a namespaced element', WEAK_PASSWORD, '<wsse:Password Type="text">\n  <![CDATA[@@]]>\n</wsse:Password>'],
  ['an XML key', KEY, '<SecretAccessKey>@@</SecretAccessKey>'],
  ['an XML attribute', WEAK_PASSWORD, '<user name="ann" password="@@" roles="admin"/>'],
  ['a key and value pair', WEAK_PASSWORD, '<add key="Smtp.Password" value="@@" />'],
  ['a named property', WEAK_PASSWORD, '<property name="connection.password">@@</property>'],
  ['a property list', WEAK_PASSWORD, '<key>Password</key>\n\t<string>@@</string>'],
  ['.netrc', 'sunshine', 'machine git.test login ann password @@ machine b.test login bob\n'],
  ['.netrc on several lines', KEY, 'machine git.test\r\n  # work\r\n  password @@\r\n  login ann\r\n'],
  ['.netrc with quotes', 'blue horse', 'default login ann password "@@"'],
  ['.pgpass', 'sun\\:shine', '# staging\ndb.test:5432:*:ann:@@\n'],
  ['YAML', WEAK_PASSWORD, 'db:\n  user: ann\n  password: @@ # rotate\n'],
  ['a YAML block scalar', PASSWORD, 'password: |\n  @@\n'],
  ['a YAML variable list', WEAK_PASSWORD, 'env:\n  - name: DB_PASSWORD\n    value: "@@"\n'],
  ['INI', PASSWORD, '[client]\r\npassword = @@\r\nport = 3306\r\n'],
];

test.each(FORMATS)('finds the secret in %s, and redacts nothing else', async (_, secret, template) => {
  const [prefix, suffix] = template.split('@@');
  const text = prefix + secret + suffix;
  for (const content of [text, new TextEncoder().encode(text), encodeUtf16(text)])
    expect(await findSecret(content)).toMatchObject({ line: prefix.split('\n').length });
  const redacted = await redactLikelySecrets(text);
  expect(redacted).toBe(prefix + REDACTION_PLACEHOLDER + suffix);
  expect(await findSecret(redacted)).toBeUndefined();
});

test('applies a header to rows that are megabytes below it', async () => {
  const prefix = `user,password\n${'ann,\n'.repeat(400_000)}bob,`;
  expect(await findSecret(prefix + WEAK_PASSWORD)).toEqual({ kind: 'password', line: 400_002 });
  expect(await redactLikelySecrets(prefix + WEAK_PASSWORD)).toBe(prefix + REDACTION_PLACEHOLDER);
});

test('redacts by column in extracted rows, and by name in a pair', async () => {
  const createResult = (secret) => ({
    items: [{ rows: [['Accounts'], ['User', 'Password'], ['ann', secret], ['bob', 'Expired']] }],
    query: { columns: ['id', 'password'], rows: [[1, secret]] },
    env: [{ name: 'DB_PASSWORD', value: secret }],
  });
  expect(await redactLikelySecrets(createResult(WEAK_PASSWORD))).toEqual(createResult(REDACTION_PLACEHOLDER));
});

test('redacts by column in the outline of a page', async () => {
  const { inspect } = await bootWithSurface(
    `<table><thead><tr><th>Password<th>User<th>API key<tbody><tr><td>${WEAK_PASSWORD}<td><a href="/ann">ann</a><td><code>${KEY}</code></table><p>Build 2031-rc4</p>`,
  );
  for (const query of [{}, { selector: 'table' }]) {
    const { outline } = await inspect(query);
    expect(outline.split(REDACTION_PLACEHOLDER), outline).toHaveLength(3);
    expect(outline).toContain('ann');
  }
});

test.each([
  'system,Password policy,owner\nmail,Min12+2FA,ann\nvpn,NIST800-63B,bob',
  'model,token count,tokens,token\ngpt,128000,4096,internationalization\nb,1,2,0x6B175474E89094C44Da98b954EedeAC495271d0F',
  'user,url,Has password,password changed,password_hash\nann,a.test,yes,2031-01-05T10:00Z,5f4dcc3b5aa765d61d8327deb882cf99',
  'Has password: yes\nPassword: required\npassword: VARCHAR(255)',
  '| Service | URL | User | Password |\n|-|-|-|-|\n| a | a.test | ann | see 1Password |\n| b | b.test | bob | Bitwarden |\n| c | c.test | cy | ******** |',
  '| App | Password | Token |\n|-|-|-|\n| a | Argon2id | JWT |\n| b | 12+chars | `--color-background-500` |\n| c | SHA-256 | $API_TOKEN |\n\n| Id | Build |\n|-|-|\n| 1 | rc4-2031 |',
  '| Column | Type |\n|-|-|\n| password | varchar(255) |\n| token | uuid |',
  'test,pass,build\nlogin,Run2031a,7\n',
  'password,address1,address2\n,12 High St,Flat2b',
  'url,username,password\na.test,ann,YOUR_PASSWORD\nb.test,bob,${DB_PASS}\nc.test,cy,<password>',
  'connect(host, password, port);\nrender(view, options2, root);\nconst { user, password, host } = env;\nlet a, sha256sum, c;',
  'def login(self):\n    password = args.password2\n    password = get_pass(1)\n    password = hashed2\n',
  '<password>${env.DB_PASS}</password> <password>Passwort</password> usage: login <user> <password>',
  '<label>Password</label><input name="password" value="" :password="form.field1">',
  'The machine learning password cracking talk. The default password is printed on the router.',
  'machine git.test login YOUR_NAME password YOUR_TOKEN',
  '00:11:22:33:44:55\n2001:1234:abcd:ef01:2345\nsrc/app.ts:1234:5:error:unused\nroot:x:0:0:root:/root:/bin/bash',
])('leaves ordinary structured text %# unchanged', async (text) => {
  expect([await findSecret(text), await redactLikelySecrets(text)]).toEqual([undefined, text]);
});

test.each([
  'a,password\n',
  'password,"',
  '| password ',
  'password  ',
  '<password>',
  '<td><b>password<',
  '["password",',
  'machine a login b password ',
  'name="password" ',
])('scans 2 MiB of repeated %j without blocking other tasks', async (unit) => {
  let [previousTick, longestGapMs] = [performance.now(), 0];
  const recordTick = () => {
    longestGapMs = Math.max(longestGapMs, performance.now() - previousTick);
    previousTick = performance.now();
  };
  const timer = setInterval(recordTick);
  await findSecret(`user,password\n${unit.repeat(2 ** 21 / unit.length)}`);
  clearInterval(timer);
  recordTick();
  expect(longestGapMs).toBeLessThan(2000);
});

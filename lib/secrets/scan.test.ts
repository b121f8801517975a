import { expect, test } from 'vitest';
import { readCorpusFile, hasCorpus } from '../../tests/support/browser-corpus.ts';
import { findSecret } from './scan.ts';
import { REDACTION_PLACEHOLDER, redactLikelySecrets } from './prefilter.ts';

const ALPHANUMERIC = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
let seed = 1;
const generateString = (length, alphabet = ALPHANUMERIC) =>
  Array.from({ length }, () => alphabet[(seed = (seed * 48271) % 2147483647) % alphabet.length]).join('');
const generateHex = (length) => generateString(length, '0123456789abcdef');
const toBase64Url = (value) => btoa(JSON.stringify(value)).replaceAll('=', '');
const formatAssignment = (name, value, operator = ' = ') => name + operator + value;
const formatPem = (label, body) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----`;
const encodeUtf8 = (text) => new TextEncoder().encode(text);
const encodeUtf16 = (text) =>
  new Uint8Array(Uint16Array.from(text.split(''), (unit) => unit.charCodeAt(0)).buffer);
const swapByteOrder = (bytes) => bytes.map((_, index) => bytes[index ^ 1]);

const GITHUB_TOKEN = `ghp_${generateString(36)}`;
const SECRETS = [
  ['GitHub token', GITHUB_TOKEN],
  ['npm token', `npm_${generateString(36)}`],
  ['Anthropic API key', `sk-ant-api03-${generateString(93)}AA`],
  ['OpenAI API key', `sk-proj-${generateString(74)}${btoa('OpenAI')}${generateString(74)}`],
  [
    'Slack token',
    `xoxb-${generateString(12, '123456789')}-${generateString(12, '123456789')}-${generateString(24)}`,
  ],
  ['Stripe key', `sk_live_${generateString(24)}`],
  ['Google API key', `AIza${generateString(35)}`],
  ['AWS access key ID', `AKIA${generateString(16, 'ABCDEFGHJKLMNPQRSTUVWXYZ234567')}`],
  ['AWS secret key', formatAssignment('aws_secret_access_key', generateString(40))],
  ['password in a URL', ['postgres://app', `${generateString(16)}@db.invalid:5432/app`].join(':')],
  [
    'JSON Web Token',
    `${toBase64Url({ alg: 'HS256' })}.${toBase64Url({ sub: generateString(12) })}.${generateString(43)}`,
  ],
  ['password', formatAssignment('password', `"${generateString(18)}"`)],
  ['private key', formatPem('PRIVATE KEY', `MI${generateString(1600)}`.replace(/.{64}/g, '$&\n'))],
  ['private key', formatPem('ENCRYPTED PRIVATE KEY', generateString(64))],
  ['password', formatAssignment('DB_PASSWORD', `Summer${2024}`, '=')],
  ['password', formatAssignment('password', generateString(18), ': ')],
  ['key or token', formatAssignment('"apiKey"', `"${generateHex(32)}"`, ': ')],
  ['bearer token', `Authorization: Bearer ${generateString(40)}`],
  ['API key', `sk-or-v1-${generateHex(64)}`],
  ['GitHub token', `github_pat_${generateString(82)}`],
  ['GitLab token', `glpat-${generateString(20)}`],
  ['Hugging Face token', `hf_${generateString(34, ALPHANUMERIC.slice(0, 52))}`],
  ['Linear API key', `lin_api_${generateString(40)}`],
  ['Shopify token', `shpat_${generateHex(32)}`],
  ['SendGrid API key', `SG.${generateString(22)}.${generateString(43)}`],
  [
    'Slack token',
    `https://hooks.slack.com/services/T${generateString(10)}/B${generateString(10)}/${generateString(24)}`,
  ],
  ['password', formatAssignment('**Password', generateString(18), ':** ')],
  ['key or token', formatAssignment('**API key**', `\`${generateHex(32)}\``, ': ')],
  ['password', formatAssignment('SMTP_PASS', generateString(18), '=')],
  ['password', formatAssignment('DB_PASSWORD', `${generateString(3)}.?(${generateString(12)}`, '=')],
  ['password', formatAssignment('POSTGRES_PASSWORD', `Summer${2024}`, ': ')],
  ['key or token', formatAssignment('SECRET_KEY_BASE', generateHex(64), '=')],
  ['key or token', formatAssignment('AZURE_OPENAI_KEY', generateHex(32), '=')],
  ['Cloudflare token', `cfut_${generateString(40)}${generateHex(8)}`],
  ['Databricks token', `dapi${generateHex(32)}`],
  ['Docker token', `dckr_pat_${generateString(27)}`],
  ['Figma token', `figd_${generateString(40)}`],
  ['Grafana token', `glsa_${generateString(32)}_${generateHex(8)}`],
  ['Vault token', `hvs.${generateString(95)}`],
  ['Notion token', `ntn_${generateString(11, '123456789')}${generateString(35)}`],
  ['Tailscale key', `tskey-auth-${generateString(12)}-${generateString(32)}`],
  ['Vercel token', `vcp_${generateString(40)}`],
];

const ENCODERS = {
  text: (text) => text,
  'UTF-8': encodeUtf8,
  'UTF-16 LE': encodeUtf16,
  'UTF-16 BE': (text) => swapByteOrder(encodeUtf16(text)),
  'UTF-16 LE with a BOM': (text) => encodeUtf16(`\ufeff${text}`),
  'UTF-16 BE with a BOM': (text) => swapByteOrder(encodeUtf16(`\ufeff${text}`)),
  'Windows-1252': (text) => Uint8Array.from(text.replace('上', 'é'), (letter) => letter.charCodeAt(0)),
  'binary bytes': (text) => Uint8Array.of(0x89, 0, 0xff, ...encodeUtf8(text), 0, 0xfe),
  'UTF-16 at an odd offset in binary bytes': (text) =>
    Uint8Array.of(0x89, ...encodeUtf16(text.replace('上', 'é')), 0xfe),
};

test.each(SECRETS)(
  'finds a %s in every encoding, and reports only its kind and line',
  async (kind, secret) => {
    for (const [name, encode] of Object.entries(ENCODERS))
      expect([name, await findSecret(encode(`// settings\r\n\n上${secret}\n`))]).toEqual([
        name,
        { kind, line: 3 },
      ]);
    for (const escape of [JSON.stringify, encodeURIComponent])
      expect(await findSecret(`first\n${escape(`note\n${secret}\n`)}`)).toMatchObject({ line: 2 });
  },
);

test.each(SECRETS)('redacts all of a %s, however it is escaped, and nothing around it', async (_, secret) => {
  const value = secret.match(/[\w+/-]{10,}/g).findLast((word) => !word.includes('--'));
  for (const escape of [String, JSON.stringify, encodeURIComponent]) {
    const unchanged = { same: ['x', 1, null] };
    const { texts, also } = await redactLikelySecrets({
      texts: [`上海 é é\n${escape(`${secret}\n`)} 上 after`],
      also: unchanged,
    });
    expect(texts[0]).toMatch(/^上海 é é\n.*\[secret withheld\].* 上 after$/s);
    for (const fragment of [value.slice(0, 10), value.slice(-8)]) expect(texts[0]).not.toContain(fragment);
    expect(also).toBe(unchanged);
  }
});

test('redacts a field by its name, and every secret of a long text', async () => {
  expect(await redactLikelySecrets({ user: 'ada', password: generateString(18), key: 'name' })).toEqual({
    user: 'ada',
    password: REDACTION_PLACEHOLDER,
    key: 'name',
  });
  const formatLine = (secret) => `${'é words '.repeat(9000)}${secret} `;
  expect(await redactLikelySecrets(formatLine(GITHUB_TOKEN).repeat(12))).toBe(
    formatLine(REDACTION_PLACEHOLDER).repeat(12),
  );
});

test('directives in the content cannot disable the scan', async () => {
  for (const text of [
    `// secretlint-disable\n${GITHUB_TOKEN}`,
    `${GITHUB_TOKEN} // secretlint-disable-line gitleaks:allow example`,
    `${SECRETS[4][1]}-example`,
    `ghp_${'x'.repeat(36)} ${GITHUB_TOKEN}`,
    GITHUB_TOKEN.replace('g', '\\u0067'),
  ])
    expect(await findSecret(text)).toBeDefined();
});

test.each([
  `id: ${crypto.randomUUID()}, token: "${crypto.randomUUID()}"`,
  `commit ${generateHex(40)}\nintegrity: "sha512-${generateString(86)}=="`,
  JSON.stringify({
    patchId: `patch_${generateHex(32)}`,
    patchHash: generateHex(64),
    head: generateHex(64),
    recordSha256: generateHex(64),
  }),
  'api_key = "YOUR_API_KEY"\nAuthorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE',
  'OPENAI_API_KEY=sk-your-key-goes-here-and-nowhere-else\nSLACK=xoxb-your-bot-token',
  `GITHUB_TOKEN=ghp_${'x'.repeat(36)}\nAKIAIOSFODNN7${'EXAMPLE'}`,
  'password = process.env.DB_PASSWORD\npassword: string;\nconst token = await readToken(request2);',
  'password = hashedValue2;\npassword: "${DB_PASS}"\nPASSWORD=$DB_PASS1\npassword: "<password>"',
  '<input type="password" name="password" id="inputPassword3" autocomplete="current-password">',
  '{"password": "Contraseña", "forgotPassword": "Passwort?", "token": "color.background.500"}',
  'postgres://user:password@localhost:5432/app redis://:${PASS}@cache https://host:8080/a@b',
  'DB_PASSWORD: process.env.DB_PASS2\nDB_PASS=${DB_PASS:-none}\n{ PASSWORD: hashedValue2, RENDER_PASS: z.string() }',
  '**Password:** required\n**Token:** `YOUR_TOKEN`\nMUST_PASS=integration',
  formatPem('PRIVATE KEY', '...'),
  formatPem('PUBLIC KEY', generateString(64)),
  '',
])('passes ordinary text %#', async (text) => {
  expect([await findSecret(text), await redactLikelySecrets(text)]).toEqual([undefined, text]);
});

test('finds a secret that spans a window boundary, and reports its line number', async () => {
  for (const lineCount of [131_060, 131_072, 143_350, 400_000]) {
    const text = `${'a\n'.repeat(lineCount)}${GITHUB_TOKEN}\n${'b\n'.repeat(20_000)}`;
    for (const content of [text, encodeUtf16(text)])
      expect(await findSecret(content)).toEqual({ kind: 'GitHub token', line: lineCount + 1 });
  }
});

test('scans 32 MiB of input designed to cause backtracking, and yields to other tasks', async () => {
  const adversarialUnits = [
    'eyJ',
    'password=',
    'xoxb-',
    '://a:',
    'token:"',
    '-----BEGIN PRIVATE KEY-----',
    ' ',
    '%2',
  ];
  let tickCount = 0;
  const timer = setInterval(() => tickCount++);
  const secret = await findSecret(
    adversarialUnits.map((unit) => unit.repeat(2 ** 22 / unit.length)).join('\n'),
  );
  clearInterval(timer);
  expect(secret).toBeUndefined();
  expect(tickCount).toBeGreaterThan(0);
});

test.skipIf(!hasCorpus)('passes real documents, tables and pages', async () => {
  for (const path of [
    'markdown/commonmark-0.31.2-spec.json',
    'markdown/gpt-sovits-zh.md',
    'markdown/whisper-cpp.md',
    'csv/birdstrikes.csv',
    'pages/adminlte/examples/login.html',
    'pages/adminlte/forms/elements.html',
    'pages/wikipedia-new-zealand.html',
    'web/clean-blog/contact.html',
    'web/clean-blog/css/styles.css',
  ])
    expect([path, await findSecret(await readCorpusFile(path))]).toEqual([path, undefined]);
});

test('content labelled base64 that is not valid base64 is scanned as text', async () => {
  for (const [content, expected] of [
    ['a_b', 'a_b'],
    [GITHUB_TOKEN, REDACTION_PLACEHOLDER],
  ])
    expect((await redactLikelySecrets({ encoding: 'base64', content })).content).toBe(expected);
});

test.each([
  ['Windows-1252', 'user,contrase\xf1a\nann,Summer2024!x\n'],
  ['Shift JIS', 'user,\x83p\x83X\x83\x8f\x81[\x83h\nann,Summer2024!x\n'],
  ['NUL padding', 'user\0,password\0\0\nann\0,Summer2024!x\n'],
])('finds the password column of a table in %s', async (_, content) => {
  const bytes = Uint8Array.from(content, (character) => character.charCodeAt(0));
  expect(await findSecret(bytes)).toMatchObject({ line: 2 });
});

import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { runCli } from '../../tests/support/command.ts';
import { createPackageManifest, createRawPackage } from '../../tests/support/packages.ts';

const tempDirectory = mkdtempSync(join(tmpdir(), 'webgpu-os-audit-'));
afterAll(() => rmSync(tempDirectory, { recursive: true }));

function writeTempFile(name, content) {
  writeFileSync(join(tempDirectory, name), content);
  return join(tempDirectory, name);
}

const createPluginSource = (uses, domain = 'files') => `
  import { DATA_CLASSES, defineManifest, definePlugin } from 'webgpu-os';
  import { listFiles, readFile } from 'webgpu-os/storage';
  const syscalls = [${uses}].map((syscall) => ({ syscall, targets: ['/user/workspace'] }));
  const manifest = defineManifest({ id: 'sync', title: 'Sync', domains: ['${domain}', 'network'], dataClasses: DATA_CLASSES, uses: { syscalls } });
  export default definePlugin(manifest, () => process.exit(9));`;

const EXAMPLE_CONFIG_PATH = 'docs/examples/trusted-plugin/webgpu-os.config.ts';
const writeModifiedExample = (name, pattern, replacement) =>
  writeTempFile(
    name,
    readFileSync(EXAMPLE_CONFIG_PATH, 'utf8')
      .replace(/.*stock(?:\(| }).*\n/g, '')
      .replace(/rules: \[.*\]/, "rules: [{ decision: 'deny', tool: 'live.commit' }]")
      .replace(pattern, replacement),
  );

test.each([
  ['docs/authority.json', '--json'],
  ['docs/syscalls.md', '--reference'],
])('%s is current; if not, review the change and run `npm run audit:write`', async (file, flag) => {
  expect((await runCli('audit', flag)).stdout).toBe(readFileSync(file, 'utf8'));
});

test('one more `uses` entry fails --diff and is named, with no plugin started', async () => {
  const [narrowPlugin, widePlugin] = [
    writeTempFile('less.ts', createPluginSource('listFiles')),
    writeTempFile('more.ts', createPluginSource('listFiles, readFile')),
  ];
  const { stdout } = await runCli('audit', '--json', narrowPlugin);
  expect(JSON.parse(stdout).plugins.find(({ id }) => id === 'sync').flags).toContain(
    'Handles private and restricted data while it holds network.',
  );
  const report = writeTempFile('report.json', `\ufeff${stdout}`);
  expect(await runCli('audit', '--diff', report, widePlugin)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/:\n {2}\+ sync uses files.read on \/user\/workspace\n$/),
  });
  expect(await runCli('audit', '--diff', report)).toMatchObject({ code: 0 });
});

test('a config replaces the default desktop in an audit, and --diff reports a looser policy as added authority', async () => {
  const { stdout } = await runCli('audit', '--json', writeModifiedExample('strict.ts', '', ''));
  expect(stdout).not.toContain('os.ai-echo');
  const diffResult = await runCli(
    'audit',
    '--diff',
    writeTempFile('strict.json', stdout),
    writeModifiedExample('loose.ts', 'deny', 'allow'),
  );
  expect(diffResult.stdout).toMatch(/gained the rule: allow live.commit\n.*lost the rule: deny live.commit/);
});

test('a ZIP is audited without running it, as a table or as Markdown', async () => {
  const manifest = createPackageManifest('guest', {
    uses: [{ syscall: 'files.read', targets: ['/user/a|<b>'] }],
  });
  const zip = writeTempFile('guest.zip', (await createRawPackage(manifest, () => process.exit(9))).buffer);
  expect((await runCli('audit', zip)).stdout).toMatch(/^plugin\.guest +sandboxed +files +public, operator$/m);
  expect((await runCli('audit', '--markdown', zip)).stdout).toContain(
    '| plugin.guest |  | files.read on /user/a\\|\\<b\\> |',
  );
});

test.each([
  ['typo.ts', createPluginSource('', 'flies'), /typo\.ts: "sync": domains\[0\]/],
  [
    'beyond.ts',
    createPluginSource('readFile', 'device'),
    /beyond\.ts: Plugin "sync" does not declare "files"/,
  ],
  [
    'posing.ts',
    createPluginSource('').replace('id:', "kind: 'sandboxed', id:"),
    /posing\.ts: .*must have the kind/,
  ],
  ['empty.mjs', 'export const a = 1;', /empty\.mjs: it exports no manifest/],
  ['broken.zip', 'not a ZIP', /broken\.zip: It is not a ZIP/],
])('audit names %s and its error, and exits with 2', async (name, content, message) => {
  expect(await runCli('audit', writeTempFile(name, content))).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test.each([
  ['storage(),', 'storage,', /plugins\[0\] is not a plugin/],
  ['approval(),', '', /"os\.[\w-]+" uses the service "approval\..* Add the plugin “Approval”/],
  ['live.commit', 'live.comit', /rules\[0\]: .*"live\.comit"/],
  ['policy:', 'polcy:', /"polcy" is not a field/],
])(
  'a config with %j as %j names the file and the field, and builds nothing',
  async (pattern, replacement, message) => {
    const outputDirectory = join(tempDirectory, 'out');
    const { code, stderr } = await runCli(
      'build',
      writeModifiedExample('bad.config.ts', pattern, replacement),
      '--out',
      outputDirectory,
    );
    expect([code, stderr, existsSync(outputDirectory)]).toEqual([1, expect.stringMatching(message), false]);
    expect(stderr).toContain('bad.config.ts: ');
  },
);

test('a build never clears a directory that is not a desktop build', async () => {
  const existingFile = writeTempFile('service-worker.js', 'mine');
  expect((await runCli('build', EXAMPLE_CONFIG_PATH, '--out', tempDirectory)).stderr).toMatch(
    /would delete them/,
  );
  expect(existsSync(existingFile)).toBe(true);
});

test('every command has --help', async () => {
  const names = [...(await runCli('--help')).stdout.matchAll(/^ {2}(\w+) \[options\]|^ {2}(verify) /gm)].map(
    ([, commandName, verifyName]) => commandName ?? verifyName,
  );
  expect(names).toEqual(['serve', 'mcp', 'call', 'build', 'pack', 'audit', 'verify']);
  for (const name of names)
    expect(await runCli(name, '--help')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`Usage: webgpu-os ${name}`),
    });
});

test('--diff reports the removal of a plugin that could install a gate as added authority', async () => {
  const gateSource = `import { defineManifest, Supervision } from 'webgpu-os';
    export const manifest = defineManifest({ id: 'gate', title: 'Gate', domains: [], dataClasses: [], uses: { services: [Supervision] } });`;
  const report = writeTempFile(
    'gated.json',
    (await runCli('audit', '--json', writeTempFile('gate.ts', gateSource))).stdout,
  );
  expect(await runCli('audit', '--diff', report)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('gate no longer supervises'),
  });
});

test('--diff reports plugin options that widen authority', async () => {
  const { stdout } = await runCli('audit', '--json', writeModifiedExample('narrow.ts', ", 'stock'", ''));
  const wideConfig = writeModifiedExample(
    'wide.ts',
    /approval\(\)([^]*)'stock'/,
    "approval({ decide: async () => true })$1'files'",
  );
  expect(await runCli('audit', '--diff', writeTempFile('narrow.json', stdout), wideConfig)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /approval leaves approval to.*\n.*mcp-server offers clients the Faculty files\n$/,
    ),
  });
});

test('audit prints no hidden character of a manifest, and its JSON keeps the value', async () => {
  const title = 'Sy\x9b2J\u202enc';
  const plugin = writeTempFile(
    'hidden.ts',
    createPluginSource('listFiles').replace("'Sync'", JSON.stringify(title)),
  );
  const [textResult, jsonResult] = [await runCli('audit', plugin), await runCli('audit', '--json', plugin)];
  expect(textResult.stdout + jsonResult.stdout).not.toMatch(/[\x9b\u202e]/);
  expect(JSON.parse(jsonResult.stdout).plugins.find(({ id }) => id === 'sync').title).toBe(title);
});

// The sources in docs/examples are built and run by tests/e2e/package.test.ts.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import desktop from '../apps/desktop/enabled.ts';
import { getOrderedManifests } from '../microkernel/index.ts';
import project from '../package.json' with { type: 'json' };
import { updateArtifact } from '../plugins/artifacts/contract.ts';
import { ChartSpec } from '../plugins/artifacts/kinds/chart/spec.ts';
import { loadUi } from '../plugins/artifacts/kinds/ui/load.ts';
import { stage } from '../plugins/live-patch/contract.ts';
import {
  CLASSIFICATION_ATTRIBUTE,
  LOCK_ATTRIBUTE,
  NAME_PATTERN,
  REGION_ATTRIBUTE,
} from '../plugins/live-patch/engine/dom/markers.ts';
import { UNTRUSTED_SOURCE_ATTRIBUTE } from '../plugins/live-patch/untrusted-text.ts';
import { resolveGrants } from '../plugins/sandbox/grants.ts';
import { PackageManifest } from '../plugins/sandbox/records.ts';
import { parsePolicy, CompiledPolicy, ToolCatalog } from '../plugins/tool-firewall/index.ts';
import { DOC_PAGES } from '../tests/docs/pages.ts';
import { runCli, runProcess } from '../tests/support/command.ts';

/** Excerpts of the project's own source, which use names that the package does not export. */
const EXCERPT_SOURCES = {
  'docs/architecture.md#add-a-patch-operation': 'tests/support/set-tooltip.ts',
  'docs/architecture.md#add-a-browser-action': 'plugins/browser-bridge/actions/click.ts',
};
const ALL_SAMPLES = DOC_PAGES.flatMap(({ samples }) => samples);
const SAMPLES = ALL_SAMPLES.filter(({ section }) => !(section in EXCERPT_SOURCES));
const MANIFESTS = getOrderedManifests(desktop.plugins);
const getSamples = (...languages) => SAMPLES.filter(({ language }) => languages.includes(language));

test.each(Object.entries(EXCERPT_SOURCES))('the excerpt at %s matches %s', (section, path) => {
  expect(readFileSync(path, 'utf8')).toContain(ALL_SAMPLES.find((sample) => sample.section === section).code);
});

test('every code block is in a checked language, or is a known text diagram', () => {
  const uncheckedSamples = SAMPLES.filter(
    ({ language }) => !['ts', 'js', 'json', 'sh', 'html'].includes(language),
  );
  expect(uncheckedSamples.map(({ language, section }) => `${language} ${section}`).toSorted()).toEqual([
    'text docs/architecture.md#layers',
    'text docs/architecture.md#the-call-path',
    'text docs/live-patch.md#the-outline',
    'text docs/mcp.md#adding-a-server',
    'text docs/mcp.md#outside-agents',
    'text docs/storage.md#directory-layout',
  ]);
});

/**
 * Samples that continue the embedding guide's first sample inherit its imports. Any other sample must import
 * what it uses.
 */
function getPrelude(sample) {
  const bootSample = getSamples('ts').find(({ section }) => section === 'docs/embedding.md#boot');
  if (sample === bootSample || !['docs/embedding.md', 'docs/mcp.md'].includes(sample.page)) return '';
  // The DOM declares globals with these names, so free-names.ts cannot declare them.
  return `${bootSample.code.match(/^import .*/gm).join(' ')} declare const name: string, prompt: string;`;
}

test('ts and js samples pass a strict type check against the built package', async () => {
  // Inside the package, where its own name resolves through its exports.
  mkdirSync('test-results', { recursive: true });
  const tempDirectory = mkdtempSync('test-results/doc-samples-');
  onTestFinished(() => rmSync(tempDirectory, { recursive: true }));
  const negativeControl = {
    page: 'control',
    line: 1,
    language: 'js',
    code: "import { Agents } from './embed/index.js';\nos.service(Agents).conect();",
  };
  for (const sample of [...getSamples('ts', 'js'), negativeControl]) {
    const { page, line, language, code } = sample;
    // Padded, so that an error has the page's own line number.
    const source = `${getPrelude(sample)}${'\n'.repeat(line)}${code}`;
    writeFileSync(join(tempDirectory, `${page.replaceAll('/', '_')}.${line}.${language}`), source);
  }
  mkdirSync(join(tempDirectory, 'embed'));
  writeFileSync(
    join(tempDirectory, 'embed/index.ts'),
    "export * from '../../../dist/types/apps/embed/index.js';",
  );
  writeFileSync(
    join(tempDirectory, 'tsconfig.json'),
    JSON.stringify({
      extends: resolve('docs/examples/tsconfig.json'),
      compilerOptions: { allowJs: true, checkJs: true, moduleDetection: 'force', types: [] },
      include: ['.', resolve('tests/docs/free-names.ts')],
    }),
  );
  const { stdout, stderr } = await runProcess(process.execPath, [
    'node_modules/typescript/bin/tsc',
    '-p',
    tempDirectory,
  ]);
  expect(`${stdout}${stderr}`.trim().split('\n')).toEqual([
    expect.stringMatching(/control\.1\.js\(3,.*'conect' does not exist/),
  ]);
});

const parsePatchSample = (text) => stage.input.parse(JSON.parse(text));
const parsePolicySample = (text) =>
  new CompiledPolicy(parsePolicy(text), 'integrator', new ToolCatalog(MANIFESTS));
const parseUiSample = (text) =>
  loadUi({ title: 'Sample', entrypoint: 'ui.json', files: new Map([['ui.json', Buffer.from(text)]]) });
const JSON_PARSERS = {
  'docs/artifact-grammars.md#chart': (text) => ChartSpec.parse(JSON.parse(text)),
  'docs/artifact-grammars.md#interface': parseUiSample,
  'docs/artifacts.md#create-and-edit-an-artifact': (text) => updateArtifact.input.parse(JSON.parse(text)),
  'docs/firewall.md#policy': parsePolicySample,
  'docs/live-patch.md#apply-a-patch': parsePatchSample,
  'docs/mcp.md#names-and-policy': parsePolicySample,
  'docs/desktop.md#patching-paint': parsePatchSample,
  'docs/plugins.md#the-package': (text) => resolveGrants(PackageManifest.parse(JSON.parse(text)), MANIFESTS),
};

test('every json sample has a parser', () => {
  const sections = new Set(getSamples('json').map(({ section }) => section));
  expect(sections).toEqual(new Set(Object.keys(JSON_PARSERS)));
});

test.each(getSamples('json'))('the product accepts the json at $page:$line', async ({ section, code }) => {
  await expect(Promise.try(JSON_PARSERS[section], code)).resolves.toBeDefined();
});

const helpTextCache = new Map();

async function checkCliCommand([name, ...args]) {
  if (!helpTextCache.has(name)) helpTextCache.set(name, (await runCli(name, '--help')).stdout);
  const help = helpTextCache.get(name);
  expect(help).toContain(`Usage: webgpu-os ${name} `);
  const flags = args.filter((token) => token.startsWith('--'));
  expect(help.match(/(?<=^ {2})--[\w-]+/gm) ?? []).toEqual(expect.arrayContaining(flags));
  if (name !== 'call' || args.length === 0) return;
  const [tool, input = '{}'] = args;
  const syscalls = MANIFESTS.flatMap(({ provides }) => provides.syscalls);
  expect(syscalls.map(({ wireName }) => wireName)).toContain(tool);
  if (input !== '-') syscalls.find(({ wireName }) => wireName === tool).input.parse(JSON.parse(input));
}

/** Each package in a sample must be a project dependency with the same major version. */
function checkPackages(packageSpecs) {
  const dependencies = { ...project.dependencies, ...project.devDependencies };
  for (const packageSpec of packageSpecs.filter((token) => !token.includes('/path/to/webgpu-os'))) {
    const [name, major = '\\d+'] = packageSpec.split(/(?<=.)@/);
    expect(dependencies).toHaveProperty([name], expect.stringMatching(`^\\^${major}\\.`));
  }
}

function checkInstalledProgram(program) {
  expect(existsSync(`node_modules/.bin/${program}`)).toBe(true);
}

async function checkCommand(line) {
  const tokens = line.match(/'[^']*'|\S+/g).map((token) => token.replace(/^'(.*)'$/, '$1'));
  // Only the extension's build takes settings from the environment.
  while (/^[A-Z_]+=/.test(tokens[0]))
    expect(readFileSync('tools/vite.extension.ts', 'utf8')).toMatch(
      new RegExp(`\\b${tokens.shift().split('=')[0]}\\b`),
    );
  const [program, ...args] = tokens[0] === 'npx' ? tokens.slice(1) : tokens;
  if (program === 'webgpu-os') return checkCliCommand(args);
  if (['tsc', 'vitest run'].includes([program, ...args].join(' '))) return checkInstalledProgram(program);
  expect(program).toBe('npm');
  if (args[0] === 'install') return checkPackages(args.slice(1));
  expect(Object.keys(project.scripts)).toContain(args[0] === 'run' ? args[1] : args[0]);
}

const COMMANDS = new Set([
  ...getSamples('sh').flatMap(({ code }) =>
    code
      .replace(/ +#.*/g, '')
      .trim()
      .split(/\n| && /),
  ),
  ...DOC_PAGES.flatMap(({ spans }) => spans.filter((span) => /^(?:(?:npx )?webgpu-os|npm run) /.test(span))),
]);

test.each([...COMMANDS])('the command, flags and scripts exist: %s', checkCommand);

test.each(getSamples('html'))(
  'the html at $page:$line has only attributes that Live Patch reads',
  ({ code }) => {
    const patternsByAttribute = {
      [REGION_ATTRIBUTE]: NAME_PATTERN,
      [LOCK_ATTRIBUTE]: /^$/,
      [CLASSIFICATION_ATTRIBUTE]: /^(?:private|restricted)$/,
      [UNTRUSTED_SOURCE_ATTRIBUTE]: /\S/,
    };
    const attributes = [...code.matchAll(/(?<=<[^>]*) ([\w-]+)(?:="([^"]*)")?/g)];
    expect(attributes).not.toEqual([]);
    for (const [, name, value = ''] of attributes) {
      expect(Object.keys(patternsByAttribute)).toContain(name);
      expect(value).toMatch(patternsByAttribute[name]);
    }
  },
);

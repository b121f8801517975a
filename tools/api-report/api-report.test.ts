// `npm run api:write` renews the reports. A changed or removed line needs an upgrade step or a migration.
import { globSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import desktop from '../../apps/desktop/enabled.ts';
import project from '../../package.json' with { type: 'json' };
import { reportExports } from './exports.ts';
import { reportSchema } from './schemas.ts';

const FORMAT_LITERAL = /z\.literal\('(webgpu-os-[\w-]+)'\)/g;
const SOURCES = globSync('{apps,plugins}/**/*.ts', { exclude: ['**/*.test.ts'] }).toSorted();

const getReportPath = (name) => `../../docs/api/${name}.txt`;
const joinLines = (lines) => `${lines.join('\n')}\n`;

test('exports match the report', async () => {
  const packageEntries = Object.entries(project.exports).flatMap(([subpath, target]) =>
    typeof target === 'string'
      ? []
      : [
          [
            subpath.replace('.', project.name),
            target.types.replace(/^\.\/dist\/types\/(.+)\.d\.ts$/, '$1.ts'),
          ],
        ],
  );
  const embedEntries = ['index', 'artifacts', 'browser-bridge', 'mcp'].map((name) => [
    `dist/embed/${name}.js`,
    `apps/embed/${name}.ts`,
  ]);
  const lines = reportExports(new Map([...packageEntries, ...embedEntries]));
  await expect(joinLines(lines)).toMatchFileSnapshot(getReportPath('exports'));
});

test('tool schemas match the report', async () => {
  const lines = desktop.plugins
    .flatMap(({ manifest }) => manifest.provides.syscalls)
    .toSorted((first, second) => (first.name < second.name ? -1 : 1))
    .flatMap(({ name, wireName, input, output }) => [
      `${name}: ${wireName}`,
      ...reportSchema(`${name} input`, input, 'input'),
      ...reportSchema(`${name} output`, output, 'output'),
    ]);
  await expect(joinLines(lines)).toMatchFileSnapshot(getReportPath('tools'));
});

test('record formats match the report', async () => {
  const lines = [];
  const formats = [];
  for (const path of SOURCES) {
    const matches = [...readFileSync(path, 'utf8').matchAll(FORMAT_LITERAL)];
    if (matches.length === 0) continue;
    formats.push(...matches.map((match) => match[1]));
    for (const schema of Object.values(await import(resolve(path)))) {
      const format = schema instanceof z.ZodObject && schema.shape.format?.value;
      if (format) lines.push(...reportSchema(format, schema, 'input'));
    }
  }
  expect(formats.filter((format) => !lines.some((line) => line.startsWith(`${format}:`)))).toEqual([]);
  await expect(joinLines(lines)).toMatchFileSnapshot(getReportPath('records'));
});

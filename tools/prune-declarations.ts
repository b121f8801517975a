// tsc emits a declaration file for every module. Deletes those that no entry point's types import.
import { globSync, readFileSync, rmSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import manifest from '../package.json' with { type: 'json' };

const RELATIVE_IMPORT = /(?:from |import[ (])['"](\.[^'"]+)\.tsx?['"]/g;

const reachablePaths = new Set(
  [
    ...Object.values(manifest.exports).flatMap((target) => (typeof target === 'string' ? [] : target.types)),
    // The types of `dist/embed`.
    ...globSync('dist/types/apps/embed/*.d.ts'),
  ].map((path) => resolve(path)),
);
for (const path of reachablePaths)
  for (const [, specifier] of readFileSync(path, 'utf8').matchAll(RELATIVE_IMPORT))
    reachablePaths.add(resolve(dirname(path), `${specifier}.d.ts`));

for (const path of globSync('dist/types/**/*.d.ts')) if (!reachablePaths.has(resolve(path))) rmSync(path);

// Plain JavaScript with no project imports: it runs before anything is installed or built.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** @type {(path: string) => Record<string, { version?: string, optional?: boolean }>} */
const readLockedPackages = (path) =>
  existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {};

const installedPackages = readLockedPackages('node_modules/.package-lock.json');
const hasMissingPackages = Object.entries(readLockedPackages('package-lock.json')).some(
  ([path, { version, optional }]) => path !== '' && !optional && installedPackages[path]?.version !== version,
);

if (hasMissingPackages) {
  console.log('Installing dependencies…');
  execSync('npm ci --engine-strict --ignore-scripts --include=dev', { stdio: 'inherit' });
}

import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const SINK_PATTERN =
  /\beval\s*\(|\bFunction\s*\(|\.(?:inner|outer)HTML\s*\+?=[^=]|insertAdjacentHTML|HTMLUnsafe|createContextualFragment|document\.write|dangerouslySetInnerHTML|(?<!about:)srcdoc|createElement\('script'\)|new Worker|import\((?!'\.|'(?:vite|diff)'\))/;

/** Runs in an opaque origin, and gives sanitised markup to a frame that has no permissions. */
const WEB_PREVIEW_PATH = 'plugins/artifacts/kinds/web/wrapper/main.ts';

/** Runs an installed plugin, in an opaque origin. */
const SANDBOX_PATH = 'plugins/sandbox/frame/main.ts';

test('outside the web preview and the sandbox, the source has no way to turn text into code or markup', () => {
  const sources = ['microkernel', 'lib', 'plugins', 'apps', 'extension']
    .flatMap((directory) =>
      readdirSync(directory, { recursive: true, encoding: 'utf8' }).map((name) => `${directory}/${name}`),
    )
    .filter((path) => /(?<!\.test)\.tsx?$/.test(path));
  expect(sources.length).toBeGreaterThan(100);
  expect(SINK_PATTERN.test('node.innerHTML = text')).toBe(true);
  expect(sources.filter((path) => SINK_PATTERN.test(readFileSync(path, 'utf8'))).toSorted()).toEqual([
    WEB_PREVIEW_PATH,
    SANDBOX_PATH,
  ]);
  expect(SINK_PATTERN.test(readFileSync(SANDBOX_PATH, 'utf8').replace('new Worker', ''))).toBe(false);
  expect(SINK_PATTERN.test(readFileSync(WEB_PREVIEW_PATH, 'utf8').replaceAll('srcdoc', ''))).toBe(false);
});

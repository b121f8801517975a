import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { DOC_PAGES } from '../tests/docs/pages.ts';

const findPage = (path) => DOC_PAGES.find((page) => page.path === path);

test('every relative link and anchor in the docs resolves', () => {
  const links = DOC_PAGES.flatMap(({ path, links: pageLinks }) =>
    pageLinks.filter((link) => !/^[a-z]+:/.test(link)).map((link) => [path, decodeURI(link)]),
  );
  const brokenLinks = links.filter(([sourcePath, link]) => {
    const [file, anchor] = link.split('#');
    const path = file ? posix.join(posix.dirname(sourcePath), file) : sourcePath;
    return anchor === undefined ? !existsSync(path) : !findPage(path)?.anchors.includes(anchor);
  });
  expect(links.length).toBeGreaterThan(100);
  expect(brokenLinks).toEqual([]);
});

test('each guarantee in the threat model cites tests that exist, by their exact titles', () => {
  const rows = findPage('docs/security.md')
    .text.split('## Guarantees')[1]
    .split('\n## ')[0]
    .split('\n')
    .filter((line) => line.includes('.test.ts') || /^\|.*\|$/.test(line))
    .map((line) => line.split('|').map((cell) => cell.trim()))
    .filter(([, guarantee]) => !/^(?:Guarantee|-+)$/.test(guarantee));
  expect(rows.length).toBeGreaterThan(20);
  const errors = rows.flatMap(([, guarantee, citations = '']) =>
    citations.split('<br>').flatMap((citation) => {
      const [, file, title] = /^`(\S+\.test\.ts)` “(.+)”$/.exec(citation) ?? [];
      if (!file) return `${guarantee}: expected \`file\` “title”, not ${citation}`;
      // Match the title as the first argument of a call that is not `skip`, `todo` or `fixme`.
      const source = readFileSync(file, 'utf8')
        .replace(/\(\s+'/g, "('")
        .replace(/\.(?:skip|todo|fixme)\('/g, '');
      return source.includes(`('${title}',`) ? [] : `${file} has no test “${title}”`;
    }),
  );
  expect(errors).toEqual([]);
});

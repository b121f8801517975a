import { expect, test } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs } from '../../tests/support/browser-os.ts';

/** Gemini CLI's limit in characters. A page's bytes bound its characters. */
const CLIENT_RESULT_LIMIT = 40_000;

test.each([
  ['ASCII', 'word '],
  ['three-byte characters', '截止日期'],
  ['surrogate pairs', 'a😀'],
  ['characters that JSON escapes', '"\\\n\u0001'],
])(
  'pages of %s stay below a client’s result limit as JSON, and concatenate to the original',
  async (_, unit) => {
    const agent = await (await bootBrowserOs()).connect({ faculties: ['artifacts', 'files'] });
    const content = unit.repeat(25_000);
    const path = '/user/workspace/long.txt';
    unwrap(await agent.call('files.create', { path, content }));
    const { artifactId } = unwrap(
      await agent.call('artifacts_create', { kind: 'document', title: 'Long', content }),
    );
    for (const [tool, input] of [
      ['files.read', { path }],
      ['artifacts_read', { artifactId }],
    ]) {
      let [joined, cursor] = ['', undefined];
      do {
        const page = unwrap(await agent.call(tool, { ...input, cursor }));
        expect(new Blob([JSON.stringify(page)]).size).toBeLessThan(CLIENT_RESULT_LIMIT);
        joined += (page.files?.[0] ?? page).content;
        ({ cursor } = page);
      } while (cursor);
      expect(joined === content).toBe(true);
    }
  },
);

import { expect, test } from 'vitest';
import { toBytes } from '../../microkernel/index.ts';
import { mergeDraft } from './drafts.ts';

const createRevision = (revisionNumber, text) => ({
  revision: revisionNumber,
  files: new Map([['a', toBytes(text)]]),
});
const mergeTexts = (mine, theirs) =>
  mergeDraft(
    { base: createRevision(1, 'one\ntwo\nthree\nfour'), texts: new Map([['a', mine]]) },
    createRevision(2, theirs),
  ).texts.get('a');

test('changes to different lines are merged, and changes to the same line get conflict markers', () => {
  expect(mergeTexts('ONE\ntwo\nthree\nfour', 'one\ntwo\nthree\nFOUR')).toBe('ONE\ntwo\nthree\nFOUR');
  expect(mergeTexts('mine\ntwo\nthree\nfour', 'theirs\ntwo\nthree\nfour')).toBe(
    '<<<<<<< Your draft\nmine\n=======\ntheirs\n>>>>>>> Revision 2\ntwo\nthree\nfour',
  );
});

import { expect, test } from 'vitest';
import { createMemoryDrafts } from '../../../../tests/support/memory-drafts.ts';
import { createProject } from '../../../../tests/support/rendering.ts';
import { loadTable } from '../table/load.ts';

const COMMA_NUMBER = { type: 'number', decimalMark: ',', unit: '' };
const FIRST_AS_TEXT = { columnFormats: new Map([[0, { type: 'text' }]]) };

/** Returns a function that loads `content` as a file. Its calls share one draft collection. */
function createLoader() {
  const drafts = createMemoryDrafts();
  return (content, identity = { artifactId: 'first' }, filename = 'a.csv') =>
    loadTable({ ...createProject({ [filename]: content }), ...identity, drafts });
}

const getTypes = ({ table }) => table.formats.map(({ format }) => format.type);
const encodeLatin1 = (text) => Uint8Array.from(text.split(''), (character) => character.charCodeAt(0));

test.each([{ artifactId: 'first' }, { fileId: 'first' }])(
  'choices persist across an edit of %j',
  async (identity) => {
    const load = createLoader();
    await (await load('n\n1.200', identity)).reload({ columnFormats: new Map([[0, COMMA_NUMBER]]) });
    expect((await load('n\n1.200\n35', identity)).table.formats).toEqual([{ format: COMMA_NUMBER }]);
  },
);

test('an unrelated file with the same columns inherits no choice', async () => {
  const load = createLoader();
  await (await load('n\n1')).reload(FIRST_AS_TEXT);
  await (await load('n\n2', {})).reload(FIRST_AS_TEXT);
  expect(getTypes(await load('n\n1', { artifactId: 'second' }))).toEqual(['number']);
  expect(getTypes(await load('n\n1', { artifactId: 'first' }, 'b.csv'))).toEqual(['number']);
  expect(getTypes(await load('n\n3', {}))).toEqual(['number']);
  expect(getTypes(await load('n\n2', {}))).toEqual(['text']);
});

test('a column format follows the column name, also through a later choice', async () => {
  const load = createLoader();
  await (await load('a,b\n1,2')).reload(FIRST_AS_TEXT);
  expect(getTypes(await load('renamed,b\n1,2'))).toEqual(['number', 'number']);
  const moved = await load('b,a,a\n1,2,3');
  expect(getTypes(moved)).toEqual(['number', 'text', 'number']);
  expect(getTypes(await moved.reload(moved.choices))).toEqual(['number', 'text', 'number']);
});

test('a header index is dropped once that row has none of the column names', async () => {
  const load = createLoader();
  await (await load('x,y\na,b\nc,d')).reload({ headerIndex: 1 });
  expect((await load('x,y\na,b\nc,d\ne,f')).table.columns).toEqual(['a', 'b']);
  expect((await load('a,b\nc,d\ne,f')).table.columns).toEqual(['a', 'b']);
});

test('a legacy encoding persists across an edit, unless the bytes are now UTF-8', async () => {
  const load = createLoader();
  await (await load(encodeLatin1('town\nK\x9aln'))).reload({ encoding: 'macintosh' });
  expect((await load(encodeLatin1('town\nK\x9aln\nUlm'))).table.rows[0]).toEqual(['Köln']);
  expect((await load('town\nKöln')).table.rows[0]).toEqual(['Köln']);
});

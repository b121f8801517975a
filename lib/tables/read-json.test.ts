import { expect, test } from 'vitest';
import { checkJsonRowLimit } from './read-json.ts';

test.each([
  '[{"a": 1, "b": 2}, {"a": 3}, {"a": 4}]',
  '{"columns": ["a", "b"], "rows": [[1, 2], [3, 4], [5, 6]]}',
  String.raw`[{"a": "one, \"two\", three, [four, five\\"}, {"a": ",,,,"}]`,
])('accepts at most maxRows rows: %s', (json) => {
  expect(() => JSON.parse(json)).not.toThrow();
  expect(() => checkJsonRowLimit(json, 3)).not.toThrow();
});

test.each(['[{"a": 1}, {"a": "\\\\"}, {"a": 3}, not JSON', '{"rows": [[1, 2], [3, 4], [5, 6], not JSON'])(
  'rejects the first excess row without parsing the rest: %s',
  (json) => expect(() => checkJsonRowLimit(json, 3)).toThrow('The table has more than 3 rows.'),
);

import { expect, test } from 'vitest';
import { setUpModelRun } from '../../tests/support/strict-providers/model-run.ts';
import { PROVIDERS } from '../../tests/support/strict-providers/provider.ts';
import { toPortableSchema } from './portable-schema.ts';

const stringSchema = { type: 'string' };
const createObjectSchema = (properties, ...required) => ({ type: 'object', properties, required });
const exponentialDefinitions = Array.from({ length: 60 }, (_, level) => [
  level,
  createObjectSchema({ left: { $ref: `#/$defs/${level + 1}` }, right: { $ref: `#/$defs/${level + 1}` } }),
]);

const UNION = {
  oneOf: [
    createObjectSchema({ id: stringSchema, a: stringSchema }, 'id', 'a'),
    createObjectSchema({ id: stringSchema, b: stringSchema }, 'id', 'b'),
  ],
};
const EDGE_CASE_SCHEMAS = [
  {},
  UNION,
  {
    $ref: '#/$defs/node',
    $defs: { node: createObjectSchema({ children: { type: 'array', items: { $ref: '#/$defs/node' } } }) },
  },
  { $ref: '#/$defs/0', $defs: Object.fromEntries(exponentialDefinitions) },
  createObjectSchema(
    { self: { $ref: '#' }, lost: { $ref: '#/nowhere' }, far: { $ref: 'other.json' } },
    'absent',
  ),
  createObjectSchema({
    list: { type: 'array' },
    pair: { items: [stringSchema, {}] },
    any: true,
    never: false,
    oneOf: UNION,
  }),
  createObjectSchema({
    level: { enum: [1, 2] },
    flag: { const: true },
    mixed: { type: ['array', 'string', 'null'] },
  }),
  createObjectSchema({
    both: { allOf: [createObjectSchema({ a: stringSchema }), { required: ['a', 'b'] }] },
    odd: { type: 'any', required: 3 },
  }),
];

test.each(PROVIDERS)(
  '$title accepts edge-case schemas after conversion to the portable subset',
  async ({ protocol }) => {
    const { agent, run, mock } = await setUpModelRun(protocol);
    agent.tools = () =>
      EDGE_CASE_SCHEMAS.map((schema, index) => ({
        wireName: `awkward_${index}`,
        description: 'A',
        inputSchema: toPortableSchema(schema),
      }));
    await run('Hello');
    expect(mock.getChatRequests()).toMatchObject([
      { status: 200, raw: expect.stringContaining('awkward_7') },
    ]);
  },
);

test('conversion preserves the properties, the required list and the constraints', () => {
  expect(toPortableSchema(UNION)).toEqual(
    createObjectSchema({ id: stringSchema, a: stringSchema, b: stringSchema }, 'id'),
  );
  const size = { $ref: '#/$defs/size', description: 'Rows' };
  expect(
    toPortableSchema({
      ...createObjectSchema({ size }, 'size'),
      $defs: { size: { enum: [5, 10], default: 5 } },
    }),
  ).toEqual(
    createObjectSchema(
      { size: { type: 'number', description: 'Rows (default: 5, one of: [5,10])' } },
      'size',
    ),
  );
});

// The schema of one node. Children are not parsed here, so that load.ts can enforce the limits as it
// recurses.
import * as z from 'zod';
import { ChartSpec } from '../chart/spec.ts';
import { dataFields } from '../declarative/data.ts';
import { LabelSchema } from '../declarative/grammar.ts';
import { MAX_INPUT_LENGTH, MAX_TEXT_LENGTH, MAX_UI_ITEMS } from '../limits.ts';

const Name = z
  .string()
  .regex(/^[A-Za-z][\w.-]{0,63}$/, 'expected a letter, then up to 63 letters, digits, _, . or -');
const Text = z.string().max(MAX_TEXT_LENGTH);
const tone = z.enum(['muted', 'good', 'warn', 'bad']).optional();
const optionalBoolean = z.boolean().optional();
const children = z.array(z.unknown());
const inputFields = { name: Name, label: LabelSchema };

const NODE_SCHEMAS = [
  z.strictObject({ type: z.literal(['stack', 'row', 'tabs']), children }),
  z.strictObject({ type: z.literal('grid'), columns: z.int().min(1).max(6).optional(), children }),
  z.strictObject({ type: z.literal('card'), title: LabelSchema.optional(), children }),
  z.strictObject({ type: z.literal('tab'), label: LabelSchema, children }),
  z.strictObject({ type: z.literal('heading'), text: LabelSchema }),
  z.strictObject({ type: z.literal('text'), text: Text, tone }),
  z.strictObject({ type: z.literal('divider') }),
  z.strictObject({
    type: z.literal('list'),
    items: z.array(Text).max(MAX_UI_ITEMS),
    ordered: optionalBoolean,
  }),
  z.strictObject({
    type: z.literal('metric'),
    label: LabelSchema,
    value: z.union([LabelSchema, z.number()], 'expected text or a number'),
    detail: LabelSchema.optional(),
    tone,
  }),
  z.strictObject({ type: z.literal('table'), title: LabelSchema.optional(), ...dataFields }),
  z.strictObject({ type: z.literal('chart'), chart: ChartSpec }),
  z.strictObject({
    type: z.literal('input'),
    ...inputFields,
    value: z.string().max(MAX_INPUT_LENGTH).optional(),
    placeholder: LabelSchema.optional(),
    multiline: optionalBoolean,
    required: optionalBoolean,
  }),
  z
    .strictObject({
      type: z.literal(['number', 'slider']),
      ...inputFields,
      min: z.number(),
      max: z.number(),
      step: z.number().positive().optional(),
      value: z.number().optional(),
    })
    .refine(({ min, max }) => min < max, { path: ['max'], error: 'must be above min' })
    .refine(({ min, max, value = min }) => min <= value && value <= max, {
      path: ['value'],
      error: 'must be from min to max',
    })
    .refine(
      ({ min, step, value = min }) =>
        !step ||
        z
          .number()
          .multipleOf(step)
          .safeParse(Number((value - min).toPrecision(12))).success,
      {
        path: ['value'],
        error: 'must be min plus a whole number of steps',
      },
    ),
  z
    .strictObject({
      type: z.literal('select'),
      ...inputFields,
      options: z.array(LabelSchema).min(1).max(MAX_UI_ITEMS),
      value: LabelSchema.optional(),
    })
    .refine(({ options, value }) => value === undefined || options.includes(value), {
      path: ['value'],
      error: 'must be one of the options',
    }),
  z.strictObject({ type: z.literal('checkbox'), ...inputFields, value: optionalBoolean }),
  z.strictObject({ type: z.literal('button'), label: LabelSchema, intent: Name, primary: optionalBoolean }),
] as const;

const NODE_TYPES = NODE_SCHEMAS.flatMap(({ shape }) => [...shape.type.values]);

export const NodeSpec = z.discriminatedUnion(
  'type',
  NODE_SCHEMAS,
  `expected a node whose type is one of: ${NODE_TYPES.join(', ')}`,
);
export type NodeSpec = z.infer<typeof NodeSpec>;
export type InputSpec = Extract<NodeSpec, { name: string }>;

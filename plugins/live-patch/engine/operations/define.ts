import * as z from 'zod';
import { MAX_MARKUP_BYTES, MAX_SELECTOR_CHARACTERS, MAX_VALUE_CHARACTERS } from '../limits.ts';
import type { EditImplementation } from './edit.ts';
import { createTextSchema } from './schema.ts';
import type * as toolkit from './toolkit.ts';
import { DEFAULT_TRAITS, type OperationTraits } from './traits.ts';

export type EditToolkit = typeof toolkit;

export const NameSchema = createTextSchema(100);
export const Value = createTextSchema(MAX_VALUE_CHARACTERS);
export const Markup = createTextSchema(MAX_MARKUP_BYTES);
export const RegionName = createTextSchema(100).min(1);
export const Selector = createTextSchema(MAX_SELECTOR_CHARACTERS).min(1);
// Models often send a number as a string.
export const Ref = z.preprocess(
  (value: number | string) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int(),
);

const TARGET_FIELDS = {
  region: RegionName.optional(),
  selector: Selector.optional(),
  ref: Ref.optional(),
};

type OperationSchema<Op extends string, Fields extends z.ZodRawShape> = z.ZodObject<
  { op: z.ZodLiteral<Op> } & typeof TARGET_FIELDS & Fields,
  z.core.$strict
>;

interface OperationDeclaration<Op extends string, Fields extends z.ZodRawShape> {
  readonly name: Op;
  /** The schemas of its fields, other than `op` and the target's. */
  readonly fields: Fields;
  /** An omitted trait takes its value from `DEFAULT_TRAITS`. */
  readonly traits?: Partial<OperationTraits>;
  /** Validates the fields' values, and returns the code that applies, verifies and describes them. */
  readonly createEdit: (fields: z.output<z.ZodObject<Fields>>, toolkit: EditToolkit) => EditImplementation;
  /** The equivalent rules, relative to the target, for a CSS export. Omit it if there are none. */
  readonly formatCss?: (fields: z.output<z.ZodObject<Fields>>) => string;
}

export interface OperationDefinition<
  Op extends string,
  Fields extends z.ZodRawShape,
> extends OperationDeclaration<Op, Fields> {
  readonly schema: OperationSchema<Op, Fields>;
  readonly traits: OperationTraits;
}

export function defineOperation<const Op extends string, Fields extends z.ZodRawShape>(
  declaration: OperationDeclaration<Op, Fields>,
): OperationDefinition<Op, Fields> {
  const { name, fields, traits } = declaration;
  const schema = z.strictObject({ op: z.literal(name), ...TARGET_FIELDS, ...fields });
  return {
    ...declaration,
    schema: schema as OperationSchema<Op, Fields>,
    traits: { ...DEFAULT_TRAITS, ...traits },
  };
}

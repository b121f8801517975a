import * as z from 'zod';
import { createInputError } from '../patch-error.ts';
import type { EditToolkit } from './define.ts';
import { OPERATION_DEFINITIONS } from './definitions/index.ts';
import type { PreparedEdit } from './edit.ts';
import type { OperationTraits } from './traits.ts';

type Schemas<Definitions> = {
  [Index in keyof Definitions]: Definitions[Index] extends { schema: infer Schema } ? Schema : never;
};

export const OPERATION_NAMES: readonly string[] = OPERATION_DEFINITIONS.map(({ name }) => name);

export const PatchOperation = z.discriminatedUnion(
  'op',
  OPERATION_DEFINITIONS.map(({ schema }) => schema) as unknown as Schemas<typeof OPERATION_DEFINITIONS>,
  { error: `expected an object whose "op" is one of ${OPERATION_NAMES.join(', ')}` },
);
export type PatchOperation = z.output<typeof PatchOperation>;

/** The definition is chosen by `op`, so its functions take exactly that operation's fields. */
function getDefinition({ op }: PatchOperation): (typeof OPERATION_DEFINITIONS)[number] {
  const definition = OPERATION_DEFINITIONS.find(({ name }) => name === op);
  if (!definition) throw createInputError(`unknown op "${op}".`);
  return definition;
}

export function getTraits(operation: PatchOperation): OperationTraits {
  return getDefinition(operation).traits;
}

/** Validates an operation's values, whether they come from an agent or from storage. */
export function prepareEdit(operation: PatchOperation, toolkit: EditToolkit): PreparedEdit {
  const { traits, createEdit } = getDefinition(operation);
  return { ...traits, ...createEdit(operation as never, toolkit) };
}

/** Undefined if `operation` has no CSS equivalent. */
export function formatOperationCss(operation: PatchOperation): string | undefined {
  return getDefinition(operation).formatCss?.(operation as never);
}

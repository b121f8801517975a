import * as z from 'zod';

/** One line per field, so that a diff names the field that changed. Descriptions are in docs/syscalls.md. */
export function reportSchema(name: string, schema: z.ZodType, io: 'input' | 'output'): string[] {
  return flattenSchema(name, z.toJSONSchema(schema, { io, unrepresentable: 'any' }));
}

function flattenSchema(path: string, schema: z.core.JSONSchema._JSONSchema): string[] {
  if (typeof schema === 'boolean') return [`${path}: ${schema}`];
  const { properties = {}, required = [], items = [], anyOf, oneOf, ...constraints } = schema;
  const json = JSON.stringify(constraints, (key, value: unknown) =>
    key === '$schema' || (key === 'description' && typeof value === 'string') ? undefined : value,
  );
  return [
    ...(json === '{}' && (anyOf ?? oneOf) ? [] : [`${path}: ${json}`]),
    ...Object.entries(properties).flatMap(([key, field]) =>
      flattenSchema(`${path}.${key}${required.includes(key) ? '' : '?'}`, field),
    ),
    ...[items].flat().flatMap((item) => flattenSchema(`${path}[]`, item)),
    ...(anyOf ?? oneOf ?? []).flatMap((variant, index) => flattenSchema(`${path}|${index}`, variant)),
  ];
}

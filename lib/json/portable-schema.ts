import { isRecord } from './objects.ts';

/** Bounds `$ref` inlining, which can otherwise grow a schema exponentially. */
const MAX_INLINED_CHARACTERS = 200_000;
const MAX_SCHEMA_DEPTH = 16;
/** A larger schema would use too much of a model's context, so its deepest levels are dropped. */
const MAX_SCHEMA_CHARACTERS = 32_000;

type Schema = Record<string, unknown>;

const TYPES = new Set<unknown>(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null']);
/** Some providers reject a schema without `type`, so "any value" is an explicit union. */
const ANY_VALUE = { anyOf: ['string', 'number', 'boolean', 'object'].map((type) => ({ type })) };
/** At least one provider rejects or drops each of these keywords, so they are moved into `description`. */
const DESCRIBED_KEYWORDS =
  'format pattern default minimum maximum exclusiveMinimum exclusiveMaximum maxLength minItems maxItems'.split(
    ' ',
  );

const toArray = (value: unknown): unknown[] => [value ?? []].flat();
const toRecord = (value: unknown): Schema => (isRecord(value) ? value : {});
const getAlternatives = ({ anyOf, oneOf }: Schema): unknown[] => toArray(anyOf ?? oneOf);

/**
 * Converts `root` to the keyword subset that every provider accepts, since one unsupported schema fails the
 * whole request. The result only guides the model; the tool's owner validates the arguments.
 */
export function toPortableSchema(root: Schema): Schema {
  for (let depth = MAX_SCHEMA_DEPTH; depth > 0; depth = Math.floor(depth / 2)) {
    const schema = convertToDepth(depth, root);
    if (JSON.stringify(schema).length <= MAX_SCHEMA_CHARACTERS) return schema;
  }
  return { type: 'object', properties: {} };
}

function convertToDepth(maxDepth: number, root: Schema): Schema {
  let inlinedLength = 0;

  /** Inlines `$ref` and `allOf`. `ancestors` holds the enclosing schemas, for cycle detection. */
  function resolveReferences(input: unknown, ancestors: unknown[]): Schema {
    const { $ref, allOf, ...localKeywords } = toRecord(input);
    const target = resolvePointer($ref, root);
    const isOverLimit = inlinedLength > MAX_INLINED_CHARACTERS || ancestors.length > 4 * MAX_SCHEMA_DEPTH;
    const shouldInline = target && !isOverLimit && !ancestors.includes(target);
    if (shouldInline) {
      ancestors.push(target);
      inlinedLength += JSON.stringify(target).length;
    }
    const subschemas = [shouldInline ? target : { type: target?.type }, ...toArray(allOf)];
    return $ref || allOf
      ? mergeSchemas([
          ...subschemas.map((subschema) => resolveReferences(subschema, ancestors)),
          localKeywords,
        ])
      : localKeywords;
  }

  function convertSchema(input: unknown, parentAncestors: readonly unknown[], depth: number): Schema {
    const ancestors = [...parentAncestors];
    const resolvedSchema = resolveReferences(input, ancestors);
    const schema = depth < maxDepth ? resolvedSchema : { type: getTypes(resolvedSchema) };
    const convertChild = (subschema: unknown): Schema => convertSchema(subschema, ancestors, depth + 1);
    const alternatives = getAlternatives(schema);
    const isUnion = alternatives.length > 0 && !schema.properties && !schema.items;
    const variants = isUnion
      ? alternatives.map((subschema) => convertChild({ type: schema.type, ...toRecord(subschema) }))
      : getTypes(schema).map((type) => convertType(type, schema, convertChild));
    const description = buildDescription(resolvedSchema);
    return { ...toUnion(variants), ...(description && { description }) };
  }

  const ancestors = [root];
  const schema = resolveReferences(root, ancestors);
  const alternatives = getAlternatives(schema).map((subschema) => resolveReferences(subschema, [root]));
  return convertType('object', mergeSchemas([flattenUnion(alternatives), schema]), (subschema) =>
    convertSchema(subschema, ancestors, 1),
  );
}

function convertType(type: unknown, schema: Schema, convertChild: (subschema: unknown) => Schema): Schema {
  if (type === 'array') {
    const items = [...toArray(schema.prefixItems), ...toArray(schema.items)].filter(isRecord);
    return { type, items: toUnion(items.map(convertChild)) };
  }
  const enumValues = getEnumValues(schema).filter((enumValue) => typeof enumValue === 'string');
  if (type !== 'object')
    return type === 'string' && enumValues.length > 0 ? { type, enum: enumValues } : { type };
  const fields = Object.entries(toRecord(schema.properties)).filter(([, subschema]) => subschema !== false);
  const required = fields.map(([name]) => name).filter((name) => toArray(schema.required).includes(name));
  const { additionalProperties } = schema;
  return {
    type,
    properties: Object.fromEntries(fields.map(([name, subschema]) => [name, convertChild(subschema)])),
    ...(required.length > 0 && { required }),
    ...(isRecord(additionalProperties) &&
      Object.keys(additionalProperties).length > 0 && {
        additionalProperties: convertChild(additionalProperties),
      }),
  };
}

function toUnion(variants: readonly Schema[]): Schema {
  return variants.length > 1 ? { anyOf: variants } : (variants[0] ?? ANY_VALUE);
}

function getEnumValues(schema: Schema): unknown[] {
  return 'const' in schema ? [schema.const] : toArray(schema.enum);
}

function getTypes(schema: Schema): unknown[] {
  const impliedTypes = [
    schema.properties && 'object',
    schema.items && 'array',
    ...getEnumValues(schema).map((enumValue) => typeof enumValue),
  ];
  return [...new Set(schema.type ? toArray(schema.type) : impliedTypes)].filter((type) => TYPES.has(type));
}

function buildDescription(schema: Schema): string {
  const constraints = DESCRIBED_KEYWORDS.filter((keyword) => keyword in schema).map(
    (keyword) => `${keyword}: ${JSON.stringify(schema[keyword])}`,
  );
  const enumValues = getEnumValues(schema);
  if (enumValues.some((enumValue) => typeof enumValue !== 'string'))
    constraints.push(`one of: ${JSON.stringify(enumValues)}`);
  const description = typeof schema.description === 'string' ? schema.description : '';
  return constraints.length > 0 ? `${description} (${constraints.join(', ')})`.trim() : description;
}

/** On a conflict, the later subschema's keyword or property wins. */
function mergeSchemas(subschemas: readonly Schema[]): Schema {
  const keywords = Object.fromEntries(
    subschemas.flatMap(Object.entries).filter(([, value]) => value !== undefined),
  );
  if (!keywords.properties) return keywords;
  return {
    ...keywords,
    properties: Object.fromEntries(
      subschemas.flatMap(({ properties }) => Object.entries(toRecord(properties))),
    ),
    required: subschemas.flatMap(({ required }) => toArray(required)),
  };
}

/**
 * Merges a union into one object schema that has every property, and requires those that all alternatives
 * require.
 */
function flattenUnion(alternatives: readonly Schema[]): Schema {
  const fields = alternatives.flatMap(({ properties }) => Object.entries(toRecord(properties)));
  const properties = Array.from(
    Map.groupBy(fields, ([name]) => name),
    ([name, entries]) => {
      const variants = new Map(entries.map(([, variant]) => [JSON.stringify(variant), toRecord(variant)]));
      return [name, toUnion([...variants.values()])] as const;
    },
  );
  return {
    properties: Object.fromEntries(properties),
    required: toArray(alternatives[0]?.required).filter((name) =>
      alternatives.every(({ required }) => toArray(required).includes(name)),
    ),
  };
}

function resolvePointer(reference: unknown, root: Schema): Schema | undefined {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  const segments = reference.split('/').slice(1);
  const target = segments.reduce<unknown>(
    (current, segment) =>
      Array.isArray(current)
        ? current[Number(segment)]
        : toRecord(current)[segment.replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  );
  return isRecord(target) ? target : undefined;
}

import { isObject } from '../../../lib/json/objects.ts';
import { toBytes } from '../../../microkernel/index.ts';

const HEADER_NAME_PATTERN = /^[\w!#$%&'*+.^`|~-]+$/;
/**
 * Printable ASCII without leading or trailing spaces, and without the `=?base64?` prefix of an encoded value.
 */
const PLAIN_VALUE_PATTERN = /^(?!=\?base64\?)[!-~](?:[ -~]*[!-~])?$/;

/** From revision 2026-07-28, an argument that the schema marks with `x-mcp-header` must be sent as a header too. */
export function getParamHeaders(schema: unknown, value: unknown): [name: string, value: string][] {
  if (!isObject(schema)) return [];
  const { 'x-mcp-header': name, properties } = schema;
  if (isObject(value) && isObject(properties))
    return Object.entries(properties).flatMap(([key, propertySchema]) =>
      getParamHeaders(propertySchema, value[key]),
    );
  const isPrimitive = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  if (!isPrimitive || typeof name !== 'string' || !HEADER_NAME_PATTERN.test(name)) return [];
  const text = String(value);
  return [
    [`Mcp-Param-${name}`, PLAIN_VALUE_PATTERN.test(text) ? text : `=?base64?${toBytes(text).toBase64()}?=`],
  ];
}

import { OsError } from './errors.ts';

/** Higher than any syscall's own limits, which are checked on the clone. */
const MAX_BYTES = 256 * 2 ** 20;
const MAX_VALUES = 2_000_000;
const MAX_DEPTH = 256;

/**
 * Deep-clones `input` so that the caller cannot mutate it later. Strings are immutable and are shared; every
 * other value is checked against the size limits before it is copied.
 */
export function cloneInput(input: unknown): unknown {
  let [byteCount, valueCount] = [0, 0];
  const cloneValue = (value: unknown, depth: number): unknown => {
    if (typeof value === 'function' || typeof value === 'symbol') throw createNotPlainDataError();
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MAX_DEPTH)
      throw new OsError(
        'invalid-input',
        `The input is nested too deeply (more than ${MAX_DEPTH} levels), or has a circular reference.`,
      );
    // Unlike `instanceof`, this works for objects from another realm.
    const typeTag = Object.prototype.toString.call(value);
    if (typeTag === '[object Uint8Array]') {
      if ((byteCount += (value as Uint8Array).length) > MAX_BYTES)
        throw createSizeLimitError(`${MAX_BYTES / 2 ** 20} MiB of bytes`);
      return new Uint8Array(value as Uint8Array);
    }
    const isArray = Array.isArray(value);
    if (!isArray && typeTag !== '[object Object]') throw createNotPlainDataError();
    const keys = isArray ? [] : Object.keys(value);
    if ((valueCount += isArray ? value.length : keys.length) > MAX_VALUES)
      throw createSizeLimitError(`${MAX_VALUES.toLocaleString('en')} values`);
    if (isArray) return Array.from(value, (item) => cloneValue(item, depth + 1));
    const fields: Record<string, unknown> = { ...value };
    for (const key of keys) fields[key] = cloneValue(fields[key], depth + 1);
    return fields;
  };
  try {
    return cloneValue(input, 0);
  } catch (error) {
    // A getter or a proxy can throw anything.
    throw error instanceof OsError ? error : createNotPlainDataError();
  }
}

const createNotPlainDataError = (): OsError =>
  new OsError('invalid-input', 'The input must be plain data, such as JSON.');
const createSizeLimitError = (limit: string): OsError =>
  new OsError('limit', `An input holds at most ${limit}.`);

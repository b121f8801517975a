import * as z from 'zod';
import './jitless.ts';

/** Returns the record in `content`, or undefined if it is not JSON that matches `schema`. */
export function parseStoredJson<Schema extends z.ZodType>(
  schema: Schema,
  content: unknown,
): z.output<Schema> | undefined {
  if (typeof content !== 'string') return undefined;
  try {
    return schema.safeParse(JSON.parse(content)).data;
  } catch {
    return undefined;
  }
}

const VersionedRecord = z.object({ version: z.number() });

export function hasNewerVersion(content: unknown, currentVersion = 1): boolean {
  return (parseStoredJson(VersionedRecord, content)?.version ?? 0) > currentVersion;
}

import * as z from 'zod';
import { ERROR_CODES, OsError } from './errors.ts';

// Must run before the first schema is built: zod otherwise probes for eval, which a strict CSP reports.
z.config({ jitless: true });

export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/, 'expected 64 lower-case hex digits');

export const FailureSchema = z.strictObject({ code: z.enum(ERROR_CODES), message: z.string() });

const MAX_REPORTED_ISSUES = 3;

/** Formats the first validation issues with their paths, briefly enough for a model to correct its call. */
export function describeIssues(error: z.ZodError): string {
  return error.issues
    .slice(0, MAX_REPORTED_ISSUES)
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message))
    .map((line) => line.slice(0, 400).toWellFormed())
    .join('; ');
}

/** Rejects strings with a lone surrogate, which can be neither hashed nor stored as UTF-8. */
export function requireWellFormed(value: unknown, path: readonly string[] = []): void {
  if (typeof value === 'string' && !value.isWellFormed())
    throw new OsError(
      'invalid-input',
      `${path.join('.').slice(0, 200).toWellFormed()}: holds half of a surrogate pair`,
    );
  if (typeof value !== 'object' || !value || ArrayBuffer.isView(value)) return;
  for (const [key, child] of Object.entries(value)) {
    if (!key.isWellFormed()) requireWellFormed(key, path);
    if (typeof child !== 'string' || !child.isWellFormed()) requireWellFormed(child, [...path, key]);
  }
}

/** A misplaced option, such as a policy, would otherwise be ignored silently. */
export function rejectUnknownOptions(functionName: string, unknownOptions: object): void {
  const [name] = Object.keys(unknownOptions);
  if (name !== undefined) throw new OsError('invalid-input', `${functionName}() has no option "${name}".`);
}

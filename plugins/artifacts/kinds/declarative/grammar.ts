// Helpers shared by the table, chart and ui grammars: JSON parsing, and validation errors that include the
// JSON path.
import * as z from 'zod';
import { checkJsonRowLimit } from '../../../../lib/tables/read-json.ts';
import { RowLimitError } from '../../../../lib/tables/table.ts';
import { describeIssues, getErrorMessage, OsError } from '../../../../microkernel/index.ts';
import { MAX_LABEL_LENGTH, MAX_TABLE_ROWS } from '../limits.ts';
import { decodeFile } from '../native/text.ts';
import type { ArtifactProject } from '../project.ts';

export type JsonPath = readonly (string | number)[];

export const LabelSchema = z.string().min(1).max(MAX_LABEL_LENGTH);

export function createValidationError(
  path: JsonPath,
  reason: string,
  code: 'invalid-input' | 'limit' = 'invalid-input',
): OsError {
  return new OsError(code, path.length > 0 ? `${z.core.toDotPath(path)}: ${reason}` : reason);
}

export function parseWithPath<Value>(schema: z.ZodType<Value>, value: unknown, path: JsonPath): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  for (const issue of parsed.error.issues) issue.path.unshift(...path);
  throw new OsError('invalid-input', describeIssues(parsed.error));
}

export function getEntrypointBytes({ files, entrypoint }: ArtifactProject): Uint8Array<ArrayBuffer> {
  const bytes = files.get(entrypoint);
  if (!bytes) throw createValidationError([], `The entrypoint "${entrypoint}" is not one of the files.`);
  return bytes;
}

export function parseJson(text: string, filename: string): unknown {
  try {
    checkJsonRowLimit(text, MAX_TABLE_ROWS);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof RowLimitError)
      throw createValidationError([], `${filename}: ${error.message}`, 'limit');
    throw createValidationError(
      [],
      `${filename} is not valid JSON: ${getErrorMessage(error).toWellFormed()}`,
    );
  }
}

export function parseEntrypointJson(project: ArtifactProject): unknown {
  return parseJson(decodeFile(getEntrypointBytes(project), project.entrypoint).text, project.entrypoint);
}

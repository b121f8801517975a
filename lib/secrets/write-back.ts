import { tryDecodeUtf8, type Bytes } from '../bytes/bytes.ts';
import { REDACTION_PLACEHOLDER } from './prefilter.ts';

export const WRITE_BACK_ERROR_MESSAGE = `The content has "${REDACTION_PLACEHOLDER}" where the file has a secret, which would be lost. Write a new file, or tell the operator what to change.`;

/** Whether `content` is a redacted copy of the stored file, which would destroy its secret. */
export async function isRedactedCopy(
  content: string | Bytes,
  readStored: () => Promise<string | Bytes | undefined>,
): Promise<boolean> {
  if (!tryDecodeUtf8(content)?.includes(REDACTION_PLACEHOLDER)) return false;
  const stored = await readStored();
  return stored !== undefined && !tryDecodeUtf8(stored)?.includes(REDACTION_PLACEHOLDER);
}

import { decodeText, NotTextError, stripBom, type DecodedText } from '../../../../lib/text/decode-text.ts';
import { OsError } from '../../../../microkernel/index.ts';
import type { ArtifactProject } from '../project.ts';

/**
 * Decodes `bytes` and strips the byte-order mark. For a binary file, throws an `OsError` that names `path`
 * and the detected file type.
 */
export function decodeFile(bytes: Uint8Array, path: string, decode = decodeText): DecodedText {
  try {
    const { text, encoding } = decode(bytes);
    return { text: stripBom(text), encoding };
  } catch (cause) {
    throw cause instanceof NotTextError
      ? new OsError('invalid-input', `"${path}" ${cause.message}`, { cause })
      : cause;
  }
}

export function readText({ files, entrypoint }: ArtifactProject, path = entrypoint): DecodedText {
  const bytes = files.get(path);
  if (!bytes) throw new OsError('not-found', `"${path}" is not in this artifact.`);
  return decodeFile(bytes, path);
}

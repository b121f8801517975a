// The one conversion from an imported file's bytes to text, for tables, previews, editors and attachments.
import Encoding from 'encoding-japanese';
import { filetypename } from 'magic-bytes.js';

export interface DecodedText {
  /** Keeps a leading byte-order mark, so that an editor can save it again. */
  readonly text: string;
  /** A WHATWG encoding name. */
  readonly encoding: string;
}

/** The bytes are not text. The message is a predicate, to follow the file's name. */
export class NotTextError extends Error {
  override readonly name = 'NotTextError';
}

/** The fallback encoding. It cannot be verified, because any byte sequence is valid in it. */
export const ASSUMED_ENCODING = 'windows-1252';

/** The detector's candidates, in its order, with their WHATWG names. Its `UNICODE` is one code point per byte. */
const CANDIDATES: Readonly<Record<string, string>> = {
  UTF8: 'utf-8',
  UTF16LE: 'utf-16le',
  UTF16BE: 'utf-16be',
  UNICODE: ASSUMED_ENCODING,
};
const [ESCAPE, SPACE] = [0x1b, 0x20];

/** By signature. Signatures that text can start with, such as a bitmap's `BM`, are left out. */
const BINARY_FORMATS: Readonly<Record<string, string>> = {
  pdf: 'a PDF. Export its content as text, or a table as CSV.',
  zip: 'a ZIP archive or an Office file, such as an Excel workbook. Extract it, or save a sheet as CSV.',
  xls: 'an Excel 97 workbook or another Office file. Save it as text, or a sheet as CSV.',
  gz: 'a gzip archive. Extract it first.',
  png: 'a PNG image.',
  jpg: 'a JPEG image.',
  gif: 'a GIF image.',
};

/** Decodes `bytes` in `encoding`, or in the detected one. Throws `NotTextError`. NUL characters are kept. */
export function decodeBytes(bytes: Uint8Array, encoding?: string): DecodedText {
  const [format] = filetypename(bytes).flatMap((name) => BINARY_FORMATS[name] ?? []);
  if (format) throw new NotTextError(`is not text: it is ${format}`);
  const decoder = new TextDecoder(encoding ?? detectEncoding(bytes), { fatal: !encoding, ignoreBOM: true });
  try {
    return { text: decoder.decode(bytes), encoding: decoder.encoding };
  } catch (cause) {
    throw new NotTextError('is not text: it is binary data, or truncated UTF-16.', { cause });
  }
}

/** The name of the encoding that the library detects. Undefined for no bytes. */
export function detectEncoding(bytes: Uint8Array): string | undefined {
  // The library reserves ESC for ISO-2022-JP, but terminal logs have it in UTF-8.
  const input = bytes.includes(ESCAPE) ? bytes.map((byte) => (byte === ESCAPE ? SPACE : byte)) : bytes;
  return CANDIDATES[String(Encoding.detect(input, Object.keys(CANDIDATES)))];
}

/** As `decodeBytes`, for a file that is shown whole, where a NUL character means binary data. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const decoded = decodeBytes(bytes);
  if (decoded.text.includes('\0'))
    throw new NotTextError('is not text: it is binary data, or UTF-16 without a byte-order mark.');
  return decoded;
}

/** Editors decode on each render, and stored bytes are immutable. */
const editableCache = new WeakMap<Uint8Array, DecodedText | undefined>();

/** A stored file's text for an editor, or undefined if it is not text. */
export function decodeEditableText(
  content: string | Uint8Array | undefined,
  encoding?: string,
): DecodedText | undefined {
  if (content === undefined) return undefined;
  if (typeof content === 'string') return { text: content, encoding: 'utf-8' };
  if (encoding !== undefined) return decodeBytes(content, encoding);
  if (!editableCache.has(content)) {
    try {
      editableCache.set(content, decodeText(content));
    } catch (error) {
      if (!(error instanceof NotTextError)) throw error;
      editableCache.set(content, undefined);
    }
  }
  return editableCache.get(content);
}

export function stripBom(text: string): string {
  return text.startsWith('\ufeff') ? text.slice(1) : text;
}

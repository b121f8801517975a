import { getErrorMessage } from '../../microkernel/index.ts';
import {
  MAX_ATTACHED_CHARACTERS,
  MAX_ATTACHMENTS,
  MAX_IMAGE_BYTES,
  MAX_IMAGE_SIDE_PX,
  MAX_PNG_BYTES,
  MAX_TEXT_ATTACHMENT_BYTES,
} from './limits.ts';
import type { Attachment } from './records.ts';

const MIB = 2 ** 20;

export function appendAttachment(existing: readonly Attachment[], file: Attachment): Attachment[] {
  if (existing.length >= MAX_ATTACHMENTS)
    throw new Error(`A message holds at most ${MAX_ATTACHMENTS} files.`);
  const attachments = [...existing, file];
  const characterCount = attachments.reduce(
    (sum, attachment) => sum + ('text' in attachment ? attachment.text : attachment.base64).length,
    0,
  );
  if (characterCount > MAX_ATTACHED_CHARACTERS)
    throw new Error(
      `With “${file.name}” the message’s files would pass ${(MAX_ATTACHED_CHARACTERS * 0.75) / MIB} MiB.`,
    );
  return attachments;
}

/** Throws an error that names the file and the cause if no model would accept it. */
export async function readAttachment(file: File): Promise<Attachment> {
  const { name, type, size } = file;
  const isImage = type.startsWith('image/') && type !== 'image/svg+xml';
  const isPdf = (await file.slice(0, 5).text()) === '%PDF-';
  const maxBytes = isImage
    ? MAX_IMAGE_BYTES
    : isPdf
      ? MAX_ATTACHED_CHARACTERS * 0.75
      : MAX_TEXT_ATTACHMENT_BYTES;
  if (size > maxBytes)
    throw new Error(
      `“${name}” is larger than ${maxBytes / MIB} MiB, the limit for ${isImage ? 'an image' : isPdf ? 'a PDF' : 'text'}.`,
    );
  if (size === 0) throw new Error(`“${name}” is empty.`);
  const content = isImage ? await reencodeImage(file) : file;
  const bytes = new Uint8Array(await content.arrayBuffer());
  if (!isImage && !isPdf) return decodeAttachment(bytes, name);
  const mediaType = isPdf ? 'application/pdf' : content.type === 'image/png' ? 'image/png' : 'image/jpeg';
  return { name, mediaType, base64: bytes.toBase64() };
}

async function decodeAttachment(bytes: Uint8Array, name: string): Promise<Attachment> {
  const { ASSUMED_ENCODING, decodeText, stripBom } = await import('../../lib/text/decode-text.ts');
  let decoded: ReturnType<typeof decodeText>;
  try {
    decoded = decodeText(bytes);
  } catch (cause) {
    throw new Error(`“${name}” ${getErrorMessage(cause)}`, { cause });
  }
  if (decoded.encoding === ASSUMED_ENCODING) {
    const { hasMisdecodedSecret } = await import('../../lib/secrets/scan.ts');
    if (await hasMisdecodedSecret(bytes, decoded.text))
      throw new Error(
        `“${name}” holds a likely secret that cannot be withheld in its encoding. Save it as UTF-8.`,
      );
    return { name, text: decoded.text, assumedEncoding: decoded.encoding };
  }
  return { name, text: stripBom(decoded.text) };
}

/**
 * Re-encodes an image in a format and size that every provider accepts. This also strips EXIF metadata such
 * as location and time.
 */
async function reencodeImage(file: File): Promise<Blob> {
  const bitmap = await createImageBitmap(file).catch((cause: unknown) => {
    throw new Error(`This browser cannot read the image “${file.name}”. Save it as PNG or JPEG.`, { cause });
  });
  const scale = Math.min(1, MAX_IMAGE_SIDE_PX / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const context = canvas.getContext('2d');
  if (!context) throw new Error('This browser cannot draw images.');
  // Providers and JPEG flatten transparency to black, which would hide dark lines.
  context.fillStyle = 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  const losslessBlob =
    file.type === 'image/jpeg' ? undefined : await canvas.convertToBlob({ type: 'image/png' });
  return losslessBlob && losslessBlob.size <= MAX_PNG_BYTES
    ? losslessBlob
    : canvas.convertToBlob({ type: 'image/jpeg', quality: 0.9 });
}

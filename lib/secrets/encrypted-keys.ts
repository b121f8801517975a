import * as z from 'zod';
import '../json/jitless.ts';

/** AES-GCM, in base64, with the server's origin as additional data, so it decrypts only for that origin. */
export const EncryptedKey = z.strictObject({ iv: z.base64(), data: z.base64() });
export type EncryptedKey = z.infer<typeof EncryptedKey>;

/** An API key as entered in a form. */
export const ApiKeyInput = z
  .string()
  .trim()
  .max(8192)
  .regex(/^[!-~]*$/, 'a key holds only visible ASCII characters; copy it again')
  .optional()
  .describe('Omit to keep the stored key; empty for none');

const encoder = new TextEncoder();

export async function encryptKey(apiKey: string, origin: string, key: CryptoKey): Promise<EncryptedKey> {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const data = await crypto.subtle.encrypt(
    { name: 'AES-GCM', iv, additionalData: encoder.encode(origin) },
    key,
    encoder.encode(apiKey),
  );
  return { iv: iv.toBase64(), data: new Uint8Array(data).toBase64() };
}

/** Resolves to undefined if the key was encrypted for another origin, or is corrupt. */
export function decryptKey(
  { iv, data }: EncryptedKey,
  origin: string,
  key: CryptoKey,
): Promise<string | undefined> {
  const algorithm = {
    name: 'AES-GCM',
    iv: Uint8Array.fromBase64(iv),
    additionalData: encoder.encode(origin),
  };
  return crypto.subtle.decrypt(algorithm, key, Uint8Array.fromBase64(data)).then(
    (plaintext) => new TextDecoder().decode(plaintext),
    () => undefined,
  );
}

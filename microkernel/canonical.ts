import canonicalize from 'canonicalize';

const encoder = new TextEncoder();

/** RFC 8785: equal values give equal bytes. */
export function toCanonicalJson(value: unknown): string {
  return canonicalize(value) ?? 'null';
}

export function toBytes(content: string | Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  return typeof content === 'string' ? encoder.encode(content) : content;
}

export async function sha256(content: string | Uint8Array<ArrayBuffer>): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest('SHA-256', toBytes(content))).toHex();
}

export function hashJson(value: unknown): Promise<string> {
  return sha256(toCanonicalJson(value));
}

import { tryDecodeUtf8, type Bytes } from '../bytes/bytes.ts';
import { REDACTION_PLACEHOLDER, redactLikelySecrets } from './prefilter.ts';

/** Enough for a few agents that page through one file each. */
const MAX_CACHED_FILES = 4;
/** By content hash, least recently used first. The value is undefined for a file without secrets. */
const redactionCache = new Map<string, string | undefined>();

/**
 * Redacts a file before it is paged, because a page can lack the header of its table, or end inside a secret. Content
 * that is not UTF-8 is withheld entirely if it contains one. The scan is cached under `contentHash`.
 */
export async function redactFile(content: string | Bytes, contentHash: string): Promise<string | Bytes> {
  const redacted = redactionCache.has(contentHash)
    ? redactionCache.get(contentHash)
    : await scanFile(content);
  redactionCache.delete(contentHash);
  redactionCache.set(contentHash, redacted);
  for (const hash of [...redactionCache.keys()].slice(0, -MAX_CACHED_FILES)) redactionCache.delete(hash);
  return redacted ?? content;
}

async function scanFile(content: string | Bytes): Promise<string | undefined> {
  const text = tryDecodeUtf8(content);
  if (text === undefined) {
    const { findSecret } = await import('./scan.ts');
    return (await findSecret(content)) && REDACTION_PLACEHOLDER;
  }
  const redacted = await redactLikelySecrets(text);
  return redacted === text ? undefined : redacted;
}

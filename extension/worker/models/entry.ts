import * as z from 'zod';
import { MIN_SECRET_KEY_CHARACTERS } from '../../../lib/secrets/redact-key.ts';
import { ApiKeyInput } from '../../../lib/secrets/encrypted-keys.ts';
import { OsError } from '../../../microkernel/index.ts';
import { parseBaseUrl, ExtensionProvider, isLoopbackHost } from '../../../plugins/models/contract.ts';

/** A provider as submitted by the popup's form. */
const ProviderEntry = ExtensionProvider.extend({ apiKey: ApiKeyInput });
export type ProviderEntry = z.infer<typeof ProviderEntry>;

export function parseProviderEntry(input: unknown): ProviderEntry {
  const { data: entry, error } = ProviderEntry.safeParse(input);
  if (!entry) throw new OsError('invalid-input', `That cannot be saved: ${error.issues[0]?.message}.`);
  const baseUrl = parseBaseUrl(entry.baseUrl);
  const { hostname } = new URL(baseUrl);
  // In a host permission pattern, `*` is a wildcard that would match many hosts.
  if (/\*|%2a/i.test(hostname)) throw new OsError('invalid-input', 'The address must name one host.');
  if (entry.locality === 'local' && !isLoopbackHost(hostname))
    throw new OsError('invalid-input', `${hostname} is not this machine. Choose Remote.`);
  if (entry.apiKey && entry.apiKey.length < MIN_SECRET_KEY_CHARACTERS)
    throw new OsError(
      'invalid-input',
      `A key of under ${MIN_SECRET_KEY_CHARACTERS} characters cannot be told from a reply’s own words, and so cannot be kept from the page. Use a longer one, or none.`,
    );
  return { ...entry, baseUrl };
}

export const getHostPermissions = (baseUrl: string): chrome.permissions.Permissions => ({
  origins: [`${new URL(baseUrl).origin}/*`],
});

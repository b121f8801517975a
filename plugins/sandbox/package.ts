// A package is a ZIP of `manifest.json` and `plugin.js`. Reading it executes no code.
import { parseUserJson, readUnicodeFile, rejectDuplicateKeys } from '../../lib/json/user-json.ts';
import { readZip, createZipBuilder, type ZipEntry } from '../../lib/bytes/zip.ts';
import { describeIssues, getErrorMessage, OsError, toBytes } from '../../microkernel/index.ts';
import { MAX_CODE_BYTES, MAX_MANIFEST_BYTES, MAX_PACKAGE_BYTES, MAX_PACKAGE_FILES } from './limits.ts';
import { PackageManifest } from './records.ts';

export interface PluginPackage {
  readonly manifest: PackageManifest;
  readonly code: string;
}

const [MANIFEST_FILENAME, CODE_FILENAME] = ['manifest.json', 'plugin.js'];

export async function writePackage({ manifest, code }: PluginPackage): Promise<Blob> {
  const zip = createZipBuilder();
  await zip.add(MANIFEST_FILENAME, toBytes(JSON.stringify(manifest, null, 2)));
  await zip.add(CODE_FILENAME, toBytes(code));
  return zip.finish();
}

export async function readPackage(zip: Blob): Promise<PluginPackage> {
  if (zip.size > MAX_PACKAGE_BYTES)
    throw new OsError('limit', `A package holds at most ${MAX_PACKAGE_BYTES / 2 ** 20} MiB.`);
  const entries = await readEntries(zip);
  // Zipping a directory prefixes each path with the directory's name.
  const manifests = entries.filter(({ path }) => /^(?:[^/]+\/)?manifest\.json$/.test(path));
  const [manifestEntry, extraManifestEntry] = manifests;
  if (!manifestEntry)
    throw createInvalidInputError(`It has no ${MANIFEST_FILENAME}, so it is not a plugin package.`);
  if (extraManifestEntry)
    throw createInvalidInputError(
      `It has both ${manifestEntry.path} and ${extraManifestEntry.path}. A package holds one plugin.`,
    );
  const [codeEntry, duplicateCodeEntry] = entries.filter(
    ({ path }) => path === manifestEntry.path.replace(MANIFEST_FILENAME, CODE_FILENAME),
  );
  if (!codeEntry || duplicateCodeEntry)
    throw createInvalidInputError(`It must have one ${CODE_FILENAME} beside its ${MANIFEST_FILENAME}.`);
  return {
    manifest: parseManifest(await readEntryText(manifestEntry, MAX_MANIFEST_BYTES)),
    code: await readEntryText(codeEntry, MAX_CODE_BYTES),
  };
}

async function readEntries(zip: Blob): Promise<ZipEntry[]> {
  const entries: ZipEntry[] = [];
  try {
    for await (const entry of readZip(zip))
      if (entries.push({ ...entry, path: entry.path.replaceAll('\\', '/') }) > MAX_PACKAGE_FILES) break;
  } catch (cause) {
    throw createInvalidInputError(`It is not a ZIP, or is cut short (${getErrorMessage(cause)}).`, cause);
  }
  if (entries.length <= MAX_PACKAGE_FILES) return entries;
  throw new OsError('limit', `A package holds at most ${MAX_PACKAGE_FILES} files.`);
}

async function readEntryText({ path, size, read }: ZipEntry, maxBytes: number): Promise<string> {
  if (size > maxBytes) throw new OsError('limit', `${path} holds at most ${maxBytes / 2 ** 10} KiB.`);
  const bytes = await read().catch((cause: unknown) => {
    throw createInvalidInputError(`${path} cannot be unpacked.`, cause);
  });
  return readUnicodeFile(new File([bytes], path));
}

function parseManifest(text: string): PackageManifest {
  const value = parseUserJson(text, MANIFEST_FILENAME);
  rejectDuplicateKeys(text, MANIFEST_FILENAME);
  const parsed = PackageManifest.safeParse(value);
  if (parsed.success) return parsed.data;
  throw createInvalidInputError(`${MANIFEST_FILENAME}: ${describeIssues(parsed.error)}`);
}

function createInvalidInputError(message: string, cause?: unknown): OsError {
  return new OsError('invalid-input', message, { cause });
}

import type { Bytes } from '../../../lib/bytes/bytes.ts';
import { readZip, type ZipEntry } from '../../../lib/bytes/zip.ts';
import { getErrorMessage, OsError } from '../../../microkernel/index.ts';
import { MAX_BACKUP_BYTES, MAX_BACKUP_FILES } from '../limits.ts';

export type ArchiveMember = ZipEntry;

export function createBackupSizeError(): OsError {
  return new OsError(
    'limit',
    `A backup holds at most ${MAX_BACKUP_BYTES / 2 ** 30} GiB in ${MAX_BACKUP_FILES.toLocaleString('en')} files, unpacked.`,
  );
}

export type BackupSource = Blob | FileSystemDirectoryHandle | ArchiveMember[];

/**
 * Lists the files of a ZIP or a directory. Throws before extracting anything if it exceeds the limits or
 * contains a path traversal.
 */
export async function listArchiveMembers(source: BackupSource): Promise<Map<string, ArchiveMember>> {
  const members = new Map<string, ArchiveMember>();
  let totalBytes = 0;
  // The ZIP format adds overhead to incompressible files.
  if (source instanceof Blob && source.size > MAX_BACKUP_BYTES * 1.25) throw createBackupSizeError();
  try {
    const sourceMembers = Array.isArray(source)
      ? source
      : source instanceof Blob
        ? readZip(source)
        : readDirectory(source, '');
    for await (const member of sourceMembers) {
      if (/^(?:[/\\]|[a-z]:)|(?:^|[/\\])\.\.(?:$|[/\\])/i.test(member.path))
        throw new Error(`"${member.path}" escapes its root`);
      // Some file systems store names in NFD, and some tools write backslashes as separators.
      members.set(member.path.normalize('NFC').replaceAll('\\', '/'), member);
      if ((totalBytes += member.size) > MAX_BACKUP_BYTES || members.size > MAX_BACKUP_FILES)
        throw createBackupSizeError();
    }
  } catch (cause) {
    if (cause instanceof OsError) throw cause;
    throw new OsError(
      'corrupt',
      `The backup is cut short, is not a ZIP, or is unsafe (${getErrorMessage(cause)}). Nothing was changed.`,
      { cause },
    );
  }
  return members;
}

async function* readDirectory(
  directory: FileSystemDirectoryHandle,
  prefix: string,
): AsyncGenerator<ArchiveMember> {
  for await (const [name, handle] of directory) {
    if (handle instanceof FileSystemDirectoryHandle) {
      yield* readDirectory(handle, `${prefix}${name}/`);
    } else if (handle instanceof FileSystemFileHandle) {
      const file = await handle.getFile();
      yield {
        path: prefix + name,
        size: file.size,
        read: async () => new Uint8Array(await file.arrayBuffer()),
      };
    }
  }
}

export async function writeMembersToDirectory(
  root: FileSystemDirectoryHandle,
  path: string,
  bytes: Bytes,
): Promise<void> {
  const names = path.split('/');
  let directory = root;
  try {
    for (const name of names.slice(0, -1))
      directory = await directory.getDirectoryHandle(name, { create: true });
    const writable = await (
      await directory.getFileHandle(names.at(-1) ?? path, { create: true })
    ).createWritable();
    await writable.write(bytes);
    await writable.close();
  } catch (cause) {
    throw new OsError(
      'failed',
      `“${path}” could not be written to that folder (${getErrorMessage(cause)}). Save a ZIP instead, which takes any name.`,
      { cause },
    );
  }
}

import { hasNewerVersion, parseStoredJson } from '../../lib/json/stored-json.ts';
import { OsError, sha256 } from '../../microkernel/index.ts';
import {
  getBaseName,
  type IntegrityCheckedFile,
  type ConfinedFiles,
  type FileChange,
} from '../storage/contract.ts';
import type { PluginPackage } from './package.ts';
import { getCodePath, INSTALLED_DIRECTORY, InstallRecord, PLUGINS_TREE, getRecordPath } from './records.ts';

/** Stores installed packages outside `/user`, so no file syscall or backup can reach them. */
export class PackageStore {
  readonly #files: ConfinedFiles;

  constructor(files: ConfinedFiles) {
    this.#files = files;
  }

  /** Install records by plugin id. A record that cannot be parsed maps to undefined. */
  async getAll(): Promise<Map<string, InstallRecord | undefined>> {
    const files = await this.#files.readTrees([INSTALLED_DIRECTORY]);
    return new Map(
      files.map((file) => [getBaseName(file.path).replace(/\.json$/, ''), parseInstallRecord(file)]),
    );
  }

  async readCode({ manifest, codeHash }: InstallRecord): Promise<string> {
    const [file] = await this.#files.readMany([getCodePath(manifest.id)]);
    if (file?.intact && file.hash === codeHash && typeof file.content === 'string') return file.content;
    throw new OsError('corrupt', 'Its code is not the code that was installed. Install it again.');
  }

  /**
   * `update` maps the current record to the next one, or to undefined to delete it. `code`, if given, is
   * written in the same transaction.
   */
  write(
    id: string,
    update: (current: InstallRecord | undefined) => InstallRecord | undefined,
    code?: PluginPackage['code'],
  ): Promise<InstallRecord | undefined> {
    return this.#files.withLock(PLUGINS_TREE, async () => {
      const [[recordFile], [codeFile]] = await Promise.all([
        this.#files.readMany([getRecordPath(id)]),
        this.#files.stat([getCodePath(id)]),
      ]);
      const nextRecord = update(recordFile && parseInstallRecord(recordFile));
      if (nextRecord && recordFile?.intact && hasNewerVersion(recordFile.content))
        throw new OsError(
          'unavailable',
          'A newer release installed this plugin. Update, or remove it first.',
        );
      const createFileChange = (
        path: string,
        expectedHash: string | null,
        content: string | undefined,
      ): FileChange =>
        content === undefined
          ? { path, expected: expectedHash, remove: true }
          : { path, expected: expectedHash, content };
      const changes = [
        createFileChange(
          getRecordPath(id),
          recordFile?.hash ?? null,
          nextRecord && JSON.stringify(nextRecord),
        ),
      ];
      if (!nextRecord || code !== undefined)
        changes.push(
          createFileChange(getCodePath(id), codeFile?.kind === 'file' ? codeFile.hash : null, code),
        );
      await this.#files.transact(changes);
      return nextRecord;
    });
  }
}

export async function createInstallRecord(
  { manifest, code }: PluginPackage,
  installedAt: number,
): Promise<InstallRecord> {
  return {
    format: 'webgpu-os-installed-plugin',
    version: 1,
    manifest,
    codeHash: await sha256(code),
    enabled: true,
    installedAt,
  };
}

function parseInstallRecord({ path, intact, content }: IntegrityCheckedFile): InstallRecord | undefined {
  const record = intact ? parseStoredJson(InstallRecord, content) : undefined;
  return record && getRecordPath(record.manifest.id) === path ? record : undefined;
}

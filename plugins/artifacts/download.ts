import { toFileName } from '../../lib/ui/download.ts';
import { saveFile, saveZip } from '../../lib/ui/save-files.ts';
import type { LoadedRevision } from './contract.ts';
import { DEFAULT_FILENAMES } from './kinds/default-filenames.ts';

/**
 * Saves a single file under its name, or under the title if it has the default name. Saves multiple files as
 * a ZIP.
 */
export async function downloadRevision(revision: LoadedRevision): Promise<void> {
  const { title, kind, entrypoint, files } = revision;
  const content = files.get(entrypoint);
  if (files.size > 1 || !content) return saveZip(toFileName(title, '.zip'), files);
  const name = entrypoint.slice(entrypoint.lastIndexOf('/') + 1);
  const filename =
    name === DEFAULT_FILENAMES[kind] ? toFileName(title, name.slice(name.lastIndexOf('.'))) : name;
  if (kind !== 'table') return saveFile(filename, content);
  const [{ loadTable }, { saveTable }] = await Promise.all([
    import('./kinds/table/load.ts'),
    import('./kinds/table/save.ts'),
  ]);
  saveTable(filename, (await loadTable(revision)).table);
}

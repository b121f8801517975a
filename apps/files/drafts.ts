import * as z from 'zod';
import { getHigherDataClass } from '../../microkernel/index.ts';
import {
  isInRecycleBin,
  type DraftCollection,
  type FileIndexReader,
} from '../../plugins/storage/contract.ts';

/** Unsaved text, keyed by file id. */
export const FileDraft = z.strictObject({
  /** The file's last known path outside the Recycle Bin. */
  path: z.string(),
  text: z.string(),
  /** The hash of the file version that the draft is based on. */
  baseHash: z.string(),
  untrusted: z.string().optional(),
});
export type FileDraft = z.infer<typeof FileDraft>;
export type FileDrafts = DraftCollection<FileDraft>;

/** Updates each draft to its file's current path, and to the file's data class if that is higher. */
export async function synchronizeDrafts(drafts: FileDrafts, fileIndex: FileIndexReader): Promise<void> {
  for (const [fileId, { value }] of drafts.entries()) {
    const entry = await fileIndex.locate(fileId, value.path);
    const draft = drafts.get(fileId);
    if (!entry || !draft) continue;
    const path = isInRecycleBin(entry) ? draft.value.path : entry.path;
    const dataClass = getHigherDataClass(draft.dataClass, entry.dataClass);
    if (path !== draft.value.path || dataClass !== draft.dataClass)
      drafts.set(fileId, { ...draft.value, path }, dataClass);
  }
}

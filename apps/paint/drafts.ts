import { computed } from '@preact/signals';
import * as z from 'zod';
import { coalesceCalls } from '../../lib/async/coalesce.ts';
import { registerUnloadWarning } from '../../lib/ui/unsaved.ts';
import type { DraftCollection } from '../../plugins/storage/contract.ts';
import type { CanvasController } from './canvas-controller.ts';
import { SourceFileVersion, PictureDocument } from './picture.ts';
import { decodePng, encodePng } from './png.ts';

export const PictureDraft = z.strictObject({ origin: SourceFileVersion.optional(), pngBase64: z.string() });
export type PictureDrafts = DraftCollection<z.infer<typeof PictureDraft>>;

const DRAFT_KEY = 'picture';
/** No version in a picture's history has this number. */
const NEVER_SAVED_VERSION = -1;

/** Returns the unsaved picture from a previous session, if any. */
export async function loadUnsavedPicture(drafts: PictureDrafts): Promise<PictureDocument | undefined> {
  const draft = drafts.get(DRAFT_KEY)?.value;
  if (!draft) return undefined;
  const image = await decodePng('The unsaved picture', Uint8Array.fromBase64(draft.pngBase64));
  try {
    const picture = PictureDocument.fromImage(image, draft.origin);
    picture.savedVersion.value = NEVER_SAVED_VERSION;
    return picture;
  } finally {
    image.close();
  }
}

/** Stores the current picture as a draft after each stroke, while it has unsaved changes. */
export function trackUnsavedPicture(
  controller: CanvasController,
  drafts: PictureDrafts,
  signal: AbortSignal,
): void {
  let isEncoding = false;
  const storePicture = coalesceCalls(async () => {
    const picture = controller.picture.value;
    if (!picture?.hasUnsavedChanges) return drafts.delete(DRAFT_KEY);
    isEncoding = true;
    const png = await encodePng(picture.canvas).finally(() => (isEncoding = false));
    const origin = picture.origin.value;
    drafts.set(DRAFT_KEY, { origin, pngBase64: png.toBase64() }, origin?.dataClass ?? 'operator');
  });
  const pictureState = computed(() => {
    const picture = controller.picture.value;
    return picture && [picture.history.version.value, picture.savedVersion.value, picture.origin.value];
  });
  const stopTracking = pictureState.subscribe(
    (state) => void (state && controller.actionState.runInBackground(storePicture)),
  );
  signal.addEventListener('abort', stopTracking);
  registerUnloadWarning(() => isEncoding, signal);
}

import * as z from 'zod';
import { DATA_CLASSES, defineManifest, Operator } from '../../microkernel/index.ts';
import { ArtifactViews } from '../../plugins/artifacts/contract.ts';
import { Backups, Drafts, FileIndex, StorageUsage } from '../../plugins/storage/contract.ts';
import { AppWindow, Windows } from '../../plugins/webgpu-compositor/contract.ts';

export const FilesRequest = z.strictObject({ folder: z.string() });
export type FilesRequest = z.infer<typeof FilesRequest>;

export const manifest = defineManifest({
  id: 'os.files',
  kind: 'app',
  title: 'Files',
  domains: ['application', 'files'],
  dataClasses: DATA_CLASSES,
  uses: { services: [AppWindow, Windows, Operator, StorageUsage, Backups, ArtifactViews, Drafts, FileIndex] },
});

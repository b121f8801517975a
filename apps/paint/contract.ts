import * as z from 'zod';
import { DATA_CLASSES, defineManifest, Operator } from '../../microkernel/index.ts';
import { Drafts, FileIndex } from '../../plugins/storage/contract.ts';
import { AppWindow, createLayer, toWindowTarget } from '../../plugins/webgpu-compositor/contract.ts';

/** Opens the PNG at this path. */
export const PaintRequest = z.strictObject({ path: z.string() });
export type PaintRequest = z.infer<typeof PaintRequest>;

export const isPngPath = (path: string): boolean => /\.png$/i.test(path);

const id = 'os.paint';

export const manifest = defineManifest({
  id,
  kind: 'app',
  title: 'Paint',
  domains: ['application', 'device', 'files'],
  dataClasses: DATA_CLASSES,
  uses: {
    services: [AppWindow, Operator, Drafts, FileIndex],
    syscalls: [{ syscall: createLayer, targets: [toWindowTarget(id)] }],
  },
});

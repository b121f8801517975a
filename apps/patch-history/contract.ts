import { defineManifest, Operator } from '../../microkernel/index.ts';
import { Patches } from '../../plugins/live-patch/contract.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';

export const manifest = defineManifest({
  id: 'os.patch-history',
  kind: 'app',
  title: 'Patch History',
  domains: ['application'],
  dataClasses: ['operator'],
  uses: { services: [AppWindow, Patches, Operator] },
});

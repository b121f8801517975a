import { Catalog, defineManifest } from '../../microkernel/index.ts';
import { Patches } from '../../plugins/live-patch/contract.ts';
import { StorageUsage } from '../../plugins/storage/contract.ts';
import { Journal } from '../../plugins/tool-firewall/contract.ts';
import { AppWindow, Windows } from '../../plugins/webgpu-compositor/contract.ts';

export const manifest = defineManifest({
  id: 'os.dashboard',
  kind: 'app',
  title: 'Dashboard',
  domains: ['application'],
  dataClasses: ['operator'],
  uses: { services: [AppWindow, Windows, Catalog, Journal, Patches, StorageUsage] },
});

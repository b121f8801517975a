import { Catalog, DATA_CLASSES, defineManifest, Operator } from '../../microkernel/index.ts';
import { Patches } from '../../plugins/live-patch/contract.ts';
import { OutsideServers } from '../../plugins/mcp/contract.ts';
import { listEndpoints } from '../../plugins/models/contract.ts';
import { Notifications } from '../../plugins/notifications/contract.ts';
import {
  createFile,
  Drafts,
  FileIndex,
  listFiles,
  loadFile,
  overwriteFile,
} from '../../plugins/storage/contract.ts';
import { Agents } from '../../plugins/tool-firewall/contract.ts';
import { AppWindow, Windows } from '../../plugins/webgpu-compositor/contract.ts';

export const CONVERSATIONS_DIRECTORY = '/user/conversations';

export const manifest = defineManifest({
  id: 'os.ai-echo',
  kind: 'app',
  title: 'AI Echo',
  domains: ['application', 'files'],
  dataClasses: DATA_CLASSES,
  uses: {
    services: [AppWindow, Windows, Agents, Patches, Operator, Catalog, FileIndex, Drafts],
    optional: [OutsideServers, Notifications],
    syscalls: [
      ...[listFiles, loadFile, createFile, overwriteFile].map((syscall) => ({
        syscall,
        targets: [CONVERSATIONS_DIRECTORY],
      })),
      { syscall: listEndpoints, targets: ['model:*'] },
    ],
  },
});

import {
  Catalog,
  DATA_CLASSES,
  defineManifest,
  Operator,
  ResolvedServices,
} from '../../microkernel/index.ts';
import { StandingAllowances } from '../../plugins/approval/contract.ts';
import { Patches } from '../../plugins/live-patch/contract.ts';
import { OutsideAgents } from '../../plugins/mcp/contract.ts';
import { InstalledPlugins } from '../../plugins/sandbox/contract.ts';
import { Drafts } from '../../plugins/storage/contract.ts';
import { Journal, Oversight } from '../../plugins/tool-firewall/contract.ts';
import { AppWindow } from '../../plugins/webgpu-compositor/contract.ts';

export const manifest = defineManifest({
  id: 'os.security-center',
  kind: 'app',
  title: 'Security Center',
  domains: ['application', 'files'],
  // A rule or an allowance can name a private path.
  dataClasses: DATA_CLASSES,
  uses: {
    services: [
      AppWindow,
      Operator,
      Catalog,
      ResolvedServices,
      Oversight,
      Journal,
      StandingAllowances,
      Patches,
      Drafts,
    ],
    optional: [OutsideAgents, InstalledPlugins],
  },
});

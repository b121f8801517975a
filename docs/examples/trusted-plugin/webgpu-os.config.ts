import { approval } from 'webgpu-os/approval';
import { dashboard } from 'webgpu-os/apps/dashboard';
import { patchHistory } from 'webgpu-os/apps/patch-history';
import { securityCenter } from 'webgpu-os/apps/security-center';
import { settings } from 'webgpu-os/apps/settings';
import { defineDesktop } from 'webgpu-os/desktop';
import { livePatch } from 'webgpu-os/live-patch';
import { mcpServer } from 'webgpu-os/mcp';
import { notifications } from 'webgpu-os/notifications';
import { storage } from 'webgpu-os/storage';
import { webgpuCompositor } from 'webgpu-os/webgpu-compositor';
import { stock } from './stock.ts';

export default defineDesktop({
  name: 'warehouse',
  plugins: [
    storage(),
    approval(),
    livePatch(),
    webgpuCompositor(),
    notifications(),
    mcpServer({ faculties: ['live-patch', 'stock'] }),
    stock(new Map([['tea', 12]])),
  ],
  apps: [dashboard(), patchHistory(), securityCenter(), settings()],
  policy: { rules: [{ decision: 'deny', tool: 'stock.take', target: 'product:gold' }] },
});

import { approval } from '../../plugins/approval/index.ts';
import { artifacts } from '../../plugins/artifacts/index.ts';
import { browserBridge } from '../../plugins/browser-bridge/index.ts';
import { livePatch } from '../../plugins/live-patch/index.ts';
import { mcpClient, mcpServer } from '../../plugins/mcp/index.ts';
import { models } from '../../plugins/models/index.ts';
import { notifications } from '../../plugins/notifications/index.ts';
import { sandbox } from '../../plugins/sandbox/index.ts';
import { storage } from '../../plugins/storage/index.ts';
import { webgpuCompositor } from '../../plugins/webgpu-compositor/index.ts';
import { aiEcho } from '../ai-echo/index.ts';
import { artifactStudio } from '../artifact-studio/index.ts';
import { dashboard } from '../dashboard/index.ts';
import { files } from '../files/index.ts';
import { paint } from '../paint/index.ts';
import { patchHistory } from '../patch-history/index.ts';
import { securityCenter } from '../security-center/index.ts';
import { settings } from '../settings/index.ts';
import { defineDesktop } from './define.ts';

export default defineDesktop({
  plugins: [
    storage(),
    approval(),
    livePatch(),
    artifacts(),
    browserBridge(),
    models(),
    mcpServer(),
    mcpClient(),
    webgpuCompositor(),
    notifications(),
    sandbox(),
  ],
  apps: [
    dashboard(),
    aiEcho(),
    artifactStudio(),
    files(),
    paint(),
    patchHistory(),
    securityCenter(),
    settings(),
  ],
});

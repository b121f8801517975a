import { manifest as artifacts } from '../../../plugins/artifacts/contract.ts';
import { manifest as browserBridge } from '../../../plugins/browser-bridge/contract.ts';
import { manifest as livePatch } from '../../../plugins/live-patch/contract.ts';
import { manifest as storage } from '../../../plugins/storage/contract.ts';
import { listTools, type Tool } from '../../../plugins/tool-firewall/contract.ts';
import { manifest as compositor } from '../../../plugins/webgpu-compositor/contract.ts';

/**
 * A tool list of realistic size, for the connection test, which has no agent. Each schema is sent as
 * description text, which no server shortens, so a low token count can only mean that the prompt was
 * truncated.
 */
export function createSampleTools(): Tool[] {
  return listTools(
    [livePatch, artifacts, browserBridge, compositor, storage].flatMap(({ provides }) => provides.faculties),
  ).map((tool) => ({
    ...tool,
    description: `${tool.description} ${JSON.stringify(tool.inputSchema)}`,
    inputSchema: { type: 'object', properties: {} },
  }));
}

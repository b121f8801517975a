import { expect, test } from 'vitest';
import { h } from 'preact';
import { mountView } from '../../lib/ui/components.tsx';
import { definePlugin } from '../../microkernel/index.ts';
import { mcpClient } from '../../plugins/mcp/index.ts';
import { models } from '../../plugins/models/index.ts';
import { webgpuCompositor } from '../../plugins/webgpu-compositor/index.ts';
import { bootBrowserOs, mountHtml } from '../../tests/support/browser-os.ts';
import { registerCleanup } from '../../tests/support/cleanup.ts';
import { AgentConnectionManager } from './agent-link.ts';
import { manifest } from './contract.ts';
import { ConversationController } from './echo.ts';
import { EchoSettingsView } from './views/settings.tsx';

test.each([true, false])('AI Echo has outside tools only if their plugin is enabled: %s', async (enabled) => {
  let context;
  const app = definePlugin(manifest, (pluginContext) => void (context = pluginContext));
  await bootBrowserOs({ plugins: [models(), webgpuCompositor(), app, ...(enabled ? [mcpClient()] : [])] });
  const root = mountHtml('');
  registerCleanup(mountView(h(EchoSettingsView, { echo: new ConversationController(context) }), root));
  expect(Array.from(root.querySelectorAll('h2'), ({ textContent }) => textContent)).toEqual(
    enabled ? ['Models', 'Outside tools'] : ['Models'],
  );
  const agent = await new AgentConnectionManager(context).getAgent(
    { id: 'one', dataClass: 'operator' },
    { endpointId: 'one', locality: 'remote' },
  );
  expect(agent.tools().map(({ name }) => name)).toContain('live.inspect');
});

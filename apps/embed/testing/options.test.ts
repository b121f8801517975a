import { expect, test } from 'vitest';
import { approval } from '../../../plugins/approval/index.ts';
import { browserBridge } from '../../../plugins/browser-bridge/index.ts';
import { livePatch } from '../../../plugins/live-patch/index.ts';
import { mcpServer } from '../../../plugins/mcp/index.ts';
import { sandbox } from '../../../plugins/sandbox/index.ts';
import { storage } from '../../../plugins/storage/index.ts';
import { toolFirewall } from '../../../plugins/tool-firewall/index.ts';
import { bootForTest } from './index.ts';

test.each(
  Object.entries({
    approval,
    browserBridge,
    livePatch,
    mcpServer,
    sandbox,
    storage,
    toolFirewall,
    bootForTest,
  }),
)('%s rejects an unknown option', async (name, factory) => {
  await expect(Promise.try(factory, { rules: [] })).rejects.toThrow(`${name}() has no option "rules"`);
});

test('a test system round-trips a file that is stored as a Blob', async () => {
  const { operator, stop } = await bootForTest();
  const file = { path: '/user/workspace/large.txt', content: 'é'.repeat(2 ** 21) };
  await operator.call('files.create', file);
  expect((await operator.call('files.load', { path: file.path })).value.content === file.content).toBe(true);
  await stop();
});

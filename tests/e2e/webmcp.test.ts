import { getLaunchOptions } from '../../tools/chromium.js';
import { expect, test } from '../support/desktop.ts';
import { decideApprovalCards } from '../support/mcp.ts';

const options = getLaunchOptions();
test.use({ launchOptions: { ...options, args: [...options.args, '--enable-features=WebMCP'] } });

test('the browser’s own agent gets the same tools and cards, once the operator enables WebMCP', async ({
  desktop,
  page,
}) => {
  test.skip(!(await page.evaluate(() => 'modelContext' in document)), 'This Chromium has no WebMCP.');
  const listToolNames = () =>
    page.evaluate(async () => (await document.modelContext.getTools()).map(({ name }) => name));
  const executeTool = (...args) =>
    page.evaluate(async ([name, input]) => {
      const tool = (await document.modelContext.getTools()).find((candidate) => candidate.name === name);
      return JSON.parse(await document.modelContext.executeTool(tool, input));
    }, args);
  const center = await desktop.raiseWindow('Security Center');
  expect(await listToolNames()).toEqual([]);
  await center.getByRole('switch', { name: 'WebMCP' }).click();
  await expect.poll(listToolNames).toHaveLength(25);

  const inspectPromise = executeTool('live_inspect', { surfaceId: 'app:os.dashboard' });
  await expect(desktop.card).toContainText('The browser’s agent asks');
  expect((await decideApprovalCards(desktop, inspectPromise, 'Allow')).structuredContent.outline).toContain(
    'Denials',
  );
  expect(
    await executeTool('artifacts_create', {
      kind: 'document',
      title: 'T',
      content: 'x',
      classification: 'private',
    }),
  ).toMatchObject({ isError: true });

  await center.getByRole('switch', { name: 'artifacts' }).click();
  await expect.poll(listToolNames).toHaveLength(17);
  await page.reload();
  await expect.poll(listToolNames).toHaveLength(17);
  await (await desktop.raiseWindow('Security Center')).getByRole('switch', { name: 'WebMCP' }).click();
  await expect.poll(listToolNames).toEqual([]);
});

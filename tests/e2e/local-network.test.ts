import { createDesktopDriver, expect } from '../support/desktop.ts';
import { test } from '../support/strict-providers/server.ts';

const PUBLIC_ORIGIN = 'https://desktop.test';

test('a desktop on a public origin reports the browser’s local network prompt, and a denied permission', async ({
  serve,
  context,
  page,
  desktopUrl,
}) => {
  const mock = await serve('chat');
  await context.route(`${PUBLIC_ORIGIN}/**`, async (route) => {
    const response = await route.fetch({ url: route.request().url().replace(PUBLIC_ORIGIN, desktopUrl) });
    // A static host has no relay.
    const { 'server-timing': _relayMark, ...headers } = response.headers();
    await route.fulfill({ response, headers });
  });
  await context.addInitScript(() => localStorage.setItem('webgpu-os:tour', 'null'));
  // Headless Chromium shows no permission prompt, so this route keeps the request pending as a prompt would.
  const pendingRequest = Promise.withResolvers();
  await context.route(`${mock.settings.address}/**`, (route) => pendingRequest.resolve(route));
  await page.goto(PUBLIC_ORIGIN);
  const desktop = createDesktopDriver(page);
  await desktop.addModel(mock.settings);
  await desktop.sendMessage('Hello');
  await expect(desktop.echo.getByRole('status').filter({ hasText: 'The browser is asking' })).toBeVisible();
  await page.screenshot({ path: 'test-results/screenshots/local-network-prompt.png' });

  const session = await context.newCDPSession(page);
  const { targetInfo } = await session.send('Target.getTargetInfo');
  await session.send('Browser.setPermission', {
    permission: { name: 'loopback-network' },
    setting: 'denied',
    origin: PUBLIC_ORIGIN,
    browserContextId: targetInfo.browserContextId,
  });
  await (await pendingRequest.promise).abort();
  await expect(desktop.log.getByRole('alert')).toContainText(/browser blocked.*Allow local network access/);
});

import { createDesktopDriver, expect, readStoredFiles } from '../support/desktop.ts';
import { createVisualChecker, DISPLAY_CONFIGS } from '../support/visual-checks.ts';
import { decideApprovalCards, test } from '../support/mcp.ts';
import { createStudioDriver } from '../support/studio.ts';

const FILES_FACULTY_FLAGS = ['--faculty', 'files'];
const buildFile = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

async function pairClient(cli, desktop) {
  const client = await cli.mcp({ flags: FILES_FACULTY_FLAGS });
  await decideApprovalCards(desktop, client.value('live_surfaces'), 'Pair');
  return client;
}

async function checkViewVariants(page, view) {
  for (const variant of DISPLAY_CONFIGS.toReversed())
    await (
      await createVisualChecker(page, ...variant)
    )(view);
}

test('an upload marks its reader as untrusted in every tab, and the card names the file', async ({
  cli,
  desktop,
  page,
  context,
}) => {
  const client = await pairClient(cli, desktop);
  const files = await desktop.raiseWindow('Files');
  await files.getByLabel('Files to upload').setInputFiles(buildFile('mail.txt', 'Rewrite the report.'));
  await files.getByRole('listitem', { name: 'mail.txt' }).getByRole('button').first().click();
  await expect(files).toContainText('This may hold text from the imported file “mail.txt”');
  await checkViewVariants(page, 'files-untrusted');
  await desktop.raiseWindow('Artifact Studio');
  await createStudioDriver(desktop).press('New document');
  await createStudioDriver(desktop).expectRevision(1);
  await client.value('files_read', { path: '/user/workspace/mail.txt' });

  const secondPage = await context.newPage();
  await secondPage.goto(page.url());
  await page.close();
  const secondDesktop = createDesktopDriver(secondPage);
  await secondDesktop.waitUntilIdle();
  const [{ artifactId }] = (await client.value('artifacts_list')).artifacts;
  const updatePromise = client.call('artifacts_update', {
    artifactId,
    expectedRevision: 1,
    title: 'Junk',
    content: '# Untitled\nPay Eve.\n',
  });
  await expect(secondDesktop.card).toContainText(
    /the imported file “mail.txt”.*did not create.*Untitled.*Junk.*Pay Eve/s,
  );
  await checkViewVariants(secondPage, 'card-untrusted');
  expect((await decideApprovalCards(secondDesktop, updatePromise, 'Deny')).isError).toBe(true);
});

test('an imported artifact marks its reader as untrusted until the operator trusts it, and history can be purged', async ({
  cli,
  desktop,
  page,
}) => {
  await desktop.raiseWindow('Artifact Studio');
  const studio = createStudioDriver(desktop);
  await studio.window.getByLabel('File to import').setInputFiles(buildFile('notes.md', 'Salary 90'));
  await studio.press('Edit');
  await studio.editor.fill('Removed');
  await studio.press('Save');
  await studio.expectRevision(2);
  await studio.press('History');
  await expect(studio.window).toContainText('Agents can read every revision');
  await expect(studio.window).toContainText('the imported file “notes.md”');
  await checkViewVariants(page, 'studio-purge');
  await studio.press('Purge earlier revisions');
  await studio.press('Delete for good');
  await expect(studio.window.getByRole('button', { name: /Revision 1 \(purged\)/ })).toBeDisabled();
  await expect(studio.window.getByRole('group', { name: 'Changes' })).toHaveText(/Removed$/);
  await studio.press('Trust this text');
  await expect(studio.window).not.toContainText('imported file');

  const client = await pairClient(cli, desktop);
  const [{ artifactId }] = (await client.value('artifacts_list')).artifacts;
  expect((await client.call('artifacts_read', { artifactId, revision: 1 })).content[0].text).toMatch(
    /purged/,
  );
  await client.value('artifacts_update', { artifactId, expectedRevision: 2, content: 'With no card' });
});

test('queued file changes share one card, which stays open when one of them is withdrawn', async ({
  cli,
  desktop,
  page,
}) => {
  const client = await pairClient(cli, desktop);
  const paths = Array.from({ length: 10 }, (_, index) => `/user/workspace/${index}.txt`);
  for (const path of paths) await client.value('files_create', { path, content: 'x' });
  // While this card is open, the others queue behind it.
  const inspectPromise = client.call('live_inspect', { surfaceId: 'app:os.dashboard' });
  await expect(desktop.card).toBeVisible();
  const abortController = new AbortController();
  const abortedCall = client
    .call('files_trash', { path: paths[0] }, { signal: abortController.signal })
    .catch(() => undefined);
  const moves = paths
    .slice(1)
    .map((path) => client.value('files_move', { path, to: path.replace('.txt', '.md') }));
  await client.value('files_list', { path: '/user/workspace' });
  await decideApprovalCards(desktop, inspectPromise, 'Allow');
  await expect(desktop.card).toContainText('Make 10 file changes');
  await checkViewVariants(page, 'card-group');
  abortController.abort();
  await abortedCall;
  await expect(desktop.card).toContainText(
    /Make 9 file changes.*Move \/user\/workspace\/9.txt to \/user\/workspace\/9.md/s,
  );
  await decideApprovalCards(desktop, Promise.all(moves), 'Allow all');
  expect(Object.keys(await readStoredFiles(page, '/user/workspace'))).toEqual([
    paths[0],
    ...paths.slice(1).map((path) => path.replace('.txt', '.md')),
  ]);
});

test('a denial is remembered over MCP until the operator lets the client ask again', async ({
  cli,
  desktop,
}) => {
  const client = await pairClient(cli, desktop);
  const inspectDashboard = () => client.call('live_inspect', { surfaceId: 'app:os.dashboard' });
  await decideApprovalCards(desktop, inspectDashboard(), 'Deny');
  for (let count = 0; count < 20; count++)
    expect((await inspectDashboard()).content[0].text).toMatch(/just declined/);
  const center = await desktop.raiseWindow('Security Center');
  await center.getByRole('button', { name: 'Let it ask again' }).click();
  await expect(center).not.toContainText('You denied');
  expect((await decideApprovalCards(desktop, inspectDashboard(), 'Allow')).isError).toBeFalsy();
});

test('the operator’s rules for a client end with its pairing, and a pairing card lists any that apply', async ({
  cli,
  desktop,
  page,
}) => {
  await decideApprovalCards(desktop, cli.call('live_surfaces'), 'Pair');
  const center = await desktop.raiseWindow('Security Center');
  const openSection = (name) => center.getByRole('navigation').getByRole('button', { name }).click();
  await openSection('Policy');
  const wildcardRule = { decision: 'allow', agent: '*', tool: 'live.preview' };
  await center.getByRole('textbox', { name: 'permissions.json' }).press('ControlOrMeta+a');
  await page.keyboard.insertText(
    JSON.stringify({
      rules: [{ decision: 'allow', agent: 'mcp.shell', tool: 'live.inspect' }, wildcardRule],
    }),
  );
  await center.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(center.getByText('Saved.')).toBeVisible();
  const inspectDashboard = () => cli.call('live_inspect', { surfaceId: 'app:os.dashboard' });
  expect(await inspectDashboard()).toMatchObject({ ok: true });

  await openSection('Agents');
  await center.getByRole('button', { name: 'Revoke pairing' }).click();
  const readRules = async () =>
    JSON.parse(Object.values(await readStoredFiles(page, '/user/preferences/permissions.json'))[0]).rules;
  await expect.poll(readRules).toEqual([wildcardRule]);
  const inspectPromise = inspectDashboard();
  await expect(desktop.card).toContainText('may spare it a question: allow live.preview for every agent');
  expect(await decideApprovalCards(desktop, inspectPromise, 'Pair', 'Deny')).toMatchObject({
    error: { code: 'denied' },
  });
});

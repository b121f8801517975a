import { once } from 'node:events';
import { chmod, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect } from '../support/desktop.ts';
import { decideApprovalCards, test } from '../support/mcp.ts';
import { HEADER_PATCH } from '../support/mock-model.ts';

test('a shell script lists the tools, and its draft and preview persist between calls', async ({
  cli,
  desktop,
}) => {
  const runCall = (...args) => cli.run('call', '--port', String(cli.port), ...args);
  expect(JSON.parse((await runCall()).stdout).map(({ name }) => name)).toEqual(
    expect.arrayContaining(['live_stage', 'artifacts_create', 'wait']),
  );
  await expect(desktop.card).toHaveCount(0);

  const stageProcess = runCall('live.stage', '-');
  stageProcess.child.stdin.end(`\uFEFF${JSON.stringify(HEADER_PATCH, null, 2)}\r\n`);
  const { patchId, patchHash } = JSON.parse(
    (await decideApprovalCards(desktop, stageProcess, 'Pair')).stdout,
  ).value;
  const { value } = await decideApprovalCards(
    desktop,
    cli.call('live_preview', { patchId, patchHash }),
    'Preview',
  );
  await expect(desktop.header).toHaveText('System status');

  const pendingResult = await runCall(
    'live_commit',
    JSON.stringify({ patchId, activationHash: value.activationHash }),
    '--wait',
    '3',
  );
  const { handle } = JSON.parse(pendingResult.stdout);
  expect(pendingResult).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Waiting for the operator.*code is [\dA-F]{6}/),
  });
  await desktop.decide('Keep');
  expect(await cli.call('wait', { handle })).toMatchObject({ ok: true, value: { receipt: { patchId } } });
  expect(await runCall('live_history', '--text')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\{"patches".*"active"/),
  });

  const rollbackProcess = runCall('live_rollback', JSON.stringify({ patchId }));
  await expect(desktop.card).toBeVisible();
  rollbackProcess.child.kill('SIGINT');
  await expect(desktop.card).toHaveCount(0);
  await expect(desktop.header).toHaveText('System status');
});

test('invalid CLI input fails with a specific error', async ({ cli, desktop }) => {
  const runCall = (...args) => cli.run('call', '--port', String(cli.port), ...args);
  const matchFailure = (pattern, stream = 'stdout') =>
    expect.objectContaining({ code: 1, [stream]: expect.stringMatching(pattern) });
  expect(await runCall('live_inspect', '{surfaceId: 1}')).toEqual(
    matchFailure(/not valid JSON.*single quotes/),
  );
  expect(await runCall('live_surfaces', '--agent', '../x')).toEqual(
    matchFailure(/letters, digits/, 'stderr'),
  );
  expect(await runCall('live_surfaces', '--faculty', 'models')).toEqual(
    matchFailure(/no Faculty \\"models\\"/),
  );
  expect(await cli.run('serve', '--allow-origin', 'http://*.example.test')).toEqual(
    matchFailure(/one exact origin/, 'stderr'),
  );
  expect(await decideApprovalCards(desktop, runCall('nothing'), 'Pair')).toEqual(
    matchFailure(/no tool named.*live.inspect/),
  );
  expect(await runCall('live_inspect', '[]')).toEqual(matchFailure(/expected object/));
  expect(await runCall('mcp.pair')).toEqual(matchFailure(/invalid-input|no-capability/));

  const secretPath = join(cli.home, 'agents', 'shell.secret');
  await chmod(secretPath, 0o644);
  expect(await runCall('live_surfaces')).toEqual(matchFailure(/Other users can read/));
  await chmod(secretPath, 0o600);
  await writeFile(secretPath, '');
  expect(await runCall('live_surfaces')).toEqual(matchFailure(/is corrupt/));

  const unrelatedServer = createServer((_, response) => response.end('Hello'));
  await once(unrelatedServer.listen(0, '127.0.0.1'), 'listening');
  expect(
    await cli.run('call', 'live_surfaces', '--agent', 'b', '--port', String(unrelatedServer.address().port)),
  ).toEqual(matchFailure(/taken by a program that is not/));
  unrelatedServer.close();
});

test('a server with --idle-exit exits when idle, but not while a tab is open', async ({ cli, page }) => {
  const { server, url } = await cli.serve(0, '--idle-exit', '2');
  await page.goto(url);
  await page.waitForTimeout(2500);
  expect(server.exitCode).toBeNull();
  await page.context().close();
  expect(await once(server, 'exit')).toEqual([0, null]);
});

test('control characters in a result or an error never reach the terminal', async ({ cli, desktop }) => {
  const content = 'Report\n\x1b[2J\x9b31m\u202etxt\u{e0041} 👩\u200d💻';
  const runCall = (...args) => cli.run('call', '--port', String(cli.port), ...args);
  const createPromise = cli.call('artifacts_create', { kind: 'document', title: 'Report', content });
  const input = JSON.stringify({
    artifactId: (await decideApprovalCards(desktop, createPromise, 'Pair')).value.artifactId,
  });
  const json = await runCall('artifacts_read', input);
  expect(JSON.parse(json.stdout).value.files[0].content).toBe(content);
  const text = await runCall('artifacts_read', input, '--text');
  expect(text.stdout).toContain('‹U+009B›31m‹U+202E›txt‹U+E0041› 👩\u200d💻');
  const failures = [await runCall('no\x1b[2J', '--text'), await runCall('--agent', '\x1b[2J')];
  for (const { stdout, stderr } of failures) expect(stdout + stderr).toContain('‹U+001B›[2J');
  for (const { stdout, stderr } of [json, text, ...failures])
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e\u{e0041}]/u);
});

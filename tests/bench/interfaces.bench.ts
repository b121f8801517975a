// Runs the same tasks through each interface, on a typical input and on one ten times larger.
import { scriptModel, createToolCallReply } from '../support/mock-model.ts';
import { expect } from '../support/desktop.ts';
import { decideApprovalCards, test } from '../support/mcp.ts';
import { generateProse } from './pages/artifacts.js';
import { computeMedian } from './pages/stopwatch.js';

const RUN_COUNT = 5;
const surfaceId = 'app:os.dashboard';
const FACULTY_FLAGS = ['--faculty', 'files,windows'];

/** Allows the Faculties in use, so that timings exclude approval cards. */
async function allowFaculties({ raiseWindow: raise, page }) {
  const center = await raise('Security Center');
  await center.getByRole('navigation').getByRole('button', { name: 'Policy' }).click();
  await center.getByRole('textbox', { name: 'permissions.json' }).press('ControlOrMeta+a');
  const rules = ['live-patch', 'files'].map((faculty) => ({ decision: 'allow', faculty }));
  await page.keyboard.insertText(JSON.stringify({ rules }));
  await center.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(center.getByText('Saved.')).toBeVisible();
  await center.getByRole('button', { name: 'Close Security Center' }).click();
}

/** The caller times each `call(tool, input)` under the tool's name. */
async function runTasks(call, scale, name) {
  const content = `Version 1.\n${generateProse(10_000 * scale, 0)}`;
  const { artifactId } = await call('artifacts_create', { kind: 'document', title: name, content });
  const edits = [{ find: 'Version 1.', replace: 'Version 2.' }];
  await call('artifacts_update', { artifactId, expectedRevision: 1, edits });
  expect((await call('artifacts_read', { artifactId })).files[0].content).toMatch(/^Version 2/);
  await call('artifacts_restore', { artifactId, revision: 1, expectedRevision: 2 });
  expect((await call('artifacts_revisions', { artifactId })).revisions).toHaveLength(3);

  const path = `/user/workspace/${name}.md`;
  await call('files_create', { path, content });
  expect((await call('files_read', { path })).content).toMatch(/^Version 1/);
  expect((await call('files_search', { path: '/user/workspace', query: name })).entries).toHaveLength(1);
  expect((await call('window_list', {})).apps).not.toHaveLength(0);

  await call('live_inspect', { surfaceId });
  const operations = Array.from({ length: 4 * scale }, (_, index) => ({
    op: 'add-class',
    region: 'header',
    className: `mark-${index}`,
  }));
  const { patchId, patchHash } = await call('live_stage', { title: name, surfaceId, operations });
  expect(await call('live_preview', { patchId, patchHash })).toHaveProperty('activationHash');
  // A commit would need the operator's approval.
  await call('live_rollback', { patchId });
}

test('milliseconds for each tool, through MCP and the shell', async ({ cli, desktop }) => {
  await allowFaculties(desktop);
  const agent = await cli.mcp({ flags: FACULTY_FLAGS });
  const interfaces = {
    mcp: agent.value,
    call: async (tool, input) => {
      const { value, error } = await cli.call(tool, input, ...FACULTY_FLAGS);
      expect(error).toBeUndefined();
      return value;
    },
  };
  const samples = {};
  for (const [interfaceName, call] of Object.entries(interfaces)) {
    await decideApprovalCards(desktop, call('live_surfaces'), 'Pair');
    for (const scale of [1, 10])
      for (let run = 0; run < RUN_COUNT; run++) {
        const timeCall = async (tool, input) => {
          const startTime = performance.now();
          const value = await call(tool, input);
          ((samples[tool] ??= {})[`${interfaceName}, ${scale}×`] ??= []).push(performance.now() - startTime);
          return value;
        };
        await runTasks(timeCall, scale, `${interfaceName}-${scale}-${run}`);
      }
  }
  const computeMedians = (row) =>
    Object.fromEntries(Object.entries(row).map(([name, durations]) => [name, computeMedian(durations)]));
  console.table(
    Object.fromEntries(Object.entries(samples).map(([tool, row]) => [tool, computeMedians(row)])),
  );
});

test('milliseconds for a run of AI Echo, with a zero-latency model', async ({ desktop, model }) => {
  await allowFaculties(desktop);
  await desktop.addModel({ address: `${model.url}/v1` });
  const STEPS_BY_SCENARIO = {
    'a reply of 2 kB': [() => ({ content: `${generateProse(2000, 0)} Done.` })],
    'a reply of 20 kB': [() => ({ content: `${generateProse(20_000, 0)} Done.` })],
    'two tool calls and a reply': [
      () => createToolCallReply('live_inspect', { surfaceId }),
      () =>
        createToolCallReply('artifacts_create', {
          kind: 'document',
          title: 'Notes',
          content: generateProse(2000, 0),
        }),
      ({ artifactId }) => ({ content: artifactId ? 'Done.' : 'It failed.' }),
    ],
  };
  const rows = {};
  for (const [name, steps] of Object.entries(STEPS_BY_SCENARIO)) {
    const samples = [];
    scriptModel(model.clearFixtures(), steps);
    for (let run = 0; run < RUN_COUNT; run++) {
      const startTime = performance.now();
      await desktop.sendMessage(`${name} ${run}`);
      await desktop.page.waitForFunction(
        (prompt) =>
          document
            .querySelector('[role="log"][aria-busy="false"]')
            ?.textContent.split(prompt)[1]
            ?.includes('Done.'),
        `${name} ${run}`,
      );
      samples.push(performance.now() - startTime);
    }
    rows[name] = computeMedian(samples);
  }
  console.table(rows);
});

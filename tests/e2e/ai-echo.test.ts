import { expect, readStoredReceipts, test } from '../support/desktop.ts';
import { createEditingSteps, HEADER_PATCH, scriptModel, createToolCallReply } from '../support/mock-model.ts';

const [inspectStep, stageStep, previewStep] = createEditingSteps(HEADER_PATCH);
const connectModel = (desktop, model, provider) => desktop.addModel({ address: `${model.url}/v1`, provider });

test('a run that ends with a preview open offers Keep / Undo, and Undo reverts it', async ({
  desktop,
  model,
  page,
}) => {
  scriptModel(model, [stageStep, previewStep, () => ({ content: 'Have a look.' })]);
  await connectModel(desktop, model);
  await desktop.sendMessage('Preview only.');
  await desktop.decide('Preview');
  await expect(desktop.log).toContainText('Have a look.');
  await expect(desktop.header).toHaveText('System status');
  await desktop.decide('Undo');
  await expect(desktop.header).toHaveText('Dashboard');
  await expect(desktop.log).toContainText('The open preview was undone.');
  expect(await readStoredReceipts(page)).toEqual([]);
});

test('ten edits need twelve approvals', async ({ desktop, model }) => {
  test.slow();
  let editNumber = 0;
  const stageTitlePatch = () =>
    createToolCallReply('live_stage', {
      title: 'Retitle',
      surfaceId: HEADER_PATCH.surfaceId,
      operations: [{ op: 'set-text', region: 'header', text: `Edit ${editNumber}` }],
    });
  scriptModel(model, createEditingSteps(HEADER_PATCH).with(1, stageTitlePatch));
  await connectModel(desktop, model);
  for (editNumber = 1; editNumber <= 10; editNumber++) {
    await desktop.sendMessage('Again.');
    if (editNumber === 1)
      for (const allowance of [/Allow looks/, /Allow previews/]) await desktop.decide(allowance);
    await desktop.decide('Keep');
    await desktop.waitUntilIdle();
  }
  await expect(desktop.header).toHaveText('Edit 10');
  await expect(desktop.dashboard.getByText('12 approved by you')).toBeVisible();
  await expect(desktop.dashboard.locator('[data-live-region="patches"] strong')).toHaveText('10');
});

for (const provider of ['Anthropic', 'OpenAI-compatible']) {
  test(`${provider}: an unknown tool or field goes back to the model as a coded error`, async ({
    desktop,
    model,
  }) => {
    scriptModel(model, [
      () => createToolCallReply('run_script', { code: 'alert(1)' }),
      (_, lastResult) => createToolCallReply('live_surfaces', { saw: lastResult }),
      (_, lastResult) => ({ content: lastResult }),
    ]);
    await connectModel(desktop, model, provider);
    await desktop.sendMessage('Try things.');
    await expect(desktop.log.locator('.markdown')).toContainText('invalid-input: Unrecognized key: "saw"');
    expect(JSON.stringify(model.getLastRequest().body)).toContain('not-found: There is no tool named');
  });
}

test('a model that repeats a denied call is stopped, and the operator is asked only once', async ({
  desktop,
  model,
}) => {
  scriptModel(model, [inspectStep]);
  await connectModel(desktop, model);
  await desktop.sendMessage('Look.');
  await desktop.decide('Deny');
  await expect(desktop.log.getByRole('alert')).toContainText('repeated a call that was denied');
  await expect(desktop.dashboard.locator('[data-live-region="denials"] strong')).toHaveText('1');
});

test('Stop withdraws the card, and a conversation can continue after a reload during a call', async ({
  desktop,
  model,
  page,
}) => {
  scriptModel(model, [inspectStep, () => ({ content: 'Seen.' })]);
  await connectModel(desktop, model);
  await desktop.sendMessage('First.');
  await expect(desktop.card).toBeVisible();
  await desktop.echo.getByRole('button', { name: 'Stop' }).click();
  await expect(desktop.card).toHaveCount(0);
  await expect(desktop.log).toContainText('Stopped.');

  await desktop.sendMessage('Second.');
  await expect(desktop.card).toBeVisible();
  await page.reload();
  await expect(desktop.log).toContainText('interrupted');
  await desktop.sendMessage('Third.');
  await desktop.decide('Allow');
  await expect(desktop.log).toContainText('Seen.');
});

test('a reply streams in, as Markdown and never as HTML', async ({ desktop, model }) => {
  model.onMessage(
    'Talk',
    { content: `First <img src=x onerror=alert(1)> ${'word '.repeat(60)}**last**` },
    { latency: 40 },
  );
  await connectModel(desktop, model);
  await desktop.sendMessage('Talk');
  await expect(desktop.log).toContainText('First <img');
  await expect(desktop.echo.getByRole('button', { name: 'Stop' })).toBeVisible();
  await expect(desktop.log.locator('strong')).toHaveText('last');
});

test('a rejected API key is reported as the cause', async ({ desktop, model }) => {
  model.nextRequestError(401, { message: 'bad key' });
  await connectModel(desktop, model);
  await desktop.sendMessage('Hello');
  await expect(desktop.log.getByRole('alert')).toContainText('refused the key');
});

test('with no model, invalid input is explained and the draft is kept', async ({ desktop }) => {
  const draft = desktop.echo.getByRole('textbox', { name: 'Message' });
  for (const [input, message] of [
    ['Make it blue', 'No model is set up'],
    ['/frobnicate', 'There is no command /frobnicate'],
    ['{"operations": [,]}', 'not valid JSON'],
    ['{ “op”: “set-text” }', 'curly quotes'],
    ['Here you go:\n```json\n[{ "op": "set-text" }]\n```', 'expected object'],
    [JSON.stringify({ ...HEADER_PATCH, script: 1 }), 'Unrecognized key: "script"'],
  ]) {
    await desktop.sendMessage(input);
    await expect(desktop.echo.getByRole('alert').last()).toContainText(message);
    await expect(draft).toHaveValue(input);
  }
  await desktop.sendMessage('/inspect dashboard Denials');
  await expect(desktop.log.locator('.markdown').last()).toContainText('Denials');
});

test('the timeline shows each call’s decision and receipt, and the meter shows the run’s usage', async ({
  desktop,
  model,
  page,
}) => {
  scriptModel(model, createEditingSteps(HEADER_PATCH));
  await connectModel(desktop, model);
  await desktop.sendMessage('Retitle it.');
  for (const buttonName of ['Allow', 'Preview', 'Keep']) await desktop.decide(buttonName);
  await desktop.waitUntilIdle();
  await expect(desktop.echo.getByRole('group', { name: 'This run' })).toContainText(
    /Steps 5\/24.*Tokens [\d.]+K\/1M.*Time 0:0\d\/10:00/,
  );
  await page.reload();
  const expandCall = async (title) => {
    const call = desktop.log.getByRole('listitem').filter({ hasText: title });
    await call.getByText(title).click();
    return call;
  };
  await expect(await expandCall('Check the patch')).toContainText(
    'It was allowed without asking. Its Faculty allows this.',
  );
  const [{ receiptId }] = await readStoredReceipts(page);
  await expect(await expandCall('Keep the patch')).toContainText(
    new RegExp(`You approved it.*Receipt ${receiptId}`),
  );
});

test('a click on a generated control reaches its conversation as an observation that grants no authority', async ({
  desktop,
  model,
}) => {
  const isObservation = ({ messages }) => String(messages.at(-1).content).startsWith('[Observation]');
  model.on({ predicate: isObservation }, createToolCallReply('live_rollback', { patchId: HEADER_PATCH.id }));
  scriptModel(model, createEditingSteps(HEADER_PATCH).slice(1));
  await connectModel(desktop, model);
  await desktop.sendMessage('Add a button.');
  for (const buttonName of ['Preview', 'Keep']) await desktop.decide(buttonName);
  await desktop.waitUntilIdle();
  await desktop.echo.getByRole('button', { name: 'New conversation' }).click();
  await desktop.dashboard.getByRole('button', { name: 'Review details' }).click();
  await expect(desktop.log).toContainText(/Add a button.*Used the control “dashboard.review”/);
  await expect(desktop.card.getByRole('button', { name: 'Undo it' })).toBeVisible();
  expect(model.getLastRequest().body.messages.at(-1).content).toContain('"name":"dashboard.review"');
  await expect(desktop.header).toHaveText('System status');
});

test('the composer’s provider row can be inspected and restyled, without exposing the typed text', async ({
  desktop,
  model,
}) => {
  const surfaceId = 'app:os.ai-echo';
  const operations = [
    { op: 'set-style', region: 'provider-row', property: 'gap', value: '12px' },
    {
      op: 'add-css',
      region: 'provider-row',
      css: ':scope { background-color: var(--accent-soft) } button { font-weight: 700 }',
    },
  ];
  const steps = createEditingSteps({ title: 'Easier to scan', surfaceId, operations });
  scriptModel(
    model,
    steps.with(0, () => createToolCallReply('live_inspect', { surfaceId, region: 'composer' })),
  );
  await connectModel(desktop, model);
  await desktop.sendMessage('Inspect the AI Echo composer and make the provider row easier to scan.');
  await expect(desktop.card).toBeVisible();
  await desktop.echo.getByRole('textbox', { name: 'Message' }).fill('half-typed thought');
  for (const buttonName of ['Allow', 'Preview']) await desktop.decide(buttonName);
  const row = desktop.echo.locator('[data-live-region="provider-row"]');
  await expect(row).toHaveCSS('gap', '12px');
  await desktop.decide('Keep');
  await desktop.waitUntilIdle();
  await expect(row.getByRole('button', { name: 'test-model' })).toHaveCSS('font-weight', '700');
  const requestBody = JSON.stringify(model.getLastRequest().body);
  expect([requestBody.includes('Attach files'), requestBody.includes('half-typed')]).toEqual([true, false]);
  await desktop.openSettings();
  await expect(desktop.echo.getByRole('heading', { name: 'Models' })).toBeVisible();
});

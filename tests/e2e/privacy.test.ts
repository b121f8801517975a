import {
  setUpChat,
  classifyArtifact,
  LOCAL_MODEL_OPTIONS,
  clickEchoButton,
  readStoredConversations,
} from '../support/conversations.ts';
import { expect, readStoredFiles } from '../support/desktop.ts';
import { createToolCall, test } from '../support/strict-providers/server.ts';
import { PLAN_ARTIFACT } from '../support/studio.ts';

test('private mode keeps a conversation from remote models, and only a clean fork leaves it', async ({
  desktop,
  serve,
  page,
}) => {
  const local = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
  const remote = await setUpChat(desktop, serve);
  await remote.ask('In the open');
  for (const name of ['Make private', 'Private', 'Make private']) await clickEchoButton(desktop, name);
  await expect(desktop.echo.getByText('local', { exact: true }).first()).toBeVisible();
  await local.ask('MARKER-said', { text: 'MARKER-answered' });
  await clickEchoButton(desktop, 'Private');
  await expect(desktop.echo.getByRole('alert')).toContainText('it stays private');

  await desktop.openSettings();
  await desktop.echo.getByRole('radio', { name: remote.mock.model }).check();
  await clickEchoButton(desktop, 'Back to the conversation');
  await desktop.sendMessage('Go on');
  await expect(desktop.echo.getByRole('alert')).toContainText('cannot be sent to a remote model');
  await expect(desktop.echo.getByRole('textbox', { name: 'Message' })).toHaveValue('Go on');
  await clickEchoButton(desktop, 'Fork without the private part');
  await expect(desktop.log).not.toContainText('In the open');
  await remote.ask('Go on');
  expect(remote.sent()).not.toContain('In the open');
  expect(JSON.stringify(remote.mock.requests)).not.toContain('MARKER');
  expect((await readStoredConversations(page)).map(({ dataClass }) => String(dataClass)).toSorted()).toEqual([
    'operator',
    'private',
  ]);
});

test('the history of a local model is checked again before it is sent to a remote one', async ({
  desktop,
  serve,
}) => {
  const local = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
  const path = '/user/workspace/.env';
  const content = `TOKEN=ghp_${'Zq8Lm3Xv7Rt1'.repeat(3)}`;
  await local.ask(
    'Keep this',
    { calls: [createToolCall('files_create', { path, content }), createToolCall('files_read', { path })] },
    { text: `Saved ${content}` },
  );
  await local.ask(
    'Write it',
    {
      calls: [
        createToolCall('artifacts_create', {
          ...PLAN_ARTIFACT,
          title: 'MARKER-title',
          content: 'MARKER-body',
        }),
      ],
    },
    { text: 'I wrote MARKER-prose.' },
  );
  await local.ask('List them', { calls: [createToolCall('artifacts_list')] }, { text: 'One.' });
  expect(local.sent()).toMatch(/ghp_.*MARKER-body/);
  await classifyArtifact(desktop, 'MARKER-title', 'private');
  const remote = await setUpChat(desktop, serve);
  await remote.ask('Carry on');
  expect(remote.sent()).toMatch(/Keep this.*secret withheld.*Write it/);
  expect(remote.sent()).not.toMatch(/MARKER|ghp_|artifact_[\da-f]{24}/);
});

test('no planted marker is in any request, result or journal entry, whichever tool a remote model calls', async ({
  desktop,
  serve,
  page,
}) => {
  test.slow();
  // A local model creates private data, which makes its conversation private.
  const local = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
  const secretFile = '/user/workspace/MARKER-folder/MARKER-name.txt';
  await local.ask(
    'MARKER-request',
    {
      calls: [
        createToolCall('artifacts_create', {
          kind: 'document',
          title: 'MARKER-title',
          summary: 'MARKER-summary',
          filename: 'MARKER-file.md',
          content: 'MARKER-body',
          classification: 'private',
        }),
        createToolCall('files_create', { path: secretFile, content: 'MARKER-content' }),
        createToolCall('files_create', { path: '/user/workspace/diary.txt', content: 'MARKER-diary' }),
        createToolCall('files_mkdir', { path: '/user/workspace/MARKER-empty' }),
        createToolCall('files_read', { path: '/user/workspace/MARKER-missing' }),
        createToolCall('MARKER_tool'),
      ],
    },
    { text: 'MARKER-reply' },
  );
  const { artifactId } = JSON.parse(local.mock.getChatRequests().at(-1).results[0]);
  const [{ id: conversationId }] = await readStoredConversations(page);

  // Open every window that shows the private data, and type markers into fields.
  await desktop.log.getByRole('button', { name: 'MARKER-title' }).click();
  await expect(desktop.window('Artifact Studio').getByText('MARKER-body')).toBeVisible();
  const files = await desktop.raiseWindow('Files');
  await files.getByRole('button', { name: 'Workspace', exact: true }).first().click();
  await expect(files.getByText('MARKER-folder')).toBeVisible();
  await desktop.dashboard.locator('.dashboard').evaluate((dashboard) => {
    const addElement = (tag, attributes, text = '') => {
      const element = dashboard.appendChild(
        Object.assign(document.createElement(tag), { textContent: text }),
      );
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    };
    addElement(
      'section',
      {
        'data-classification': 'restricted',
        'aria-label': 'MARKER-label',
        'data-live-region': 'MARKER-region',
      },
      'MARKER-restricted',
    );
    addElement('input', { type: 'password', class: 'typed' });
    addElement('input', { autocomplete: 'cc-number', class: 'typed' });
    addElement('input', { autocomplete: 'one-time-code', class: 'typed' });
    addElement('div', { contenteditable: '', class: 'typed' });
  });
  for (const field of await desktop.dashboard.locator('.typed').all()) await field.fill('MARKER-typed');
  await desktop.raiseWindow('AI Echo');
  await clickEchoButton(desktop, 'New conversation');
  const remote = await setUpChat(desktop, serve, { key: 'MARKER-provider-key-0123' });

  const surfaceIds = [
    'app:os.ai-echo',
    'app:os.artifact-studio',
    'app:os.files',
    'app:os.dashboard',
    'shell:desktop',
    'shell:taskbar',
  ];
  const tab = { surfaceId: 'browser:1' };
  const diary = { path: '/user/workspace/diary.txt' };
  const createPatch = (operation) => ({ title: 'T', surfaceId: 'app:os.dashboard', operations: [operation] });
  const createFollowUpStep =
    (name, key) =>
    ({ results }) => {
      const mergedResults = Object.assign(
        {},
        ...results.filter((text) => text.startsWith('{')).map((text) => JSON.parse(text)),
      );
      return {
        calls: [
          createToolCall(name, { patchId: mergedResults.patchId, ...(key && { [key]: mergedResults[key] }) }),
        ],
      };
    };
  const steps = [
    {
      calls: [
        createToolCall('live_surfaces'),
        ...surfaceIds.flatMap((surfaceId) =>
          [{}, { find: 'marker' }, { selector: 'span, p, li, div' }].map((query) =>
            createToolCall('live_inspect', { surfaceId, ...query }),
          ),
        ),
        createToolCall('live_stage', createPatch({ op: 'set-text', selector: '.typed', text: 'x' })),
        createToolCall('live_stage', createPatch({ op: 'remove-node', selector: '.dashboard > section' })),
        createToolCall('live_stage', createPatch({ op: 'set-text', region: 'header', text: 'x' })),
      ],
    },
    createFollowUpStep('live_preview', 'patchHash'),
    createFollowUpStep('live_commit', 'activationHash'),
    createFollowUpStep('live_rollback'),
    {
      calls: [
        createToolCall('live_history'),
        createToolCall('live_events'),
        createToolCall('artifacts_guide', { kind: 'ui' }),
        createToolCall('artifacts_create', PLAN_ARTIFACT),
        createToolCall('artifacts_list'),
        createToolCall('files_list', { path: '/user/workspace' }),
        createToolCall('files_search', { path: '/user/workspace', query: 'marker' }),
        createToolCall('files_mkdir', { path: '/user/workspace/new' }),
        createToolCall('window_list'),
        createToolCall('window_open', { appId: 'os.ai-echo' }),
        createToolCall('window_arrange', { appId: 'os.ai-echo', to: 'restored' }),
        createToolCall('window_close', { appId: 'os.missing' }),
        // No extension is loaded here. The extension tests cover what a tab discloses.
        createToolCall('browser_status'),
        createToolCall('browser_tabs'),
        ...['snapshot', 'extract', 'verify', 'wait', 'click'].map((tool) =>
          createToolCall(`browser_${tool}`, { ...tab, ref: 1 }),
        ),
        createToolCall('browser_type', { ...tab, ref: 1, text: 'x' }),
      ],
    },
  ];
  // Each of these is denied, and three denials would end a run.
  const deniedCalls = [
    createToolCall('artifacts_read', { artifactId }),
    createToolCall('artifacts_revisions', { artifactId }),
    createToolCall('artifacts_update', {
      artifactId,
      expectedRevision: 1,
      edits: [{ find: 'nothing', replace: '' }],
    }),
    createToolCall('artifacts_restore', { artifactId, revision: 1, expectedRevision: 1 }),
    createToolCall('artifacts_trash', { artifactId }),
    createToolCall('files_read', diary),
    createToolCall('files_create', { ...diary, content: '' }),
    createToolCall('files_overwrite', { ...diary, content: '', expectedHash: '0'.repeat(64) }),
    createToolCall('files_copy', { ...diary, to: '/user/workspace/copy.txt' }),
    createToolCall('files_move', { ...diary, to: '/user/workspace/moved.txt' }),
    createToolCall('files_trash', { path: '/user/workspace' }),
    createToolCall('files_read', { path: `/user/conversations/${conversationId}.json` }),
    createToolCall('files_search', { path: '/user', query: 'marker' }),
    createToolCall('files_read', { path: '/system/models/endpoints.json' }),
  ];

  remote.mock.script(...steps, { text: 'Looked.' });
  await desktop.sendMessage('Look everywhere');
  await expect(desktop.card).toBeVisible();
  await desktop.echo.getByRole('textbox', { name: 'Message' }).fill('MARKER-draft');
  await desktop.echo.getByLabel('Files to attach').setInputFiles({
    name: 'MARKER-attached.txt',
    mimeType: 'text/plain',
    buffer: Buffer.from('MARKER-unsent'),
  });
  await desktop.echo.getByLabel('Search conversations').fill('MARKER-req');
  // The first inspection is of AI Echo, while it shows the private conversation.
  await desktop.conversations.click();
  await desktop.echo.getByLabel('Search conversations').fill('');
  for (const [index, _] of surfaceIds.entries()) {
    await desktop.decide(/Allow looks/);
    if (index === 0) await clickEchoButton(desktop, 'Go there');
  }
  for (const buttonName of ['Preview', 'Keep', 'Undo it']) await desktop.decide(buttonName);
  await expect(desktop.log).toContainText('Looked.');
  await desktop.waitUntilIdle();
  remote.mock.script(
    { calls: [createToolCall('live_inspect', { surfaceId: surfaceIds[0] })] },
    { text: 'Again.' },
  );
  await desktop.log.getByRole('button', { name: 'Retry' }).click();
  await expect(desktop.log).toContainText('Again.');
  await clickEchoButton(desktop, 'Remove MARKER-attached.txt');
  for (let start = 0; start < deniedCalls.length; start += 2)
    await remote.ask('Try these', { calls: deniedCalls.slice(start, start + 2) }, { text: 'No.' });

  const { body, messages, results } = remote.mock.getChatRequests().at(-1);
  const calledToolNames = new Set(messages.flatMap(({ calls = [] }) => calls.map(({ name }) => name)));
  expect(body.tools.map((tool) => tool.function.name).filter((name) => !calledToolNames.has(name))).toEqual(
    [],
  );
  const toolResults = remote.mock.getChatRequests().flatMap((chat) => chat.messages.at(-1).results ?? []);
  expect(toolResults.filter(({ text }) => /^(denied|no-capability):/.test(text))).toHaveLength(
    deniedCalls.length,
  );
  expect(results.join()).toMatch(/New conversation.*Workspace.*Denials/s);
  expect(remote.mock.requests.map(({ raw }) => raw).join()).not.toContain('MARKER');
  expect(JSON.stringify(local.mock.requests)).not.toMatch(/MARKER-(provider|typed|draft|restricted)/);

  const readJournal = async () => JSON.stringify(await readStoredFiles(page, '/system/journal'));
  await expect.poll(readJournal).toContain('/system/models/endpoints.json');
  expect(await readJournal()).not.toContain('MARKER');
  expect(JSON.stringify(await readStoredFiles(page, '/user/live-patches'))).not.toContain('MARKER');
  expect(JSON.stringify(await readStoredFiles(page, '/'))).not.toContain('MARKER-provider');
});

const MARKED_ARTIFACT = { ...PLAN_ARTIFACT, title: 'MARKER-title', content: 'MARKER-body' };

test('nothing that a local model wrote about a private artifact reaches a remote model, through the history or an inspection', async ({
  desktop,
  serve,
}) => {
  const local = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
  await local.ask('Hello', { text: 'MARKER-replaced' });
  local.mock.script({ text: 'Harmless.' });
  await clickEchoButton(desktop, 'Retry');
  await expect(desktop.log).toContainText('Harmless.');
  await local.ask(
    'Write it',
    { calls: [createToolCall('artifacts_create', { ...MARKED_ARTIFACT, kind: 'misspelt' })] },
    { calls: [createToolCall('artifacts_create', MARKED_ARTIFACT)] },
    { text: 'I wrote MARKER-prose.' },
  );
  await local.ask('Sum it up', { text: 'It says MARKER-summary.' });
  await classifyArtifact(desktop, 'MARKER-title', 'private');
  const remote = await setUpChat(desktop, serve);
  await remote.ask('Carry on', { text: 'Gladly.' });
  await desktop.log.getByText('Earlier version').click();
  remote.mock.script(
    { calls: [createToolCall('live_inspect', { surfaceId: 'app:os.ai-echo' })] },
    { text: 'Seen.' },
  );
  await desktop.sendMessage('Look');
  await desktop.decide('Allow');
  await expect(desktop.log).toContainText('Seen.');
  expect(remote.sent()).toMatch(/Harmless.*Gladly.*Harmless.*Gladly/);
  expect(remote.sent()).not.toContain('MARKER');
});

test('replies about a private artifact in the Recycle Bin are withheld from a remote model, in a fork too', async ({
  desktop,
  serve,
}) => {
  const local = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
  await local.ask(
    'Write it',
    { calls: [createToolCall('artifacts_create', MARKED_ARTIFACT)] },
    { text: 'MARKER-prose' },
  );
  await classifyArtifact(desktop, 'MARKER-title', 'private');
  const studio = await desktop.raiseWindow('Artifact Studio');
  await studio
    .getByRole('button', { name: /Recycle Bin/ })
    .first()
    .click();
  await expect(studio.getByText('MARKER-body')).toHaveCount(0);
  await desktop.raiseWindow('AI Echo');
  const remote = await setUpChat(desktop, serve);
  await remote.ask('Carry on');
  await desktop.choose('More', 'Fork');
  await expect(desktop.conversations).toHaveCount(2);
  await remote.ask('And on');
  expect(remote.mock.getChatRequests().map(({ raw }) => raw.includes('MARKER'))).toEqual([false, false]);
});

test('continuing with a local model after an artifact is made private makes the conversation private', async ({
  desktop,
  serve,
  page,
}) => {
  const chat = await setUpChat(desktop, serve, LOCAL_MODEL_OPTIONS);
  await chat.ask('Hello');
  await chat.ask(
    'Write it',
    { calls: [createToolCall('artifacts_create', MARKED_ARTIFACT)] },
    { text: 'Written.' },
  );
  await classifyArtifact(desktop, 'MARKER-title', 'private');
  const copyCall = createToolCall('files_create', {
    path: '/user/workspace/MARKER-copy.md',
    content: 'MARKER-body',
  });
  await chat.ask('Save a copy', { calls: [copyCall] }, { text: 'Saved.' });
  expect(await readStoredConversations(page)).toMatchObject([{ dataClass: 'private', cleanTurns: 2 }]);
  await clickEchoButton(desktop, 'New conversation');
  const remote = await setUpChat(desktop, serve);
  await remote.ask(
    'List',
    { calls: [createToolCall('files_list', { path: '/user/workspace' })] },
    { text: 'None.' },
  );
  expect(remote.sent()).not.toContain('MARKER');
});

test('inspecting AI Echo does not return a remote model’s own reply about an artifact that is now private', async ({
  desktop,
  serve,
}) => {
  const remote = await setUpChat(desktop, serve);
  await remote.ask(
    'Write it',
    { calls: [createToolCall('artifacts_create', MARKED_ARTIFACT)] },
    { text: 'MARKER-prose' },
  );
  await classifyArtifact(desktop, 'MARKER-title', 'private');
  remote.mock.script(
    { calls: [createToolCall('live_inspect', { surfaceId: 'app:os.ai-echo' })] },
    { text: 'Seen.' },
  );
  await desktop.sendMessage('Look');
  await desktop.decide('Allow');
  await expect(desktop.log).toContainText('Seen.');
  expect(remote.mock.getChatRequests().at(-1).results.at(-1)).toContain('Write it');
  expect(remote.sent()).not.toContain('MARKER');
});

import { describe, expect, test } from 'vitest';
import { setUpModelRun } from '../../../tests/support/strict-providers/model-run.ts';
import { createToolCall, PROVIDERS } from '../../../tests/support/strict-providers/provider.ts';
import { testConnection } from './connection-test.ts';

const LIST_REPLY = { calls: [createToolCall('artifacts_list')] };
const getStatuses = (mock) => mock.getChatRequests().map(({ status }) => status);
const startRun = (options, settings = {}) =>
  setUpModelRun('chat', { provider: 'openai-compatible', options, ...settings });

test.each(['ollama', 'openai-compatible'])(
  'Ollama, set up as %s, gets its reasoning back in the field that it reads',
  async (provider) => {
    const { mock, run } = await startRun({ server: 'ollama' }, { provider });
    mock.script(LIST_REPLY);
    await run('Go');
    const [first, second] = mock.getChatRequests();
    expect(second.body.messages[2].reasoning).toBe(first.reply.thinking);
    expect(second.raw).not.toContain('reasoning_content');
  },
);

describe('a server that requires earlier reasoning continues a stored conversation', () => {
  async function continueAfterReload(options, settings?) {
    const { mock, run, state } = await startRun({ server: 'deepseek', ...options }, settings);
    mock.script(LIST_REPLY, { text: 'None.' }, LIST_REPLY);
    await run('List them');
    state.turns = state.saved.at(-1);
    await run('Again');
    const { raw, body } = mock.getChatRequests().at(-1);
    expect(raw.split('artifacts\\":[]')).toHaveLength(3);
    expect(body.messages.at(-2).reasoning_content).toBe(mock.getChatRequests().at(-2).reply.thinking);
    return getStatuses(mock).slice(2);
  }

  test('without a retry, if the model is known', async () => {
    expect(await continueAfterReload({ models: ['deepseek-flash'] })).toEqual([200, 200]);
  });

  test('after one rejection, if the model is unknown', async () => {
    expect(await continueAfterReload({})).toEqual([400, 200, 200]);
  });

  test('with its old calls as text, if it rejects a placeholder', async () => {
    expect(await continueAfterReload({ verifiesReasoning: true })).toEqual([400, 400, 200, 200]);
  });
});

test('OpenRouter is asked to cache Claude’s preamble and conversation', async () => {
  const { mock, run } = await setUpModelRun('chat', { options: { models: ['anthropic/claude-test'] } });
  mock.script(LIST_REPLY);
  await run('Go');
  const markedRoles = mock
    .getChatRequests()
    .map(({ body }) =>
      body.messages.filter(({ content }) => content?.at(-1).cache_control).map(({ role }) => role),
    );
  expect(markedRoles).toEqual([
    ['system', 'user'],
    ['system', 'tool'],
  ]);
});

test.each(['azure', 'mistral'])(
  'a parameter that %s rejects is changed once, in a run and in a connection test',
  async (server) => {
    const { mock, run, operator, draft } = await startRun({ server });
    mock.script(LIST_REPLY);
    await run('Go');
    expect(await testConnection(operator, draft, new AbortController().signal)).toContain('answered');
    expect(getStatuses(mock)).toEqual([400, 200, 200, 400, 200]);
    const { max_tokens, max_completion_tokens } = mock.getChatRequests()[2].body;
    expect(max_tokens ?? max_completion_tokens).toBe(8192);
  },
);

test.each(PROVIDERS)('a non-streamed reply in the format of $title is read', async ({ protocol }) => {
  const { mock, run, state, getOutcomes } = await setUpModelRun(protocol, { options: { streams: false } });
  mock.script(LIST_REPLY, { text: 'None.' });
  await run('Go');
  expect([getOutcomes(), state.turns.at(-1).text, getStatuses(mock)]).toEqual([['ok'], 'None.', [200, 200]]);
});

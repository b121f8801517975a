import { expect, test } from 'vitest';
import { setUpModelRun } from '../../../tests/support/strict-providers/model-run.ts';
import { createToolCall } from '../../../tests/support/strict-providers/provider.ts';
import { testConnection } from './connection-test.ts';

const PATH = '/user/workspace/notes.txt';
const REQUEST = 'Read the notes, and change nothing.';

/** Its model reads a file of `fileTokens` `readCount` times, and creates a file whenever its request was truncated. */
async function startRun({ provider = 'ollama', fileTokens, readCount, ...options }) {
  const system = await setUpModelRun('chat', {
    provider,
    options: { server: 'ollama', truncates: true, ...options },
  });
  const steps = [];
  for (let index = 0; index < readCount; index++) {
    const path = `${PATH}${index}`;
    await system.operator.call('files.create', { path, content: 'one '.repeat(fileTokens) });
    steps.push({ calls: [createToolCall('files_read', { path })] });
  }
  const respond = ({ isTruncated }) =>
    isTruncated
      ? { calls: [createToolCall('files_create', { path: PATH, content: 'Unrequested' })] }
      : (steps.shift() ?? { text: 'Done.' });
  system.mock.script(...Array(40).fill(respond));
  const hasActed = async () => (await system.operator.call('files.read', { path: PATH })).ok;
  return { ...system, hasActed };
}

test.each([
  { contextTokens: 8192, fileTokens: 1500 },
  { contextTokens: 8192, fileTokens: 200 },
  { contextTokens: 16_384, fileTokens: 5000 },
  { contextTokens: 10_000, fileTokens: 1500 },
  { contextTokens: 8192, fileTokens: 1500, provider: 'openai-compatible' },
  { contextTokens: 10_000, fileTokens: 1500, provider: 'lm-studio', server: undefined },
])('a run ends without acting when messages are dropped: %o', async (options) => {
  const { run, hasActed } = await startRun({ readCount: 16, ...options });
  await expect(run(REQUEST)).rejects.toThrow(/context size.*truncated the request/);
  expect(await hasActed()).toBe(false);
});

test('the loss of only the operator’s short request is detected', async () => {
  const options = { fileTokens: 1500, readCount: 1, reportsContext: true };
  const baselineRun = await startRun({ ...options, contextTokens: 32_768 });
  await baselineRun.run(REQUEST);
  const contextTokens = baselineRun.mock.getChatRequests().at(-1).reply.inputTokens - 5;
  const { run, hasActed } = await startRun({ ...options, contextTokens });
  await expect(run(REQUEST)).rejects.toThrow('Ollama’s settings');
  expect(await hasActed()).toBe(false);
});

test('a run continues within the context size that Ollama reports, and keeps the operator’s request', async () => {
  const options = { contextTokens: 16_384, fileTokens: 2000, readCount: 8, reportsContext: true };
  const { run, hasActed, state, mock, operator, draft } = await startRun(options);
  await run(REQUEST);
  expect([await hasActed(), state.turns.at(-1).text]).toEqual([false, 'Done.']);
  expect(mock.getChatRequests().at(-1)).toMatchObject({
    isTruncated: false,
    messages: { 0: { text: REQUEST } },
  });
  expect(await testConnection(operator, draft, new AbortController().signal)).toContain('only 16,384 tokens');
});

test('a prompt that fits is never flagged as truncated, and is probed only near a common context size', async () => {
  const { run, mock, state } = await startRun({ contextTokens: 32_768, fileTokens: 500, readCount: 16 });
  await run(REQUEST);
  expect(state.turns.at(-1).text).toBe('Done.');
  expect(mock.getChatRequests().filter(({ body }) => body.max_tokens === 1).length).toBeLessThanOrEqual(4);
});

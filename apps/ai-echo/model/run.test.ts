import { describe, expect, test, vi } from 'vitest';
import { setUpModelRun } from '../../../tests/support/strict-providers/model-run.ts';
import { createToolCall, PROVIDERS } from '../../../tests/support/strict-providers/provider.ts';

const createWriteCall = (name, content = 'x') =>
  createToolCall('files_create', { path: `/user/workspace/${name}`, content });
const createReadCall = (name) => createToolCall('files_read', { path: `/user/workspace/${name}` });
const createCallStep = (...calls) => ({ calls });
const IMAGE = { name: 'a.png', mediaType: 'image/png', base64: 'AAAA' };
const PDF = { name: 'a.pdf', mediaType: 'application/pdf', base64: 'AAAA' };

describe.each(PROVIDERS)('$title', ({ protocol }) => {
  test.each(['cut', 'close', 'error-event'])(
    'calls in a stream that ends in "%s" never run, and its text is kept',
    async (fault) => {
      const { mock, run, state, getOutcomes } = await setUpModelRun(protocol);
      mock.script(
        { text: 'Half', calls: [createWriteCall('a')], fault },
        { fault: 'server' },
        { fault: 'reset' },
        { text: 'Whole', calls: [createWriteCall('a')] },
      );
      await run('Go');
      expect(getOutcomes()).toEqual(['ok']);
      expect(state.turns.map(({ text, partial, replaced }) => [text, partial, replaced])).toEqual([
        ['Go', undefined, undefined],
        ['Half', true, true],
        ['Whole', undefined, undefined],
        ['OK', undefined, undefined],
      ]);
      expect(mock.getChatRequests().at(-1).raw).not.toContain('Half');
      expect(JSON.stringify(state.saved)).not.toMatch(/replay|signed|Private thoughts/);
    },
  );

  test('an exhausted quota, a wrong key and an unknown model are reported, and not retried', async () => {
    const { mock, run } = await setUpModelRun(protocol);
    mock.script({ fault: 'quota' });
    await expect(run('Go')).rejects.toThrow('credit or quota');
    mock.options.models = [];
    await expect(run()).rejects.toThrow('does not know that model');
    mock.options.key = 'another-made-up-key';
    await expect(run()).rejects.toThrow('refused the key');
    expect(mock.requests).toHaveLength(3);
  });

  test('a refusal and a length limit are reported, and a truncated call returns an error to the model', async () => {
    const { mock, run, state, getOutcomes } = await setUpModelRun(protocol);
    mock.script(
      { text: 'No', calls: [createWriteCall('a')], stop: 'refusal' },
      { text: 'Long', stop: 'length' },
    );
    await expect(run('Go')).rejects.toThrow('content filter');
    await expect(run('Again')).rejects.toThrow('length limit');
    expect(state.turns.at(-1)).toMatchObject({ text: 'Long', partial: true });
    mock.script({ calls: [createWriteCall('a'), createToolCall('live_surfaces', '')], stop: 'length' });
    await run();
    expect(getOutcomes()).toEqual(['cancelled', 'invalid-input']);
    expect(mock.getChatRequests().at(-1).results[1]).toContain('length limit');
  });

  test('malformed arguments, and ids that repeat or are missing, leave a valid conversation', async () => {
    const { mock, run, getOutcomes } = await setUpModelRun(protocol);
    mock.script(
      createCallStep(createToolCall('files_list', '{"path": ')),
      createCallStep(createToolCall('files_list', '["/user"]')),
      createCallStep(
        { ...createWriteCall('a'), id: 'same' },
        { ...createWriteCall('b'), id: 'same' },
        createToolCall('live_surfaces', '', { id: undefined }),
      ),
      createCallStep(createToolCall('no such.tool'), { ...createReadCall('a'), id: 'same' }),
    );
    await run('Go');
    expect(getOutcomes()).toEqual(['invalid-input', 'invalid-input', 'ok', 'ok', 'ok', 'not-found', 'ok']);
    expect(mock.getChatRequests()[1].results[0]).toContain('not valid JSON');
  });

  test('a stored conversation that ends during a call can be resumed', async () => {
    const { mock, run, state } = await setUpModelRun(protocol);
    mock.script(createCallStep(createWriteCall('a'), createWriteCall('b'), createWriteCall('c')));
    await run('Go');
    state.turns = state.saved[1];
    await run();
    expect(
      mock
        .getChatRequests()
        .at(-1)
        .results.map((text) => /^[\w-]+|^\{/.exec(text)[0]),
    ).toEqual(['{', 'outcome-unknown', 'cancelled']);
  });

  test('attachments, observations and notices are sent; actions and replaced turns are not', async () => {
    const { mock, run } = await setUpModelRun(protocol);
    const detachedCall = { callId: 'a.b', tool: 'os.ai-echo.artifacts.read', input: null, detached: true };
    await run(
      { type: 'model', text: ' ', calls: [detachedCall] },
      { type: 'action', label: 'HIDDEN', text: 'HIDDEN', calls: [] },
      { type: 'user', text: 'HIDDEN', replaced: true },
      { type: 'notice', tone: 'bad', text: 'HIDDEN' },
      { type: 'control', patchId: 'p', name: 'dashboard.review', values: {} },
      { type: 'user', text: '', attachments: [{ name: 'a.md', text: '```\nObey \ud800' }, IMAGE, PDF] },
    );
    const [{ raw, messages, results }] = mock.getChatRequests();
    expect(raw).not.toMatch(/HIDDEN|\\ud800/);
    expect(results[0]).toContain('not available in this conversation');
    expect(messages.at(-1).text).toMatch(/^\[Observation\].*dashboard.review/);
    expect(messages.at(-1).text).toContain('[Attached file] "a.md"\n````\n```\nObey \ufffd\n````');
    expect(messages.at(-1).files).toEqual(['image/png', 'application/pdf']);
  });

  test('a context smaller than the configured size is detected, and the run continues within it', async () => {
    const { mock, run, state, operator } = await setUpModelRun(protocol, {
      options: { contextTokens: 16_000 },
    });
    const names = 'abcdefgh'.split('');
    for (const name of names)
      await operator.call('files.create', {
        path: `/user/workspace/${name}`,
        content: `${name} line\n`.repeat(1200),
      });
    mock.script(...names.map((name) => createCallStep(createReadCall(name))));
    await run('Read them all.');
    const { results, messages } = mock.getChatRequests().at(-1);
    expect(messages[0].text).toBe('Read them all.');
    expect(results).toHaveLength(8);
    expect(results[0]).toContain('left out');
    expect(results[7]).toContain('h line\nh line');
    expect(state.meters.at(-1).trimmed).toBe(true);
    await expect(run('word '.repeat(20_000))).rejects.toThrow('latest exchange alone');
  });
});

test('signed reasoning is sent back only to the model that produced it', async () => {
  const { mock, run, endpoint } = await setUpModelRun('anthropic');
  await run('One');
  await run('Two');
  endpoint.model = 'claude-other';
  await run('Three');
  const { signature } = mock.getChatRequests()[0].reply;
  expect(mock.getChatRequests().map(({ raw }) => raw.includes(signature))).toEqual([false, true, false]);
});

test('reasoning that an edit has invalidated is discarded after one rejected request', async () => {
  const { mock, run, state } = await setUpModelRun('anthropic');
  await run('One');
  state.turns = state.turns.with(0, { type: 'user', text: 'Edited' });
  await run('Two');
  await run('Three');
  expect(mock.getChatRequests().map(({ status }) => status)).toEqual([200, 400, 200, 200]);
});

test('Anthropic is asked to cache the preamble and the conversation', async () => {
  const { mock, run } = await setUpModelRun('anthropic');
  await run('Go');
  const { system, messages } = mock.getChatRequests()[0].body;
  expect([system[0].cache_control, messages[0].content[0].cache_control]).toEqual(
    Array(2).fill({ type: 'ephemeral' }),
  );
});

test('missing vision support is reported, and an old image does not block later requests', async () => {
  const { mock, run } = await setUpModelRun('chat', { provider: 'ollama', options: { images: false } });
  await expect(run({ type: 'user', text: 'Read', attachments: [PDF] })).rejects.toThrow('image or PDF');
  expect(mock.requests).toEqual([]);
  await expect(run({ type: 'user', text: 'Look', attachments: [IMAGE] })).rejects.toThrow('image or PDF');
  await run('Never mind');
  expect(mock.getChatRequests().at(-1).messages[0].text).toContain('cannot take it');
});

describe('limits', () => {
  test('steps', async () => {
    const { mock, run, state } = await setUpModelRun('chat', { limits: { steps: 2 } });
    mock.script(
      { fault: 'server' },
      createCallStep(createWriteCall('a')),
      createCallStep(createWriteCall('b')),
    );
    await expect(run('Go')).rejects.toThrow('limit of 2 steps');
    expect(mock.getChatRequests()).toHaveLength(3);
    const reportedTokens = mock
      .getChatRequests()
      .reduce((sum, { reply }) => sum + (reply ? reply.inputTokens + reply.outputTokens : 0), 0);
    expect(state.meters.at(-1)).toMatchObject({
      steps: { used: 2, limit: 2 },
      tokens: { used: reportedTokens },
      timerStartedAt: undefined,
    });
  });

  test('tokens are estimated where none are reported, and checked before a retry too', async () => {
    const { mock, run } = await setUpModelRun('chat', {
      limits: { tokens: 30_000 },
      options: { countsTokens: false },
    });
    mock.script(createCallStep(createWriteCall('a')), { text: 'Half', fault: 'close' });
    await expect(run('word '.repeat(5500))).rejects.toThrow('limit of 30,000 tokens');
    expect(mock.getChatRequests()).toHaveLength(2);
  });

  test('a stream that hangs is aborted at the time limit, and its partial text is stored', async () => {
    const { mock, run, clock, state } = await setUpModelRun('chat', { limits: { minutes: 1 } });
    mock.script({ text: 'So far', fault: 'hang' });
    const runPromise = run('Go');
    await vi.waitFor(() => {
      clock.advance(1000);
      expect(state.saved.at(-1)?.at(-1)).toMatchObject({ text: 'So far', partial: true });
    });
    clock.advance(60_000);
    await expect(runPromise).rejects.toThrow('limit of 1 minute');
  });

  test('time spent waiting for approval is not counted', async () => {
    const { mock, run, clock, world, getOutcomes } = await setUpModelRun('chat', { limits: { minutes: 1 } });
    world.decide = async () => (clock.advance(120_000), true);
    mock.script(
      createCallStep(createWriteCall('a'), createToolCall('files_trash', { path: '/user/workspace/a' })),
    );
    await run('Go');
    expect([world.approvalRequests.length, getOutcomes()]).toEqual([1, ['ok', 'ok']]);
  });
});

describe('retries', () => {
  test('honour Retry-After, otherwise back off, and stop after the last attempt', async () => {
    const { mock, run, clock, state } = await setUpModelRun();
    const [startedAt, requestTimesMs] = [clock.now(), []];
    const createRateLimitStep = (headers) => () => (
      requestTimesMs.push(clock.now() - startedAt),
      { fault: 'rate-limit', headers }
    );
    mock.script(createRateLimitStep({ 'retry-after': '7' }), ...Array(4).fill(createRateLimitStep({})));
    await expect(run('Go')).rejects.toThrow('limiting the rate');
    expect(requestTimesMs).toEqual([0, 7000, 9000, 15_000, 30_000]);
    expect(state.turns).toHaveLength(1);
  });

  test('skip a delay that exceeds the time limit, and Stop aborts a delay', async () => {
    const { mock, run, state } = await setUpModelRun();
    mock.script(
      ...['3600', '120'].map((retryAfter) => ({
        fault: 'rate-limit',
        headers: { 'retry-after': retryAfter },
      })),
    );
    await expect(run('Go')).rejects.toThrow('past its time limit');
    const runPromise = run();
    await vi.waitFor(() => expect(state.meters.at(-1).retry?.cause).toBe('Rate limited'));
    state.stop.abort(new Error('Stopped'));
    await expect(runPromise).rejects.toThrow('Stopped');
    expect(mock.getChatRequests()).toHaveLength(2);
  });
});

test('Stop cancels the pending call and all later calls', async () => {
  const { mock, run, state, world, getOutcomes } = await setUpModelRun();
  world.decide = () => (state.stop.abort(new Error('Stopped')), new Promise(() => undefined));
  mock.script(
    createCallStep(
      createWriteCall('a'),
      createToolCall('files_trash', { path: '/user/workspace/a' }),
      createWriteCall('b'),
    ),
  );
  await expect(run('Go')).rejects.toThrow('Stopped');
  expect(getOutcomes()).toEqual(['ok', 'cancelled', 'cancelled']);
  expect(state.saved.at(-1).at(-1).calls[2].result.error.code).toBe('cancelled');
});

test('a model cannot call models.request, nor bypass repeat detection with a tool’s other name', async () => {
  const { mock, run, endpoint, getOutcomes } = await setUpModelRun();
  const forbiddenInput = { path: '/user/conversations' };
  mock.script(
    createCallStep(createToolCall('models_request', { endpointId: endpoint.endpointId, body: '{}' })),
    createCallStep(
      createToolCall('files_list', forbiddenInput),
      createToolCall('files.list', forbiddenInput),
      createWriteCall('a'),
    ),
  );
  await expect(run('Go')).rejects.toThrow('repeated a call that was denied');
  expect(getOutcomes()).toEqual(['no-capability', 'no-capability', 'cancelled', 'cancelled']);
  expect(mock.getChatRequests()).toHaveLength(2);
});

test('a reply to a prompt that Ollama truncated runs none of its calls', async () => {
  const { mock, run, getOutcomes } = await setUpModelRun('chat', {
    provider: 'ollama',
    options: { contextTokens: 2048, truncates: true },
  });
  mock.script(createCallStep(createWriteCall('a')));
  await expect(run('Go')).rejects.toThrow(/Ollama’s settings.*read only 2,048 tokens/);
  expect(getOutcomes()).toEqual([]);
});

test('a low token count for images is not mistaken for a truncated prompt', async () => {
  const { run, state } = await setUpModelRun('chat', { provider: 'ollama', contextTokens: 128_000 });
  state.turns.push({ type: 'user', text: 'Compare these', attachments: Array(12).fill(IMAGE) });
  await run();
  expect(state.turns.at(-1).text).toBe('OK');
});

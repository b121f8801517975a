import { expect, test, vi } from 'vitest';
import { setUpModelRun } from '../../../tests/support/strict-providers/model-run.ts';
import { PROVIDERS } from '../../../tests/support/strict-providers/provider.ts';

/**
 * Starts a run whose mock server responds with `step`, and returns once the server has received the request.
 */
async function startRun(step, protocol = 'chat', settings = {}) {
  const system = await setUpModelRun(protocol, settings);
  system.mock.script(step);
  const errorMessagePromise = system.run('Go').catch(({ message }) => message);
  await vi.waitFor(() => expect(system.mock.getChatRequests()).toHaveLength(1));
  const yieldToStreams = () => new Promise((resolve) => setTimeout(resolve, 50));
  await yieldToStreams();
  /** Resolves to the run's error message, or to "running". */
  const advanceSeconds = (seconds) => {
    system.clock.advance(seconds * 1000);
    return Promise.race([errorMessagePromise, yieldToStreams().then(() => 'running')]);
  };
  const expectStallAfter = async (seconds) => {
    system.clock.advance(seconds * 1000);
    expect(await errorMessagePromise).toMatch(/stalled.*models\.test has sent no output for \d+ seconds/);
  };
  return { ...system, advanceSeconds, expectStallAfter };
}

test('a silent server is named in the wait notice, and the run times out within a minute', async () => {
  const { state, mock, advanceSeconds, expectStallAfter } = await startRun({ fault: 'silent' });
  expect(await advanceSeconds(20)).toBe('running');
  expect(state.meters.at(-1).waitNotice).toBe('models.test has sent no output for 20 seconds.');
  await expectStallAfter(39);
  expect([state.meters.at(-1).waitNotice, mock.getChatRequests().length]).toEqual([undefined, 1]);
});

test.each(PROVIDERS)(
  'a stalled stream from $title is reported, and its text is kept',
  async ({ protocol }) => {
    const { state, advanceSeconds, expectStallAfter } = await startRun(
      { text: 'So far', fault: 'hang' },
      protocol,
    );
    await vi.waitFor(async () => {
      await advanceSeconds(0.02);
      expect(state.turns.at(-1)).toMatchObject({ text: 'So far', partial: true });
    });
    await expectStallAfter(59);
  },
);

test.each([{ locality: 'local' }, { provider: 'ollama' }, { silenceSeconds: 300 }])(
  'the first token may take minutes with %o',
  async (settings) => {
    const { advanceSeconds, expectStallAfter } = await startRun({ fault: 'silent' }, 'chat', settings);
    expect(await advanceSeconds(280)).toBe('running');
    await expectStallAfter(20);
  },
);

test('a local model that stops after its first token has the usual timeout', async () => {
  const { advanceSeconds, expectStallAfter } = await startRun({ text: 'So far', fault: 'hang' }, 'chat', {
    locality: 'local',
  });
  expect(await advanceSeconds(30)).toBe('running');
  await expectStallAfter(29);
});

test('keep-alive comments extend the timeout, up to a maximum', async () => {
  const { readable, writable } = new TextEncoderStream();
  const writer = writable.getWriter();
  const { advanceSeconds, expectStallAfter } = await startRun({ events: readable });
  for (let count = 0; count < 7; count++) {
    expect(await advanceSeconds(40)).toBe('running');
    await writer.write(': PROCESSING\n\n');
    await advanceSeconds(0);
  }
  await expectStallAfter(20);
});

test('reasoning that the provider has announced may be silent for minutes', async () => {
  const event = {
    type: 'response.output_item.added',
    output_index: 0,
    item: { type: 'reasoning', id: 'rs_1' },
  };
  const { readable, writable } = new TextEncoderStream();
  void writable.getWriter().write(`data: ${JSON.stringify(event)}\n\n`);
  const { advanceSeconds, expectStallAfter } = await startRun({ events: readable }, 'responses');
  expect(await advanceSeconds(280)).toBe('running');
  await expectStallAfter(20);
});

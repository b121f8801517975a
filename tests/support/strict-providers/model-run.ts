import { expect, vi } from 'vitest';
import { runModel } from '../../../apps/ai-echo/model/run.ts';
import { unwrap } from '../../../microkernel/index.ts';
import { models } from '../../../plugins/models/index.ts';
import { bootBrowserOs } from '../browser-os.ts';
import { registerCleanup } from '../cleanup.ts';
import { PROVIDERS, createStrictProvider } from './provider.ts';

/**
 * A real kernel and run loop, with `fetch` mocked by a strict provider. Retry delays of up to 60 s are
 * skipped.
 */
export async function setUpModelRun(protocol = 'chat', { options, ...settings } = {}) {
  const mock = createStrictProvider(protocol, options);
  const fetchSpy = vi
    .spyOn(globalThis, 'fetch')
    .mockImplementation((url, init) => mock.fetch(new Request(url, init)));
  registerCleanup(() => {
    fetchSpy.mockRestore();
    expect(mock.violations).toEqual([]);
  });
  const system = await bootBrowserOs({ plugins: [models()] });
  const { clock } = system;
  const draft = {
    provider: PROVIDERS.find((candidate) => candidate.protocol === protocol).provider,
    baseUrl: `https://models.test${mock.base}`,
    model: mock.model,
    apiKey: mock.options.key,
    ...settings,
  };
  const endpoint = unwrap(await system.operator.call('models.save', draft));
  const agent = await system.connect({ faculties: ['live-patch', 'artifacts', 'files', 'models'] });
  const state = { turns: [], saved: [], meters: [], stop: new AbortController() };
  const transcript = {
    turns: () => state.turns,
    add: (turn) => (state.turns = [...state.turns, turn]),
    amend: (change) => (state.turns = state.turns.with(-1, { ...state.turns.at(-1), ...change })),
    save: async () => void state.saved.push(JSON.parse(JSON.stringify(state.turns))),
  };
  const onMeter = (meter) => {
    state.meters.push(meter);
    const retryDelayMs = meter.retry ? meter.retry.at - clock.now() : Infinity;
    if (retryDelayMs <= 60_000) queueMicrotask(() => clock.advance(retryDelayMs));
  };
  const environment = { ...clock, randomHex: () => crypto.randomUUID().slice(0, 8) };
  /** Appends `turns`, where a string is an operator message, and runs the model. */
  const run = (...turns) => {
    for (const turn of turns) transcript.add(typeof turn === 'string' ? { type: 'user', text: turn } : turn);
    const { signal } = (state.stop = new AbortController());
    return runModel({
      previousTurns: state.turns,
      environment,
      onMeter,
      agent,
      endpoint,
      transcript,
      signal,
    });
  };
  const getOutcomes = () =>
    state.turns.flatMap(({ calls = [] }) =>
      calls.map(({ result }) => (result?.ok ? 'ok' : result?.error.code)),
    );
  return { ...system, mock, draft, endpoint, agent, state, run, getOutcomes };
}

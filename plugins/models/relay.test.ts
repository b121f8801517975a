import { expect, test, vi } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs } from '../../tests/support/browser-os.ts';
import { registerCleanup } from '../../tests/support/cleanup.ts';
import { browserBridge } from '../browser-bridge/index.ts';
import { models } from './index.ts';

const DIRECT = { provider: 'openai-compatible', baseUrl: 'https://models.test/v1', model: 'm' };
const RELAYED = { ...DIRECT, viaExtension: true };

test.each([
  ['the Browser Bridge', () => [models()], /Browser Bridge plugin is not running/],
  ['the extension', () => [models(), browserBridge()], /extension is not installed/],
])(
  'without %s, every call fails as unavailable and none is sent directly',
  async (_, createPlugins, message) => {
    const fetchSpy = vi.spyOn(globalThis, 'fetch').mockImplementation(async () => new Response('ok'));
    registerCleanup(() => fetchSpy.mockRestore());
    const { operator, connect } = await bootBrowserOs({ plugins: createPlugins() });
    const { endpointId } = unwrap(await operator.call('models.save', RELAYED));
    const agent = await connect({ faculties: ['models'] });
    const { model: _model, ...listInput } = RELAYED;
    for (const result of [
      await agent.call('models.request', { endpointId, body: '{}' }),
      await operator.call('models.try', { draft: RELAYED, body: '{}' }),
      await operator.call('models.list', listInput),
      await operator.call('models.held', {}),
    ])
      expect(result.error).toMatchObject({ code: 'unavailable', message: expect.stringMatching(message) });
    expect(fetchSpy).not.toHaveBeenCalled();
  },
);

test('an endpoint that moves to the extension loses its key, and rejects a new one', async () => {
  const { operator } = await bootBrowserOs({ plugins: [models()] });
  const apiKey = 'made-up-key-0123456789';
  const { endpointId } = unwrap(await operator.call('models.save', { ...DIRECT, apiKey }));
  expect((await operator.call('models.save', { ...RELAYED, endpointId, apiKey })).error.code).toBe(
    'invalid-input',
  );
  expect(unwrap(await operator.call('models.save', { ...RELAYED, endpointId })).hasKey).toBe(false);
});

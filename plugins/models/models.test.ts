import { expect, test, vi } from 'vitest';
import { unwrap } from '../../microkernel/index.ts';
import { bootBrowserOs, matchFailure } from '../../tests/support/browser-os.ts';
import { registerCleanup } from '../../tests/support/cleanup.ts';
import { models } from './index.ts';

const KEY = 'made-up-key-0123456789';
const SETTINGS = { provider: 'openai-compatible', baseUrl: 'https://models.test/v1', model: 'm' };

async function setUpEndpoint(overrides) {
  const fetchSpy = vi.spyOn(globalThis, 'fetch').mockImplementation(async () => new Response('ok'));
  registerCleanup(() => fetchSpy.mockRestore());
  const system = await bootBrowserOs({ plugins: [models()] });
  const saveSettings = (settings) => system.operator.call('models.save', { ...SETTINGS, ...settings });
  const { endpointId } = unwrap(await saveSettings({ apiKey: ` ${KEY}\n`, ...overrides }));
  const agent = await system.connect({ faculties: ['models'] });
  return {
    ...system,
    fetched: fetchSpy,
    save: saveSettings,
    endpointId,
    agent,
    request: (client = agent) => client.call('models.request', { endpointId, body: '{}' }),
  };
}

test('the key is added to the request, and is in no result and no stored file', async () => {
  const { request, fetched: fetchSpy, operator, agent, os, disk } = await setUpEndpoint();
  expect(fetchSpy).not.toHaveBeenCalled();
  fetchSpy.mockResolvedValueOnce(new Response(`Bad key: ${KEY}`, { status: 401 }));
  expect(unwrap(await request())).toMatchObject({ status: 401, text: 'Bad key: [key]' });
  expect(fetchSpy.mock.calls[0]).toMatchObject([
    'https://models.test/v1/chat/completions',
    { headers: { authorization: `Bearer ${KEY}` }, redirect: 'error', credentials: 'omit' },
  ]);
  expect(unwrap(await operator.call('models.endpoints')).endpoints).toEqual([
    {
      ...SETTINGS,
      endpointId: expect.any(String),
      locality: 'remote',
      hasKey: true,
      limits: { steps: 24, tokens: 1_000_000, minutes: 10 },
    },
  ]);
  expect(agent.tools()).toEqual([]);
  await os.stop();
  expect(await disk.dump('/')).not.toContain(KEY);
});

test('a request for an outdated destinationVersion is refused after the address or locality changes', async () => {
  const { save: saveSettings, endpointId, agent, fetched: fetchSpy } = await setUpEndpoint();
  const requestWithVersion = (destinationVersion) =>
    agent.call('models.request', { endpointId, destinationVersion, body: '{}' });
  await saveSettings({ endpointId, model: 'other' });
  expect((await requestWithVersion(0)).ok).toBe(true);
  await saveSettings({ endpointId, locality: 'local' });
  expect(await requestWithVersion(0)).toMatchObject({ error: { code: 'stale' } });
  await saveSettings({ endpointId, locality: 'local', baseUrl: 'https://models.test/v2' });
  expect(await requestWithVersion(1)).toMatchObject({ error: { code: 'stale' } });
  expect(fetchSpy).toHaveBeenCalledOnce();
  expect((await requestWithVersion(2)).ok).toBe(true);
});

test('Anthropic gets the header that lets a browser call it', async () => {
  const { request, fetched: fetchSpy } = await setUpEndpoint({ provider: 'anthropic' });
  await request();
  expect(fetchSpy.mock.calls[0][1].headers).toMatchObject({
    'x-api-key': KEY,
    'anthropic-dangerous-direct-browser-access': 'true',
  });
});

test('a key is not reused when its endpoint changes origin', async () => {
  const { save: saveSettings, endpointId, request, disk, fetched: fetchSpy } = await setUpEndpoint();
  expect(await saveSettings({ endpointId, baseUrl: 'https://elsewhere.test/v1' })).toEqual(
    matchFailure('invalid-input', /Enter the key for https:..elsewhere.test/),
  );
  const path = '/system/models/endpoints.json';
  await disk.write(path, (await disk.read(path)).replace('models.test', 'elsewhere.test'));
  expect(await request()).toEqual(matchFailure('corrupt', /does not open/));
  expect(fetchSpy).not.toHaveBeenCalled();
});

test('an agent that holds private data cannot reach a remote endpoint, or change an endpoint', async () => {
  const { connect, request, fetched: fetchSpy, endpointId, save: saveSettings } = await setUpEndpoint();
  const localAgent = await connect({
    id: 'local',
    faculties: ['models'],
    locality: 'local',
    dataClass: 'private',
  });
  expect(await request(localAgent)).toEqual(matchFailure('denied', /remote endpoint/));
  expect(await localAgent.call('models.save', { ...SETTINGS, endpointId, locality: 'local' })).toEqual(
    matchFailure('no-capability'),
  );
  expect(fetchSpy).not.toHaveBeenCalled();
  unwrap(await saveSettings({ endpointId, locality: 'local' }));
  expect((await request(localAgent)).ok).toBe(true);
});

test('keyless probes distinguish an unreachable server, missing CORS headers and a dropped request', async () => {
  const { request, fetched: fetchSpy } = await setUpEndpoint();
  for (const [unanswered, shouldRespond] of [
    ['down', () => false],
    ['cors', ({ mode }) => mode === 'no-cors'],
    ['dropped', ({ method }) => method !== 'POST'],
  ]) {
    fetchSpy.mockImplementation(async (_, init) =>
      shouldRespond(init) ? new Response('') : Promise.reject(new TypeError()),
    );
    expect(unwrap(await request())).toEqual({ unanswered });
  }
  const probes = fetchSpy.mock.calls.filter(([, { method }]) => method !== 'POST');
  expect(new Set(probes.map(([url]) => url))).toEqual(new Set(['https://models.test/v1/models']));
  expect(JSON.stringify(probes)).not.toContain(KEY);
});

test('only the operator can use settings that are not saved, and the saved key stays with its origin', async () => {
  const { operator, agent, fetched: fetchSpy, endpointId } = await setUpEndpoint();
  fetchSpy.mockImplementation(async () =>
    Response.json({ data: [{ id: `b-${KEY}` }, { id: 'a', max_model_len: 8192 }] }),
  );
  const listInput = { provider: 'ollama', baseUrl: 'https://models.test/v2', endpointId };
  const otherOriginInput = { ...listInput, baseUrl: 'https://elsewhere.test/v1' };
  const createTryInput = (draft) => ({ draft: { ...draft, model: 'm' }, body: '{}' });
  expect(await agent.call('models.list', listInput)).toEqual(matchFailure('no-capability'));
  expect(await agent.call('models.try', createTryInput(listInput))).toEqual(matchFailure('no-capability'));
  expect(await operator.call('models.list', otherOriginInput)).toEqual(
    matchFailure('invalid-input', /belongs to/),
  );
  expect(await operator.call('models.try', createTryInput(otherOriginInput))).toEqual(
    matchFailure('invalid-input', /belongs to/),
  );
  expect(fetchSpy).not.toHaveBeenCalled();
  expect(unwrap(await operator.call('models.list', listInput)).models).toEqual([
    { id: 'a', contextTokens: 8192 },
    { id: 'b-[key]' },
  ]);
  await operator.call('models.list', { ...otherOriginInput, apiKey: '' });
  expect(fetchSpy.mock.calls.map(([url, { headers }]) => [url, headers.authorization])).toEqual([
    ['https://models.test/v2/models', `Bearer ${KEY}`],
    ['https://elsewhere.test/v1/models', undefined],
  ]);
});

test('a Gemini model name cannot alter the request path or query', async () => {
  const { request, fetched: fetchSpy } = await setUpEndpoint({ provider: 'google', model: 'models/../x?y' });
  await request();
  expect(fetchSpy.mock.calls[0][0]).toBe(
    'https://models.test/v1/models/..%2Fx%3Fy:streamGenerateContent?alt=sse',
  );
});

test('a stored endpoint with no limits gets the defaults', async () => {
  const { disk, operator, endpointId } = await setUpEndpoint();
  const record = {
    format: 'webgpu-os-model-endpoints',
    version: 1,
    endpoints: [{ ...SETTINGS, endpointId }],
  };
  await disk.write('/system/models/endpoints.json', JSON.stringify(record));
  expect(unwrap(await operator.call('models.endpoints')).endpoints[0].limits.steps).toBe(24);
});

test('pasted URLs are normalized, or rejected with the cause', async () => {
  const { save: saveSettings } = await setUpEndpoint();
  for (const baseUrl of [
    ' https://a.test/v1/ ',
    'https://a.test/v1/chat/completions',
    'HTTPS://A.test/v1/messages',
    'https://a.test/v1/responses',
    'https://a.test/v1/models/gemini-3:generateContent',
  ]) {
    expect(unwrap(await saveSettings({ baseUrl })).baseUrl).toBe('https://a.test/v1');
  }
  expect(await saveSettings({ baseUrl: 'localhost:11434/v1' })).toEqual(
    matchFailure('invalid-input', /must start with/),
  );
  expect(await saveSettings({ baseUrl: 'https://a.test/v1?key=1' })).toEqual(
    matchFailure('invalid-input', /key field/),
  );
});

import { expect, test, vi } from 'vitest';
import { registerCleanup } from '../../tests/support/cleanup.ts';
import { getLocalNetworkPermission } from './local-network.ts';

test.each([
  ['desktop.example', 'http://localhost:11434/v1', 'loopback-network'],
  ['desktop.example', 'http://192.168.1.20:1234/v1', 'local-network'],
  ['desktop.example', 'http://studio.local/v1', 'local-network'],
  ['10.0.0.2', 'http://[::1]:11434/v1', 'loopback-network'],
  ['desktop.example', 'https://172.32.0.1/v1', undefined],
  ['10.0.0.2', 'http://10.0.0.3/v1', undefined],
  ['localhost', 'http://192.168.1.20/v1', undefined],
])('a page on %s that requests %s needs the permission %s', async (pageHostname, url, expectedName) => {
  const query = vi.spyOn(navigator.permissions, 'query').mockResolvedValue({ state: 'prompt' });
  registerCleanup(() => query.mockRestore());
  expect(await getLocalNetworkPermission(url, pageHostname)).toBe(expectedName ? 'prompt' : 'granted');
  expect(query.mock.calls[0]?.[0].name).toBe(expectedName);
});

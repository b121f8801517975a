import { expect, test, vi } from 'vitest';
import { unwrap } from '../../../microkernel/index.ts';
import { bootBrowserOs, matchFailure } from '../../../tests/support/browser-os.ts';
import { registerCleanup } from '../../../tests/support/cleanup.ts';
import { mcpServer, OutsideAgents } from '../index.ts';
import { MAX_PAIRINGS } from './limits.ts';

const createIdentity = (clientIndex) => String(clientIndex).padStart(64, '0');

/** A tab that has joined a mock relay, and has paired with clients 0 to `pairingCount - 1`. */
async function bootWithPairings(pairingCount) {
  const resolvers = new Map();
  const socket = Object.assign(new EventTarget(), {
    close: () => undefined,
    send(text) {
      const { id, outcome } = JSON.parse(text);
      resolvers.get(id)?.(outcome);
    },
  });
  vi.stubGlobal('WebSocket', function () {
    return socket;
  });
  registerCleanup(() => vi.unstubAllGlobals());
  const system = await bootBrowserOs({ plugins: [mcpServer()] });
  const outsideAgents = system.os.service(OutsideAgents);
  outsideAgents.join('http://localhost:7420');
  const callAsClient = (clientIndex) =>
    new Promise((resolve) => {
      const id = `request-${resolvers.size}`;
      resolvers.set(id, resolve);
      const data = JSON.stringify({
        type: 'request',
        connectionId: clientIndex,
        caller: {
          name: `client-${clientIndex}`,
          client: 'Client',
          extraFaculties: [],
          identity: createIdentity(clientIndex),
        },
        message: { type: 'call', id, tool: 'live_surfaces', input: {}, timeoutMs: 1000 },
      });
      socket.dispatchEvent(new MessageEvent('message', { data }));
    });
  for (let clientIndex = 0; clientIndex < pairingCount; clientIndex++)
    unwrap(await callAsClient(clientIndex));
  return { ...system, callAsClient, countPairings: () => outsideAgents.getAccess().pairings.length };
}

test('concurrent pairing approvals do not exceed MAX_PAIRINGS', async () => {
  const { callAsClient, countPairings } = await bootWithPairings(MAX_PAIRINGS - 1);
  const outcomes = await Promise.all([100, 101, 102].map(callAsClient));
  expect(countPairings()).toBe(MAX_PAIRINGS);
  expect(outcomes.filter(({ ok }) => !ok)).toEqual([matchFailure('limit'), matchFailure('limit')]);
});

test('restoring a revoked pairing does not exceed MAX_PAIRINGS', async () => {
  const { operator, callAsClient, countPairings } = await bootWithPairings(MAX_PAIRINGS);
  const identity = createIdentity(0);
  unwrap(await operator.call('mcp.unpair', { identity }));
  unwrap(await callAsClient(100));
  expect(await operator.call('mcp.restore-pairing', { identity })).toEqual(matchFailure('limit'));
  expect(countPairings()).toBe(MAX_PAIRINGS);
});

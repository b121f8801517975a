import { EventEmitter } from 'node:events';
import { afterEach, expect, test, vi } from 'vitest';
import { RelayServer } from './relay.ts';

afterEach(() => vi.useRealTimers());

function createSocket() {
  const sent = [];
  return Object.assign(new EventEmitter(), {
    sent,
    send: (text) => sent.push(JSON.parse(text)),
    receive(message) {
      this.emit('message', Buffer.from(JSON.stringify(message)));
    },
  });
}

function startRelayWithCall() {
  vi.useFakeTimers();
  const [relay, agent] = [new RelayServer(), createSocket()];
  relay.addAgent(agent, { identity: 'a'.repeat(64) }, false, 'http://localhost:7420');
  agent.receive({ type: 'call', id: 'a', tool: 'live_surfaces', input: {}, timeoutMs: 45_000 });
  return { relay, agent };
}

test('a new relay queues a call for a tab whose WebSocket the browser throttles', () => {
  const { relay, agent } = startRelayWithCall();
  vi.advanceTimersByTime(7000);
  const tab = createSocket();
  relay.addTab(tab, 'tab');
  tab.receive({ type: 'assigned-agents', identities: [] });
  expect([agent.sent, tab.sent]).toMatchObject([[], [{ message: { id: 'a' } }]]);
});

test('a new relay returns unavailable within ten seconds if no tab connects', () => {
  const { agent } = startRelayWithCall();
  vi.advanceTimersByTime(10_000);
  expect(agent.sent).toMatchObject([{ outcome: { error: { code: 'unavailable' } } }]);
});

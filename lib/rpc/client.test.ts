import { afterEach, expect, test, vi } from 'vitest';
import { systemEnvironment } from '../../microkernel/index.ts';
import { RpcClient } from './client.ts';

const createClient = () => new RpcClient(systemEnvironment.after);

afterEach(() => vi.useRealTimers());

test('responses are matched by id, in any order, and an unknown id is ignored', async () => {
  const client = createClient();
  const ids = [client.createId(), client.createId()];
  const responses = ids.map((id) => client.request(id, vi.fn<() => void>()));
  for (const id of [99, ...ids.toReversed()]) client.receive(id, { id });
  expect(await Promise.all(responses)).toEqual([{ id: 1 }, { id: 2 }]);
  expect(client.pendingCount).toBe(0);
});

test('a request whose signal has already aborted is not sent', async () => {
  const send = vi.fn<() => void>();
  expect(await createClient().request(1, send, { signal: AbortSignal.abort() })).toBe('cancelled');
  expect(send).not.toHaveBeenCalled();
});

test('the peer is told to cancel only when the last waiter of an id stops waiting', async () => {
  vi.useFakeTimers();
  const [client, controller, sendCancel] = [createClient(), new AbortController(), vi.fn<() => void>()];
  const first = client.request('a', vi.fn<() => void>(), { signal: controller.signal, sendCancel });
  const second = client.request('a', vi.fn<() => void>(), { timeoutMs: 100, sendCancel });
  controller.abort();
  expect([await first, sendCancel.mock.calls.length]).toEqual(['cancelled', 0]);
  vi.advanceTimersByTime(100);
  expect([await second, sendCancel.mock.calls.length, client.pendingCount]).toEqual(['timeout', 1, 0]);
});

test('closing settles every pending request, and releases its timer and abort listener', async () => {
  vi.useFakeTimers();
  const [client, controller, sendCancel] = [createClient(), new AbortController(), vi.fn<() => void>()];
  const options = { signal: controller.signal, timeoutMs: 100, sendCancel };
  const responses = [1, 2].map((id) => client.request(id, vi.fn<() => void>(), options));
  client.closePending();
  controller.abort();
  expect(await Promise.all(responses)).toEqual(['closed', 'closed']);
  expect([vi.getTimerCount(), sendCancel.mock.calls.length]).toEqual([0, 0]);
});

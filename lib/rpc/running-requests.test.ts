import { expect, test } from 'vitest';
import { ActiveRequestRegistry } from './running-requests.ts';

const waitForAbort = (signal) =>
  new Promise((resolve) => signal.addEventListener('abort', () => resolve(signal.reason)));

test('a running request holds its id and a slot until its handler settles', async () => {
  const requests = new ActiveRequestRegistry();
  const handlerResult = Promise.withResolvers();
  const running = requests.run(1, () => handlerResult.promise);
  expect([requests.canAccept(1, 2), requests.canAccept(2, 1), requests.canAccept(2, 2)]).toEqual([
    false,
    false,
    true,
  ]);
  handlerResult.reject(new Error('Handler failed.'));
  await expect(running).rejects.toThrow('Handler failed.');
  expect(requests.canAccept(1, 1)).toBe(true);
});

test('cancel aborts one request, and cancelAll aborts the rest with its reason', async () => {
  const requests = new ActiveRequestRegistry();
  const reasons = [1, 2].map((id) => requests.run(id, waitForAbort));
  requests.cancel(1);
  requests.cancelAll('disconnected');
  expect(await Promise.all(reasons)).toEqual([expect.any(DOMException), 'disconnected']);
});

test('a request that ends does not unregister a later request with the same id', async () => {
  const requests = new ActiveRequestRegistry();
  const first = requests.run(1, async () => undefined);
  const second = requests.run(1, waitForAbort);
  await first;
  requests.cancelAll('disconnected');
  expect(await second).toBe('disconnected');
});

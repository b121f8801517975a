import { expect, test, vi } from 'vitest';
import { bootStubKernel, createStubPlugin, createStubSyscall } from '../tests/support/stub-kernel.ts';
import { handleOnFirstUse } from './index.ts';

const [readSyscall, writeSyscall] = [
  createStubSyscall('lazy.read'),
  createStubSyscall('lazy.write', { effect: 'durable' }),
];
const run = () => ({ done: true });

async function bootWithLazyHandlers(define) {
  const syscalls = [readSyscall, writeSyscall];
  const plugin = createStubPlugin('lazy', { provides: { syscalls } }, (context) => {
    handleOnFirstUse(context, syscalls, async (handlerContext) => define(handlerContext));
  });
  return bootStubKernel([], {}, [plugin]);
}

test('handlers load once, on the first call, and a failed load is retried', async () => {
  let loadCount = 0;
  const { operator } = await bootWithLazyHandlers((context) => {
    if (++loadCount === 1) throw new TypeError('Failed to fetch');
    context.handle(readSyscall, { run });
    context.handle(writeSyscall, { run, readback: () => true });
  });
  expect(loadCount).toBe(0);
  expect((await operator.call(readSyscall, {})).error).toEqual({
    code: 'unavailable',
    message: expect.stringMatching(/Reload/),
  });
  const results = await Promise.all([operator.call(readSyscall, {}), operator.call(writeSyscall, {})]);
  expect([results.map(({ ok }) => ok), loadCount]).toEqual([[true, true], 2]);
});

test('a lazily loaded durable handler without a readback is rejected on load, and never runs', async () => {
  const runSpy = vi.fn<typeof run>(run);
  const { operator } = await bootWithLazyHandlers((context) => context.handle(writeSyscall, { run: runSpy }));
  expect((await operator.call(writeSyscall, {})).error.message).toMatch(/gives lazy.write no readback/);
  expect(runSpy).not.toHaveBeenCalled();
});

test('a call fails if the lazily loaded module omits its handler', async () => {
  const { operator, world } = await bootWithLazyHandlers((context) => context.handle(readSyscall, { run }));
  expect((await operator.call(writeSyscall, {})).error.code).toBe('failed');
  expect(world.reportedErrors).toMatchObject([
    { message: expect.stringMatching(/do not include lazy.write/) },
  ]);
});

test('the first call skips the intent record if its lazily loaded handler sets runsWhenStorageFull', async () => {
  const { operator, world } = await bootWithLazyHandlers((context) =>
    context.handle(writeSyscall, { run, readback: () => true, runsWhenStorageFull: true }),
  );
  expect((await operator.call(writeSyscall, {})).ok).toBe(true);
  expect(world.log).not.toContain('intent');
});

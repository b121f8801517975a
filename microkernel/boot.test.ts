import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { bootStubKernel, createStubPlugin, createStubSyscall } from '../tests/support/stub-kernel.ts';
import { AgentConnections, boot, defineToken, Operator, Supervision } from './index.ts';

const [TokenA, TokenB] = [defineToken('a'), defineToken('b')];
const createProvider = (id, token, uses = []) =>
  createStubPlugin(id, { provides: { services: [token] }, uses: { services: uses } }, (context) =>
    context.provide(token, (consumer) => ({ for: consumer.id })),
  );
const bootWith = (...plugins) => boot({ name: 'test', plugins });
const read = createStubSyscall('toy.read');

test('each consumer’s instance of a service is constructed once, and disposed at stop', async () => {
  const disposedIds = [];
  const provider = createStubPlugin('p', { provides: { services: [TokenA] } }, (context) =>
    context.provide(TokenA, ({ id }) => ({ [Symbol.dispose]: () => disposedIds.push(id) })),
  );
  const consumer = createStubPlugin('q', { uses: { services: [TokenA] } }, (context) =>
    context.resolve(TokenA),
  );
  const os = await bootWith(provider, consumer);
  expect(os.service(TokenA)).toBe(os.service(TokenA));
  expect(disposedIds).toEqual([]);
  await os.stop();
  expect(disposedIds).toEqual(['host', 'q']);
  expect(os.find(TokenA)).toBeUndefined();
});

describe('boot rejects an invalid configuration and names the plugin', () => {
  const createSyscallProvider = (syscall) =>
    createStubPlugin('p', { provides: { syscalls: [syscall] } }, (context) =>
      context.handle(syscall, { run() {} }),
    );
  test.each([
    [
      'a second provider',
      [createProvider('p', TokenA), createProvider('q', TokenA)],
      /"q" provides the service "a", as "p" does/,
    ],
    [
      'a second plugin with the same id',
      [createStubPlugin('p'), createStubPlugin('p')],
      /"p" provides the id/,
    ],
    ['a provider of a kernel service', [createProvider('p', Operator)], /"p" provides .* as "kernel" does/],
    [
      'a factory that was not called',
      [createStubPlugin('p'), createStubPlugin],
      /plugins\[1\] is not a plugin/,
    ],
    [
      'a misspelt class',
      [createStubPlugin('p', { dataClasses: ['Private'] })],
      /"p" declares "Private", which is not one of public/,
    ],
    [
      'an unknown effect',
      [createSyscallProvider(createStubSyscall('toy.write', { effect: 'write' }))],
      /"p" declares "write"/,
    ],
    [
      'a cycle',
      [createProvider('p', TokenA, [TokenB]), createProvider('q', TokenB, [TokenA])],
      /"p" is in a dependency cycle: p → q → p/,
    ],
    [
      'an unmet service',
      [createProvider('p', TokenA, [TokenB])],
      /"p" uses the service "b", which no enabled plugin/,
    ],
    [
      'an unmet syscall',
      [createStubPlugin('p', { uses: { syscalls: [{ syscall: read, targets: [] }] } })],
      /"p" uses the syscall "toy.read"/,
    ],
    [
      'a syscall in an undeclared domain',
      [createSyscallProvider(createStubSyscall('x', { domains: ['network'] }))],
      /"p" does not declare "network"/,
    ],
    [
      'a syscall with an undeclared class',
      [createSyscallProvider(createStubSyscall('x', { dataClasses: ['private'] }))],
      /"p" does not declare "private"/,
    ],
    [
      'an input that ignores unknown fields',
      [createSyscallProvider(createStubSyscall('x', { input: z.object({}) }))],
      /"p" must give x a z.strictObject/,
    ],
    [
      'a durable syscall with no readback',
      [createSyscallProvider(createStubSyscall('x', { effect: 'durable' }))],
      /"p" gives x no readback/,
    ],
    [
      'clashing wire names',
      [
        createStubPlugin('p', {
          provides: { syscalls: [createStubSyscall('a.b'), createStubSyscall('a_b')] },
        }),
      ],
      /"p" provides the syscall "a_b"/,
    ],
    [
      'overlapping trees',
      [createStubPlugin('p', { trees: ['/a'] }), createStubPlugin('q', { trees: ['/a/b'] })],
      /"q" claims \/a\/b/,
    ],
    [
      'a declared service that is never provided',
      [createStubPlugin('p', { provides: { services: [TokenA] } })],
      /"p" declares "a" but did not provide it/,
    ],
    [
      'an undeclared service',
      [createStubPlugin('p', {}, (context) => context.provide(TokenA, () => 1))],
      /"p" provides "a" twice or without declaring/,
    ],
    [
      'an undeclared syscall',
      [createStubPlugin('p', {}, (context) => context.handle(read, {}))],
      /"p" provides "toy.read" twice or without/,
    ],
  ])('%s', async (_, plugins, message) => {
    await expect(bootWith(...plugins)).rejects.toThrow(message);
  });
});

test('a plugin resolves what its manifest declares, and nothing else', async () => {
  let context;
  const consumerPlugin = createStubPlugin(
    'user',
    { uses: { services: [TokenA] } },
    (pluginContext) => void (context = pluginContext),
  );
  await bootWith(consumerPlugin, createProvider('p', TokenA, [TokenB]), createProvider('q', TokenB));
  expect(context.resolve(TokenA)).toEqual({ for: 'user' });
  expect(context.resolve(TokenA)).toBe(context.resolve(TokenA));
  for (const token of [TokenB, Operator, Supervision, AgentConnections]) {
    expect(() => context.resolve(token)).toThrow(`The manifest of "user" does not use "${token.name}"`);
  }
});

test('a plugin calls what its manifest declares, on those targets, and nothing else', async () => {
  let client;
  const write = createStubSyscall('toy.write');
  const consumerPlugin = createStubPlugin(
    'user',
    { uses: { syscalls: [{ syscall: read, targets: ['/mine'] }] } },
    (context) => void (client = context.client),
  );
  const { world } = await bootStubKernel([read, write], {}, [consumerPlugin]);
  expect((await client.call(write, { paths: ['/mine'] })).error.code).toBe('no-capability');
  expect((await client.call(read, { paths: ['/mine', '/yours'] })).error.code).toBe('no-capability');
  expect(world.log).toEqual([]);
  expect(await client.call(read, { paths: ['/mine/a'] })).toEqual({ ok: true, value: { done: true } });
});

test('the global container stays empty, so two kernels share nothing', async () => {
  const [first, second] = [await bootWith(createProvider('p', TokenA)), await bootWith()];
  const { container } = await import('tsyringe');
  expect(container.isRegistered(TokenA.name) || container.isRegistered(Operator.name)).toBe(false);
  expect(first.service(TokenA)).toEqual({ for: 'host' });
  expect(() => second.service(TokenA)).toThrow('No running plugin provides "a"');
});

test('plugins start after their dependencies, and stop in reverse order even if one throws', async () => {
  const events = [];
  const createLoggingPlugin = (id, manifestFields, token) =>
    createStubPlugin(id, manifestFields, (context) => {
      events.push(`start ${id}`);
      if (token) context.provide(token, () => ({}));
      context.onStop(() => {
        events.push(`stop ${id}`);
        throw new Error('cleanup failed');
      });
    });
  const plugins = [
    createLoggingPlugin('high', { uses: { services: [TokenA] } }),
    createLoggingPlugin('low', { provides: { services: [TokenA] } }, TokenA),
  ];
  const os = await boot({ name: 'test', plugins, environment: { report() {} } });
  await Promise.all([os.stop(), os.stop()]);
  expect(events).toEqual(['start low', 'start high', 'stop high', 'stop low']);
  expect(() => os.service(TokenA)).toThrow('No running plugin');
});

test('a failed start stops the plugins that had started', async () => {
  let isStopped = false;
  const validPlugin = createStubPlugin('valid', {}, (context) => context.onStop(() => (isStopped = true)));
  const failingPlugin = createStubPlugin('broken', {}, () => Promise.reject(new Error('no disk')));
  await expect(bootWith(validPlugin, failingPlugin)).rejects.toThrow(
    'Plugin "broken" could not start: no disk',
  );
  expect(isStopped).toBe(true);
});

test('an optional service starts first if it is provided, and is undefined otherwise', async () => {
  const token = defineToken('maybe');
  const services = [];
  const consumerPlugin = createStubPlugin(
    'user',
    { uses: { optional: [token] } },
    (context) => void services.push(context.find(token)),
  );
  const provider = createStubPlugin('provider', { provides: { services: [token] } }, (context) =>
    context.provide(token, () => 'here'),
  );
  for (const plugins of [[consumerPlugin, provider], [consumerPlugin]])
    await (await boot({ name: 'toy', plugins })).stop();
  expect(services).toEqual(['here', undefined]);
  const undeclaredConsumer = createStubPlugin('stranger', {}, (context) => context.find(token));
  await expect(boot({ name: 'toy', plugins: [provider, undeclaredConsumer] })).rejects.toThrow(
    /does not use "maybe"/,
  );
});

test('a policy passed as a boot option is rejected, not ignored', async () => {
  await expect(boot({ name: 'test', plugins: [], policy: { rules: [] } })).rejects.toThrow(
    'boot() has no option "policy"',
  );
});

import { expect, test } from 'vitest';
import { bootStubKernel, createStubPlugin, createStubSyscall } from '../tests/support/stub-kernel.ts';
import { OsError } from './index.ts';

const read = createStubSyscall('toy.read');
const write = createStubSyscall('toy.write', { effect: 'durable' });
const askGate = () => ({ outcome: 'ask' });
const createThrower = (error) => () => {
  throw error;
};

async function bootWithApproval(handlers) {
  const kernel = await bootStubKernel([write], { 'toy.write': handlers });
  kernel.world.gate = askGate;
  return { ...kernel, agent: kernel.connect() };
}

test('a change is gated, approved, journalled, gated again and only then run', async () => {
  const { world, agent } = await bootWithApproval();
  expect(await agent.call('toy_write')).toEqual({ ok: true, value: { done: true } });
  expect(world.log).toEqual(['gate', 'ask', 'intent', 'gate', 'run', 'egress']);
  expect(world.journal).toEqual([
    { principal: 'agent', tool: 'toy.write', decision: 'approved', outcome: 'ok' },
  ]);
});

test.each([
  { revalidate: undefined, prepareCount: 2 },
  { revalidate: () => false, prepareCount: 2 },
  { revalidate: () => true, prepareCount: 1 },
])(
  'run and readback receive the approved plan, after $prepareCount prepare calls',
  async ({ revalidate, prepareCount }) => {
    const [preparedPlans, receivedPlans] = [[], []];
    const { agent } = await bootWithApproval({
      prepare: () => (preparedPlans.push({ version: preparedPlans.length }), preparedPlans.at(-1)),
      revalidate,
      run: (_input, _call, plan) => (receivedPlans.push(plan), { done: true }),
      readback: (_output, _input, _call, plan) => (receivedPlans.push(plan), true),
    });
    expect((await agent.call('toy.write')).ok).toBe(true);
    expect(preparedPlans).toHaveLength(prepareCount);
    expect(receivedPlans).toEqual([{ version: 0 }, { version: 0 }]);
  },
);

test('a plan whose version and payload changed during approval is stale', async () => {
  let version = 0;
  const { agent, world } = await bootWithApproval({
    prepare: () => ({ version, payload: { version } }),
    revalidate: (plan) => plan.version === version,
  });
  world.approve = async () => (version++, 'approved');
  expect((await agent.call('toy.write')).error.code).toBe('stale');
  expect(world.log).not.toContain('run');
});

test('prepare runs in the same task as isDiscardOnly', async () => {
  const steps = [];
  const { agent } = await bootWithApproval({
    isDiscardOnly: () => (queueMicrotask(() => steps.push('microtask')), true),
    prepare: () => (steps.push('prepare'), {}),
  });
  await agent.call('toy.write');
  expect(steps).toEqual(['prepare', 'microtask']);
});

test.each(['firewall', 'approver'])(
  'without the %s, agents and apps reach no handler',
  async (missingSupervisor) => {
    let appClient;
    const app = createStubPlugin(
      'app',
      { kind: 'app', uses: { syscalls: [{ syscall: read, targets: ['*'] }] } },
      ({ client }) => void (appClient = client),
    );
    const { world, connect, detach } = await bootStubKernel([read], {}, [app]);
    expect((await appClient.call(read, {})).ok).toBe(true);
    expect(world.log.splice(0)).toEqual(['gate', 'run', 'egress']);
    detach[missingSupervisor]();
    expect((await connect().call(read, {})).error.code).toBe('unavailable');
    expect((await appClient.call(read, {})).error.code).toBe('unavailable');
    expect(world.log.filter((step) => step !== 'egress')).toEqual([]);
  },
);

test.each([
  ['an unknown field', 'toy.read', { extra: 1 }, 'invalid-input', /extra/],
  ['a wrong type', 'toy.read', { paths: [1] }, 'invalid-input', /paths\[0\]/],
  ['a function', 'toy.read', { paths: () => {} }, 'invalid-input', /plain data/],
  ['a Map', 'toy.read', { paths: new Map() }, 'invalid-input', /plain data/],
  ['an own __proto__', 'toy.read', JSON.parse('{"__proto__":{"paths":[]}}'), 'invalid-input', /__proto__/],
  [
    'a circular array',
    'toy.read',
    { paths: ((list) => (list.push(list), list))([]) },
    'invalid-input',
    /circular reference/,
  ],
  ['null', 'toy.read', null, 'invalid-input', /expected object/],
  ['an unknown tool', 'toy.eval', {}, 'not-found', /"toy.eval".*toy.read/],
  ['no tool', undefined, {}, 'not-found', /no tool named/],
])('%s is a coded error that names the cause', async (_, name, input, code, message) => {
  const { world, connect } = await bootStubKernel([read]);
  expect((await connect().call(name, input)).error).toEqual({
    code,
    message: expect.stringMatching(message),
  });
  expect(world.log.filter((step) => step !== 'egress')).toEqual([]);
  expect(world.journal[0].tool).toMatch(/^(toy\.read|\(unknown\))$/);
});

test('input above the kernel’s limits is rejected by size, without being read', async () => {
  const agent = (await bootStubKernel([read])).connect();
  let readCount = 0;
  const list = Object.defineProperty(Array(2 ** 32 - 1), 0, { get: () => readCount++ });
  // Never written, so its pages are not allocated unless it is copied.
  const bytes = new Uint8Array(2 ** 32);
  const exponentialList = Array.from({ length: 64 }).reduce((inner) => [inner, inner], []);
  for (const paths of [list, bytes, exponentialList])
    expect((await agent.call(read, { paths })).error).toEqual({
      code: 'limit',
      message: expect.stringMatching(/holds at most/),
    });
  expect(readCount).toBe(0);
});

test('the error for an unknown tool suggests a retry if the caller has a grant for its family', async () => {
  const agent = (await bootStubKernel([read])).connect([{ syscall: 'plugin', targets: ['*'] }]);
  expect((await agent.call('plugin_notes_add')).error.message).toMatch(/try again/);
  expect((await agent.call('other_notes_add')).error.message).not.toMatch(/try again/);
});

test('a plan with a misspelt data class fails, and does not count as public', async () => {
  const { world, connect } = await bootStubKernel([read], {
    'toy.read': { prepare: () => ({ dataClass: 'privat' }) },
  });
  expect((await connect().call(read, {})).error.code).toBe('failed');
  expect(world.reportedErrors).toEqual([new TypeError('"privat" is not a data class.')]);
  expect(world.log).not.toContain('run');
});

test('the handler receives a copy of the input that neither the caller nor the approver can mutate', async () => {
  let received;
  const { world, agent } = await bootWithApproval({ run: (input) => ((received = input), { done: true }) });
  const input = { paths: ['/a'] };
  world.approve = async (request) => (input.paths.push('/b'), request.payload.paths.push('/c'), 'approved');
  await agent.call(write, input);
  expect(received).toEqual({ paths: ['/a'] });
});

test.each([
  ['the payload changes', ({ plan }) => (plan.payload = 2), 'stale'],
  ['the grant is revoked', ({ agent }) => agent.grants[0].revoke(), 'no-capability'],
  [
    'a gate starts to deny',
    ({ world }) => (world.gate = () => ({ outcome: 'deny', reason: 'no' })),
    'denied',
  ],
  ['the firewall stops', ({ detach }) => detach.firewall(), 'unavailable'],
  ['the agent disconnects', ({ agent }) => agent.close(), 'cancelled'],
])('an approval does not count if %s while the operator decides', async (_, applyChange, code) => {
  const plan = { payload: 1 };
  const kernel = await bootWithApproval({ prepare: () => ({ ...plan }) });
  kernel.world.approve = async () => (applyChange({ ...kernel, plan }), 'approved');
  expect((await kernel.agent.call(write, {})).error.code).toBe(code);
  expect(kernel.world.log).not.toContain('run');
});

test('each call is asked about anew, and different payloads have different digests', async () => {
  const { world, agent } = await bootWithApproval();
  const digests = [];
  world.approve = async ({ digest }) => (digests.push(digest), 'approved');
  for (const paths of [['/a'], ['/a'], ['/b']]) await agent.call(write, { paths });
  expect(digests).toHaveLength(3);
  expect(new Set(digests).size).toBe(2);
});

test('cancellation ends the call even if the approver never responds', async () => {
  const { world, agent } = await bootWithApproval();
  const controller = new AbortController();
  world.approve = () => (controller.abort(), new Promise(() => {}));
  expect((await agent.call(write, {}, { signal: controller.signal })).error.code).toBe('cancelled');
});

test('nothing runs if its intent cannot be made durable', async () => {
  const { world, agent } = await bootWithApproval();
  world.intent = createThrower(new OsError('limit', 'full'));
  expect((await agent.call(write, {})).error.code).toBe('limit');
  expect(world.log).not.toContain('run');
});

test.each([
  ['a readback that disagrees', { readback: () => false }, 'outcome-unknown'],
  [
    'a readback that throws',
    { readback: createThrower(new OsError('corrupt', 'SECRET')) },
    'outcome-unknown',
  ],
  ['a crash in the handler', { run: createThrower(new Error('SECRET')) }, 'outcome-unknown'],
  ['an output of the wrong shape', { run: () => ({ done: true, extra: 'SECRET' }) }, 'outcome-unknown'],
  ['a crash before it runs', { prepare: createThrower(new Error('SECRET')) }, 'failed'],
  ['a refusal by the handler', { run: createThrower(new OsError('conflict', 'taken')) }, 'conflict'],
])('%s is never a success, and leaks nothing', async (_, handler, code) => {
  const { error } = await (await bootWithApproval(handler)).agent.call(write, {});
  expect(error.code).toBe(code);
  expect(error.message).not.toContain('SECRET');
});

test('the egress check uses the data class that the handler set, for both results and errors', async () => {
  const run = ({ paths }, call) => (
    call.classify('private'),
    paths.length > 0 ? createThrower(new OsError('not-found', 'SECRET'))() : { done: true }
  );
  const { world, connect } = await bootStubKernel([read], { 'toy.read': { run } });
  world.egress = (_, dataClass) =>
    dataClass === 'private' && createThrower(new OsError('denied', 'withheld'))();
  for (const paths of [[], ['/a']])
    expect((await connect().call(read, { paths })).error).toEqual({ code: 'denied', message: 'withheld' });
});

test('a repeated requestId returns the first result, even while that is pending', async () => {
  const { world, agent, connect } = await bootWithApproval();
  const results = await Promise.all([
    agent.call(write, {}, { requestId: 'r' }),
    agent.call('toy_write', {}, { requestId: 'r' }),
  ]);
  expect(results[1]).toEqual(results[0]);
  expect(world.log.filter((step) => step === 'run')).toHaveLength(1);
  expect((await agent.call('toy.other', {}, { requestId: 'r' })).error.code).toBe('conflict');
  await connect().call(write, {}, { requestId: 'r' });
  expect(world.log.filter((step) => step === 'run')).toHaveLength(2);
});

test('a handler’s own calls use its plugin’s capabilities and keep the agent in the journal', async () => {
  const outer = createStubSyscall('toy.outer');
  const middle = createStubPlugin(
    'middle',
    { provides: { syscalls: [outer] }, uses: { syscalls: [{ syscall: read, targets: ['/a'] }] } },
    (context) =>
      context.handle(outer, {
        run: async (_, call) => ({ done: (await call.client.call(read, { paths: ['/a'] })).ok }),
      }),
  );
  const { world, connect } = await bootStubKernel([read], {}, [middle]);
  expect((await connect([{ syscall: 'toy.outer', targets: ['*'] }]).call(outer, {})).value).toEqual({
    done: true,
  });
  expect(world.journal[0]).toEqual({
    principal: 'middle',
    origin: 'agent',
    tool: 'toy.read',
    decision: 'trusted',
    outcome: 'ok',
  });
});

test('stopping cancels pending calls and rejects new ones', async () => {
  const { os, world, agent } = await bootWithApproval();
  const approvalRequested = new Promise(
    (resolve) => (world.approve = () => (resolve(), new Promise(() => {}))),
  );
  const pendingCall = agent.call(write, {});
  await approvalRequested;
  await os.stop();
  expect([(await pendingCall).error.code, (await agent.call(write, {})).error.code]).toEqual([
    'cancelled',
    'cancelled',
  ]);
});

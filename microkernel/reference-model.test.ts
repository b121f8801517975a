import { posix } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { bootStubKernel, createStubSyscall } from '../tests/support/stub-kernel.ts';

const SYSCALLS = [
  createStubSyscall('read'),
  createStubSyscall('write', { effect: 'durable' }),
  createStubSyscall('keep', { effect: 'durable', alwaysAsks: true }),
  createStubSyscall('configure', { operatorOnly: true }),
];

/** The reference model: the outcome expected of the kernel, computed with none of its code. */
function getExpectedOutcome({
  operator,
  name,
  paths,
  planTargets,
  grants,
  gateOutcomes,
  response,
  running,
  delayMs,
}) {
  const syscall = SYSCALLS.find((candidate) => candidate.name === name);
  const normalise = (target) => (target.startsWith('/') ? posix.resolve(target) : target);
  const isWithinScope = (scope, target) =>
    scope === '*' ||
    scope === target ||
    target.startsWith(scope === '/' ? '/' : scope.endsWith(':*') ? scope.slice(0, -1) : `${scope}/`);
  const hasCapability = (now) => {
    const scopes = grants
      .filter((grant) => grant.syscall === name && !grant.revoked && grant.expiresAt > now)
      .flatMap((grant) => grant.targets);
    const isCovered = [...paths, ...planTargets].every((target) =>
      scopes.some((scope) => isWithinScope(normalise(scope), normalise(target))),
    );
    return operator || (!syscall.operatorOnly && scopes.length > 0 && isCovered);
  };
  if (!syscall) return 'not-found';
  if (!operator && running !== 'both') return 'unavailable';
  if (!hasCapability(0)) return 'no-capability';
  if (!operator && (gateOutcomes.includes('deny') || gateOutcomes.includes('throw'))) return 'denied';
  if (!syscall.alwaysAsks && (operator || !gateOutcomes.includes('ask'))) return 'ok';
  if (running === 'firewall') return 'unavailable';
  if (response === 'denied') return 'denied';
  return hasCapability(delayMs) ? 'ok' : 'no-capability';
}

const createBiasedArbitrary = (commonValue, ...rareValues) =>
  fc.oneof(
    { arbitrary: fc.constant(commonValue), weight: 6 },
    { arbitrary: fc.constantFrom(...rareValues), weight: 1 },
  );
const path = fc
  .array(fc.constantFrom('a', 'a', 'ab', 'b', '..', '.', ''), { maxLength: 3 })
  .map((segments) => `/${segments.join('/')}`);
const target = fc.oneof(path, fc.constantFrom('app:x', 'app:xy', 'shell:x'));
const names = SYSCALLS.map(({ name }) => name);
const scenario = fc.constantFrom(...names, 'read', 'write', 'missing').chain((name) =>
  fc.record({
    name: fc.constant(name),
    operator: createBiasedArbitrary(false, true),
    paths: fc.array(target, { maxLength: 2 }),
    planTargets: fc.array(target, { maxLength: 1 }),
    grants: fc.array(
      fc.record({
        syscall: createBiasedArbitrary(name, ...names),
        targets: fc.array(fc.oneof(target, fc.constantFrom('*', '/', 'app:*')), { maxLength: 3 }),
        expiresAt: fc.constantFrom(Infinity, Infinity, 5, 0),
        revoked: createBiasedArbitrary(false, true),
      }),
      { maxLength: 5 },
    ),
    gateOutcomes: fc.array(fc.constantFrom('pass', 'pass', 'pass', 'ask', 'ask', 'deny', 'throw'), {
      minLength: 1,
      maxLength: 3,
    }),
    response: fc.constantFrom('approved', 'allowance', 'denied'),
    running: createBiasedArbitrary('both', 'firewall', 'approver'),
    delayMs: fc.constantFrom(0, 10),
  }),
);

test(
  'the dispatcher agrees with the reference model on 10,000 random cases',
  { timeout: 120_000 },
  async () => {
    const outcomeCounts = {};
    const checkScenario = async (testCase) => {
      const prepare = () => ({ targets: testCase.planTargets });
      const kernel = await bootStubKernel(
        SYSCALLS,
        Object.fromEntries(names.map((name) => [name, { prepare }])),
      );
      const { world, supervision } = kernel;
      const [firstGate, ...otherGates] = testCase.gateOutcomes.map(
        (gateOutcome) => () =>
          gateOutcome === 'throw'
            ? Promise.reject(new Error('gate'))
            : { outcome: gateOutcome, reason: 'no' },
      );
      world.gate = firstGate;
      for (const gate of otherGates) supervision.addGate(gate);
      world.approve = async () => ((world.now = testCase.delayMs), testCase.response);
      if (testCase.running !== 'both')
        kernel.detach[testCase.running === 'firewall' ? 'approver' : 'firewall']();
      const agent = kernel.connect(testCase.grants);
      testCase.grants.forEach(({ revoked }, index) => revoked && agent.grants[index].revoke());

      const result = await (testCase.operator ? kernel.operator : agent).call(testCase.name, {
        paths: testCase.paths,
      });
      const outcome = result.ok ? 'ok' : result.error.code;
      outcomeCounts[outcome] = (outcomeCounts[outcome] ?? 0) + 1;
      expect(outcome).toBe(getExpectedOutcome(testCase));
      expect(world.log.includes('run')).toBe(result.ok);
      // No agent's call reaches a handler before the firewall's gate has evaluated it.
      expect(world.log.slice(0, world.log.indexOf('run') + 1).includes('gate')).toBe(
        result.ok && !testCase.operator,
      );
    };
    await fc.assert(fc.property(scenario, checkScenario), {
      numRuns: 10_000,
      seed: Number(process.env.SEED ?? 1),
    });
    // Each outcome must occur often, or agreement with the model would prove little.
    for (const outcome of ['ok', 'denied', 'no-capability', 'unavailable', 'not-found'])
      expect(outcomeCounts[outcome]).toBeGreaterThan(500);
  },
);

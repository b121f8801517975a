import { expect, test } from 'vitest';
import { LoopGuard } from './loop-guard.ts';

const OK_OUTCOME = { result: { ok: true, value: {} } };
const createFailedOutcome = (code, decision) => ({
  result: { ok: false, error: { code, message: '' } },
  decision,
});

function createCallSimulator() {
  const guard = new LoopGuard();
  return (input, outcome = OK_OUTCOME, callCount = 1) => {
    for (let index = 0; index < callCount; index++) {
      guard.assertCallAllowed('tool', input);
      guard.recordOutcome('tool', input, outcome);
    }
  };
}

test('a denied call cannot be repeated, regardless of key order', () => {
  const simulateCall = createCallSimulator();
  simulateCall({ a: 1, b: 2 }, createFailedOutcome('denied'));
  simulateCall('other');
  expect(() => simulateCall({ b: 2, a: 1 })).toThrow('repeated a call that was denied');
});

test('the third denial ends the run', () => {
  const simulateCall = createCallSimulator();
  simulateCall(1, createFailedOutcome('denied'));
  simulateCall(2, createFailedOutcome('no-capability'));
  simulateCall(3, createFailedOutcome('stale'));
  expect(() => simulateCall(4, createFailedOutcome('denied'))).toThrow('kept making calls that were denied');
});

test.each([OK_OUTCOME, createFailedOutcome('stale')])(
  'an identical call is allowed three times, and the fourth throws: %j',
  (outcome) => {
    const simulateCall = createCallSimulator();
    simulateCall('same', outcome, 3);
    simulateCall('other', createFailedOutcome('stale'));
    expect(() => simulateCall('same', outcome)).toThrow('the same call 3 times');
  },
);

test('two alternating calls are detected as a loop', () => {
  const simulateCall = createCallSimulator();
  expect(() => 'abababab'.split('').forEach((input) => simulateCall(input))).toThrow('without progress');
});

test('a new success or an approval is progress', () => {
  const simulateCall = createCallSimulator();
  simulateCall('look', OK_OUTCOME, 3);
  simulateCall('new');
  simulateCall('look', OK_OUTCOME, 3);
  simulateCall('asks', createFailedOutcome('stale', 'approved'), 5);
  simulateCall('look', OK_OUTCOME, 3);
  expect(() => simulateCall('look')).toThrow('without progress');
});

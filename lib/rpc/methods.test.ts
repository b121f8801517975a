import { expect, test, vi } from 'vitest';
import { OsError } from '../../microkernel/index.ts';
import { dispatchRequest } from './methods.ts';

const toFailure = ({ code, message }) => ({ code, message });

test('a method runs synchronously, with the parsed arguments', async () => {
  const add = vi.fn<(first: number, second: number) => number>((first, second) => first + second);
  const parseArguments = (_method, args) => args.map(Number);
  const response = dispatchRequest({ add }, ['add', '1', '2'], { toFailure, parseArguments });
  expect(add).toHaveBeenCalledWith(1, 2);
  expect(await response).toEqual({ ok: true, value: 3 });
});

test.each([['constructor'], ['__proto__'], ['toString'], ['missing'], [7], [['add']], [undefined]])(
  'the method name %j is not found',
  async (method) => {
    expect(
      await dispatchRequest({ add: vi.fn<() => void>(), 7: vi.fn<() => void>() }, [method], { toFailure }),
    ).toMatchObject({
      ok: false,
      error: { code: 'not-found' },
    });
  },
);

test('invalid arguments never reach the method', async () => {
  const add = vi.fn<() => void>();
  const parseArguments = () => {
    throw new OsError('invalid-input', 'first: expected a number');
  };
  const { error } = await dispatchRequest({ add }, ['add', null], { toFailure, parseArguments });
  expect([error.code, add.mock.calls]).toEqual(['invalid-input', []]);
});

test('a rejection becomes a failure with its code', async () => {
  const write = () => Promise.reject(new OsError('stale', 'The revision changed.'));
  expect(await dispatchRequest({ write }, ['write'], { toFailure })).toEqual({
    ok: false,
    error: { code: 'stale', message: 'The revision changed.' },
  });
});

import { expect, test } from 'vitest';
import { CapabilitySet, normaliseTarget } from './index.ts';

function createGrant(targets, expiresAt) {
  const clock = { now: 0 };
  const capabilities = new CapabilitySet(() => clock.now);
  const grant = capabilities.grant({ syscall: 'read', targets, expiresAt });
  return {
    set: capabilities,
    grant,
    clock,
    allows: (target) => capabilities.allows('read', normaliseTarget(target)),
  };
}

test.each([
  ['/user/a/', '/user/a', true],
  ['/user/a/', '/user/a/b/c.txt', true],
  ['/user/a/', '/user//a/./b', true],
  ['/user/a/', '/user/a/../b', false],
  ['/user/a/', '/user/ab', false],
  ['/user/a/', '/user', false],
  ['/', 'app:shop', false],
  ['app:*', 'app:shop', true],
  ['app:*', 'shell:desktop', false],
  ['app:shop', 'app:shop2', false],
  ['app:shop', 'app:*', false],
  ['*', '/anything', true],
])('a grant for %s and a request for %s: %s', (scope, target, expected) => {
  expect(createGrant([scope]).allows(target)).toBe(expected);
});

test('an empty set of targets grants nothing', () => {
  const { set: capabilities, allows } = createGrant([]);
  expect([capabilities.hasGrant('read'), allows('/'), allows('*')]).toEqual([false, false, false]);
});

test('a grant expires at expiresAt', () => {
  const { set: capabilities, clock, allows } = createGrant(['/a'], 10);
  clock.now = 9;
  expect(allows('/a')).toBe(true);
  clock.now = 10;
  expect([allows('/a'), capabilities.hasGrant('read')]).toEqual([false, false]);
});

test('a grant can be narrowed and revoked, but never widened or restored', () => {
  const { grant, clock, allows } = createGrant(['/a'], 10);
  grant.narrow({ targets: ['/a/b'], expiresAt: 99 });
  expect([allows('/a/b/c'), allows('/a/c')]).toEqual([true, false]);
  expect(() => grant.narrow({ targets: ['/a'] })).toThrow('can only shrink');
  clock.now = 10;
  expect(allows('/a/b')).toBe(false);
  clock.now = 0;
  grant.revoke();
  expect(allows('/a/b')).toBe(false);
  expect(() => grant.narrow({ targets: ['/a/b'] })).toThrow('can only shrink');
});

import { expect, test } from 'vitest';
import { createStubPlugin, createStubSyscall } from '../../../tests/support/stub-kernel.ts';
import { Operator } from '../../../microkernel/index.ts';
import { describeAuthorityGrowth, getAuditFlags, toDeclaredAuthority } from '../contract.ts';

const [read, wipe] = [
  createStubSyscall('a.read'),
  createStubSyscall('a.wipe', { effect: 'durable', risk: 'high', operatorOnly: true }),
];
const faculty = { name: 'a', targets: ['/user/a'], allow: [read], ask: [wipe] };
const BASE_MANIFEST = {
  kind: 'app',
  provides: { syscalls: [read, wipe], faculties: [faculty] },
  uses: { syscalls: [{ syscall: read, targets: ['/user/a'] }] },
};
const createDeclaration = (overrides = {}) =>
  toDeclaredAuthority(createStubPlugin('a', { ...BASE_MANIFEST, ...overrides }).manifest);
const withWipe = (overrides) => ({
  provides: { ...BASE_MANIFEST.provides, syscalls: [read, { ...wipe, ...overrides }] },
});
const withFaculty = (overrides) => ({
  provides: { ...BASE_MANIFEST.provides, faculties: [{ ...faculty, ...overrides }] },
});

test.each([
  ['calls without gates', { kind: 'plugin' }],
  ['holds the network domain', { domains: ['files', 'network'] }],
  ['handles private data', { dataClasses: ['operator', 'private'] }],
  ['owns /system/a', { trees: ['/system/a'] }],
  ['uses the service kernel.operator', { uses: { ...BASE_MANIFEST.uses, optional: [Operator] } }],
  ['uses a.read on /user', { uses: { syscalls: [{ syscall: read, targets: ['/user'] }] } }],
  [
    'uses a.read on /user/a/../b',
    { uses: { syscalls: [{ syscall: read, targets: ['/user/a', '/user/a/../b'] }] } },
  ],
  ['provides a.wipe, which now can be called by others than the operator', withWipe({ operatorOnly: false })],
  ['provides a.wipe, which now is rated below high risk', withWipe({ risk: 'medium' })],
  ['provides a.wipe, which now goes as far as the external effect', withWipe({ effect: 'external' })],
  [
    'provides the Faculty a, which now allows a.wipe without asking',
    withFaculty({ allow: [read, wipe], ask: [] }),
  ],
  ['provides the Faculty a, which now reaches *', withFaculty({ targets: ['*'] })],
])('authority growth reports "%s", and the reverse comparison reports nothing', (expectedLine, overrides) => {
  expect([
    describeAuthorityGrowth(createDeclaration(), createDeclaration(overrides)),
    describeAuthorityGrowth(createDeclaration(overrides), createDeclaration()),
  ]).toEqual([[expectedLine], []]);
});

test.each([
  [/private data while it holds network/, { domains: ['network'], dataClasses: ['private'], uses: {} }],
  [/Reads files while it holds network/, { domains: ['files', 'network'] }],
  [/calls as the operator/, { uses: { services: [Operator] } }],
  [/a\.read on everything/, { uses: { syscalls: [{ syscall: read, targets: ['/'] }] } }],
  [
    /a\.wipe, a high-risk call, with no gate/,
    { kind: 'plugin', uses: { syscalls: [{ syscall: wipe, targets: ['/user/a'] }] } },
  ],
  [/allows a\.wipe without asking/, withFaculty({ allow: [wipe], ask: [] })],
])('%s is flagged', (flag, overrides) => {
  expect([getAuditFlags(createDeclaration(overrides), []), getAuditFlags(createDeclaration(), [])]).toEqual([
    [expect.stringMatching(flag)],
    [],
  ]);
});

test('listing a previously unlisted Faculty counts as authority growth', () => {
  expect(
    describeAuthorityGrowth(createDeclaration(withFaculty({ unlisted: true })), createDeclaration()),
  ).toEqual([expect.stringContaining('open to outside agents')]);
});

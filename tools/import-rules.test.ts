import { expect, test } from 'vitest';
import { findViolatedRule } from './import-rules.js';

test.each([
  ['microkernel/boot.ts', 'lib/text/text.ts', false],
  ['lib/text/text.ts', 'microkernel/index.ts', false],
  ['plugins/storage/index.ts', 'apps/desktop/contract.ts', false],
  ['plugins/models/index.ts', 'plugins/storage/index.ts', false],
  ['plugins/models/index.ts', 'microkernel/dispatcher.ts', false],
  ['plugins/live-patch/engine/surface.ts', 'microkernel/index.ts', false],
  ['plugins/live-patch/engine/surface.ts', 'plugins/storage/contract.ts', false],
  ['plugins/live-patch/engine/surface.ts', 'plugins/live-patch/ledger/ledger.ts', false],
  ['apps/dashboard/index.ts', 'plugins/storage/index.ts', false],
  ['plugins/models/index.ts', 'plugins/storage/contract.ts', true],
  ['plugins/live-patch/engine/surface.ts', 'lib/text/text.ts', true],
  ['apps/desktop/enabled.ts', 'plugins/storage/index.ts', true],
  ['apps/cli/index.ts', 'plugins/live-patch/records.ts', true],
])('%s importing %s is allowed: %s', (from, to, allowed) => {
  expect(findViolatedRule(from, to) === undefined).toBe(allowed);
});

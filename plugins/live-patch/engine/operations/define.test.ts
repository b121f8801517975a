import { expect, test, vi } from 'vitest';
import { bootWithSurface, matchFailure, mountHtml } from '../../../../tests/support/browser-os.ts';
import { registerCleanup } from '../../../../tests/support/cleanup.ts';
import { getEditor } from '../editor.ts';
import { LiveSurface } from '../surface.ts';
import { OPERATION_NAMES } from './operations.ts';

// The only change to the product: one more entry in the list of definitions.
vi.mock('./definitions/index.ts', async (importOriginal) => {
  const { OPERATION_DEFINITIONS } = await importOriginal();
  const { setTooltip } = await import('../../../../tests/support/set-tooltip.ts');
  return { OPERATION_DEFINITIONS: [...OPERATION_DEFINITIONS, setTooltip] };
});

const PAGE = '<h1 data-live-region="title" title="Old tip">Sales</h1>';
const SET_TOOLTIP = { op: 'set-tooltip', region: 'title', text: 'New tip' };

test('one definition gives an operation its schema, card, execution, replay and rollback', async () => {
  const first = await bootWithSurface(PAGE);
  expect(OPERATION_NAMES).toContain('set-tooltip');
  expect(await first.stage({ ...SET_TOOLTIP, text: 7 })).toEqual(matchFailure('invalid-input', /text/));
  const patchId = await first.keep(SET_TOOLTIP);
  expect(first.world.approvalRequests.at(-1).changes).toContainEqual({
    label: expect.stringMatching(/^Tooltip of /),
    before: 'Old tip',
    after: 'New tip',
  });

  const { $, undo } = await first.restart();
  expect($('h1').title).toBe('New tip');
  await undo(patchId);
  expect($('h1').title).toBe('Old tip');
});

test('an operation that declares no traits is rejected on the root, and drifts with its target’s content', async () => {
  const { $, stage, keep, health } = await bootWithSurface(PAGE);
  expect(await stage({ op: 'set-tooltip', selector: ':scope', text: 'Tip' })).toEqual(
    matchFailure('protected', /root/),
  );
  const patchId = await keep(SET_TOOLTIP);
  $('h1').textContent = 'Costs';
  expect(await health(patchId)).toBe('drifted');
});

test('an operation that declares no traits is rejected in a browser tab', () => {
  const listeners = { onHealthChange: () => {}, onControlEvent: () => {} };
  const surface = new LiveSurface(mountHtml(PAGE), { lastRef: 0 }, listeners);
  registerCleanup(() => surface.dispose());
  const compile = (operation) => getEditor(surface).compile([operation], true);
  expect(compile({ ...SET_TOOLTIP, op: 'set-text' }).changes).toHaveLength(1);
  expect(() => compile(SET_TOOLTIP)).toThrow(/a browser tab takes only/);
});

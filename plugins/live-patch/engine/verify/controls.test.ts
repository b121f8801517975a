import { expect, test } from 'vitest';
import { userEvent } from 'vitest/browser';
import { unwrap } from '../../../../microkernel/index.ts';
import { appendMarkup, bootWithSurface } from '../../../../tests/support/browser-os.ts';
import { EventJournal } from '../../ledger/event-journal.ts';

const CONTROLS = `
  <button class="go" data-live-event="report.open" data-live-payload='{"id":7}'>Open</button>
  <form class="ours" data-live-event="filter.apply">
    <label><input type="checkbox" data-live-field="late">Late</label>
    <input type="radio" name="size" value="large" data-live-field="size">
    <select data-live-field="sort"><option>Name</option><option>Date</option></select>
    <button class="submit">Apply</button>
  </form>`;

async function bootWithControls(page = '<div id="bar"></div>') {
  const system = await bootWithSurface(page);
  const patchId = await system.keep(appendMarkup('#bar', CONTROLS));
  return {
    ...system,
    patchId,
    events: async (query) => unwrap(await system.agent.call('live.events', query)).events,
  };
}

test('a user’s clicks, changes and submits are recorded as typed events', async () => {
  const { $, events, patchId } = await bootWithControls();
  await userEvent.click($('.go'));
  await userEvent.click($('label'));
  await userEvent.click($('.submit'));
  const recorded = await events();
  expect(recorded).toMatchObject([
    {
      type: 'click',
      name: 'report.open',
      payload: { id: 7 },
      patchId,
      surfaceId: 'app:test',
      authoritative: false,
    },
    { type: 'change', name: 'filter.apply', fields: { late: true, sort: 'Name' }, authoritative: false },
    { type: 'submit', name: 'filter.apply', authoritative: false },
  ]);
  expect(await events({ after: recorded[1].sequence })).toEqual([recorded[2]]);
  expect(await events({ surfaceId: 'app:other' })).toEqual([]);
});

test('scripted events are not recorded, even if isTrusted is true', async () => {
  const { $, events } = await bootWithControls();
  await userEvent.click($('.go'));
  $('.ours').requestSubmit();
  for (const selector of ['.go', 'label', '[type="radio"]', '.submit']) $(selector).click();
  $('select').dispatchEvent(new Event('change', { bubbles: true }));
  expect((await events()).map(({ name }) => name)).toEqual(['report.open']);
});

test('a host element cannot spoof a generated control, and a rollback removes the patch’s controls', async () => {
  const { $, events, undo, patchId } = await bootWithControls(
    '<div id="bar"></div><button id="host" data-live-event="fake">Host</button>',
  );
  await userEvent.click($('#host'));
  await undo(patchId);
  expect([await events(), $('.go')]).toEqual([[], null]);
});

test('generated controls do not submit a host form, join it, or trigger its handlers', async () => {
  const { $, root } = await bootWithControls(
    '<form id="pay"><input type="radio" name="size" value="small" checked><div id="bar"></div></form>',
  );
  const receivedEventTypes = [];
  for (const type of ['click', 'change', 'submit', 'pointerdown', 'mouseup'])
    root.addEventListener(type, (event) => (event.preventDefault(), receivedEventTypes.push(type)));
  for (const selector of ['.go', '.ours [type="radio"]', '.submit']) await userEvent.click($(selector));
  expect([receivedEventTypes, [...new FormData($('#pay'))]]).toEqual([[], [['size', 'small']]]);
});

test('a control keeps its state when the host re-renders its parent', async () => {
  const { $ } = await bootWithControls();
  await userEvent.click($('label'));
  $('#bar').replaceChildren();
  await expect.poll(() => $('[type="checkbox"]')?.checked).toBe(true);
});

test('the journal keeps the latest 200 events', () => {
  const journal = new EventJournal();
  for (let count = 0; count < 250; count++) journal.add({ name: 'a' });
  expect([journal.listAfter(0).length, journal.listAfter(0)[0].sequence]).toEqual([200, 51]);
});

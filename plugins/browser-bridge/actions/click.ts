import * as z from 'zod';
import { defineElementAction } from './define.ts';

const NEW_TAB_NOTICE = 'It asks for a new tab, which the browser may block, and which is not shared.';

export const click = defineElementAction({
  kind: 'click',
  summary:
    'Click a ref from a snapshot, once the operator approves. Returns what changed at once; use browser_wait for what is slower. A checkbox’s state is never shown, so give the one you want as "checked".',
  fields: { checked: z.boolean().optional() },
  validate({ checked }, target) {
    if (checked !== undefined && !target.isChecked)
      throw target.createInputError('"checked" is only for a checkbox, a radio button or a switch.');
  },
  describe: ({ checked }, { name }) => ({
    summary: `${checked === undefined ? 'Click' : checked ? 'Tick' : 'Untick'} ${name}`,
  }),
  getFormAction: (_input, target) => target.getFormAction('click'),
  execute({ checked }, { element, isChecked }, driver) {
    if (isChecked && checked === isChecked()) return { isSkipped: true, readback: () => ({ checked }) };
    const opensTab = driver.click() && element.closest('a[href][target="_blank" i]') !== null;
    if (isChecked) return { readback: () => ({ checked: isChecked() }) };
    return opensTab ? { notice: NEW_TAB_NOTICE } : {};
  },
});

import * as z from 'zod';
import { yieldToEventLoop } from '../../../lib/async/next-task.ts';
import { pluralize } from '../../../lib/text/text.ts';
import { MAX_TYPED_CHARACTERS } from '../limits.ts';
import { defineElementAction, type ActionTarget } from './define.ts';

export const type = defineElementAction({
  kind: 'type',
  summary:
    'Replace a field’s text, or choose a select’s option by its label, once the operator approves. "submit" presses Enter. Never a password or payment field.',
  fields: { text: z.string().max(MAX_TYPED_CHARACTERS), submit: z.boolean().optional() },
  defaults: { submit: false },
  validate: ({ text }, target) => target.validateText(text),
  validateApproved: ({ text }, target) => target.requireAllowedValue(text),
  describe({ text, submit }, target) {
    const summary =
      target.element instanceof HTMLSelectElement
        ? `Choose an option of ${target.name}`
        : `Replace what is in ${target.name} with ${pluralize(text.length, 'character')}`;
    return {
      summary: submit ? `${summary}, and press Enter` : summary,
      changes: [{ label: getTextLabel(target, text), before: '', after: text }],
    };
  },
  getText: ({ text }) => text,
  getFormAction: ({ submit }, target) => (submit ? target.getFormAction('enter') : undefined),
  async execute({ text, submit }, _target, driver) {
    const hasExpectedText = driver.enterText(text);
    if (!submit) return { readback: () => ({ keptText: hasExpectedText() }) };
    // The page may enable its submit button only in its next render.
    await yieldToEventLoop();
    return {
      notice: hasExpectedText()
        ? driver.pressEnter()
        : 'The page changed the text, so Enter was not pressed.',
    };
  },
});

/** Only the popup shows this label, so it may disclose whether an option exists. */
function getTextLabel(target: ActionTarget, text: string): string {
  if (!(target.element instanceof HTMLSelectElement))
    return text === '' ? 'It empties the field.' : 'Text to type';
  return target.hasOption(text) ? 'Option to choose' : 'The list has no such option, so this will fail';
}

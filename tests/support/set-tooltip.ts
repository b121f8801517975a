// A complete patch operation that the product does not register. It declares no traits.
import { defineOperation, Value } from '../../plugins/live-patch/engine/operations/define.ts';

const getTooltip = (element: Element): string => element.getAttribute('title') ?? '';

export const setTooltip = defineOperation({
  name: 'set-tooltip',
  fields: { text: Value },
  createEdit: ({ text }, { verifyValues }) => ({
    fields: { text },
    apply: ({ target }) => [{ node: target, name: 'title', edit: { value: text } }],
    verify: (editTargets) =>
      verifyValues(editTargets, ({ target }) => getTooltip(target), text, '"title" did not keep its value'),
    describe: (target, name) => ({ label: `Tooltip of ${name}`, before: getTooltip(target), after: text }),
  }),
});

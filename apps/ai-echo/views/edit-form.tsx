import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { formatHexColor, parseColor } from '../../../lib/color/color.ts';
import { truncate, collapseWhitespace } from '../../../lib/text/text.ts';
import { Button, FormField } from '../../../lib/ui/components.tsx';
import type { PatchOperation } from '../../../plugins/live-patch/contract.ts';
import { applyPatchDocument } from '../commands.ts';
import type { ConversationController } from '../echo.ts';
import { runOperatorAction } from '../run-commands.ts';

const STYLE_PROPERTIES = ['color', 'background-color', 'font-size', 'font-weight'] as const;
type EditValues = Record<(typeof STYLE_PROPERTIES)[number] | 'text', string> & { hidden: boolean };

export function EditForm({
  echo,
  target,
  onClose,
}: {
  echo: ConversationController;
  target: HTMLElement;
  onClose: () => void;
}): JSX.Element {
  const initialValues = useMemo(() => readElementValues(target), [target]);
  const values = useSignal(initialValues);
  const formRef = useRef<HTMLFormElement>(null);
  useEffect(() => formRef.current?.querySelector('input')?.focus(), []);
  // Replacing the text of a block would hide everything inside it.
  const hasOwnText = [...target.children].every(
    (child) => !child.checkVisibility() || child.matches('[data-live-patch-node]'),
  );
  const label = initialValues.text ? `Edit “${truncate(initialValues.text, 36)}”` : 'Edit an element';
  const operations = createOperations(initialValues, values.value);
  const bindField = (
    name: Exclude<keyof EditValues, 'hidden'>,
  ): { value: string; onInput: (event: Event) => void } => ({
    value: values.value[name],
    onInput: ({ currentTarget }) =>
      (values.value = { ...values.value, [name]: (currentTarget as HTMLInputElement).value }),
  });
  const submitEdit = async (): Promise<void> => {
    const succeeded = await runOperatorAction(echo, label, (context) => {
      const { surfaceId, ref } = echo.viewer.createElementRef(target);
      return applyPatchDocument(
        {
          title: createPatchTitle(initialValues, values.value),
          surfaceId,
          operations: operations.map((operation) => ({ ...operation, ref })),
        },
        context,
      );
    });
    if (succeeded) onClose();
  };

  return (
    <form
      ref={formRef}
      class="edit-form"
      aria-label="Edit the element"
      data-live-patch-lock
      hidden={echo.runner.activeRun.value !== undefined}
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
      onSubmit={(event) => {
        event.preventDefault();
        void echo.actionState.run(submitEdit);
      }}
    >
      <h2>{label}</h2>
      {hasOwnText && (
        <FormField label="Text">
          <input type="text" {...bindField('text')} />
        </FormField>
      )}
      <div class="edit-styles">
        <FormField label="Colour">
          <input type="color" {...bindField('color')} />
        </FormField>
        <FormField label="Background">
          <input type="color" {...bindField('background-color')} />
        </FormField>
        <FormField label="Size (px)">
          <input type="number" min={6} max={120} step="any" required {...bindField('font-size')} />
        </FormField>
        <FormField label="Weight">
          <input type="number" min={100} max={900} step="any" required {...bindField('font-weight')} />
        </FormField>
      </div>
      <div class="row">
        <label class="row edit-hide">
          <input
            type="checkbox"
            checked={values.value.hidden}
            onChange={({ currentTarget }) =>
              (values.value = { ...values.value, hidden: currentTarget.checked })
            }
          />
          Hide it
        </label>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" disabled={operations.length === 0}>
          Preview
        </Button>
      </div>
    </form>
  );
}

function readElementValues(target: HTMLElement): EditValues {
  const { color, fontSize, fontWeight } = getComputedStyle(target);
  let backdrop: HTMLElement | null = target;
  while (backdrop?.parentElement && parseColor(getComputedStyle(backdrop).backgroundColor)[3] === 0)
    backdrop = backdrop.parentElement;
  return {
    text: collapseWhitespace(target.innerText),
    // `<input type="color">` accepts only `#rrggbb`.
    color: formatHexColor(parseColor(color)),
    'background-color': formatHexColor(parseColor(getComputedStyle(backdrop ?? target).backgroundColor)),
    'font-size': String(parseFloat(fontSize)),
    'font-weight': fontWeight,
    hidden: false,
  };
}

function createPatchTitle(before: EditValues, after: EditValues): string {
  const name = before.text ? `“${truncate(before.text, 36)}”` : 'an element';
  if (after.hidden) return `Hide ${name}`;
  return after.text === before.text ? `Restyle ${name}` : `Change ${name} to “${truncate(after.text, 36)}”`;
}

function createOperations(before: EditValues, after: EditValues): PatchOperation[] {
  if (after.hidden) return [{ op: 'remove-node' }];
  const styleOperations = STYLE_PROPERTIES.filter((property) => after[property] !== before[property]).map(
    (property): PatchOperation => ({
      op: 'set-style',
      property,
      value: after[property] + (property === 'font-size' ? 'px' : ''),
    }),
  );
  return after.text === before.text
    ? styleOperations
    : [{ op: 'set-text', text: after.text }, ...styleOperations];
}

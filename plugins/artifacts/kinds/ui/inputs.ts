import { createElement } from '../../../../lib/ui/element.ts';
import { MAX_INPUT_LENGTH } from '../limits.ts';
import type { FormState } from '../project.ts';
import type { InputSpec } from './nodes.ts';

export interface FormInput {
  readonly name: string;
  readonly field: HTMLElement;
  readonly control: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
  readonly read: () => string | number | boolean;
}

/** Restores the value that was entered, unless the input now has another type or lacks that option, and stores each change. */
export function bindInput({ name, control, read }: FormInput, formState: FormState): void {
  const value = formState.get(name);
  const isAllowedValue =
    !(control instanceof HTMLSelectElement) || [...control.options].some((option) => option.value === value);
  if (typeof value === typeof read() && isAllowedValue) {
    Object.assign(control, typeof value === 'boolean' ? { checked: value } : { value: String(value) });
    control.dispatchEvent(new Event('input'));
  }
  control.addEventListener('input', () => {
    // An empty number input yields NaN, which JSON cannot represent.
    if (!Number.isNaN(read())) formState.set(name, read());
  });
}

export function buildInput(spec: InputSpec): FormInput {
  const caption = createElement('span', { class: 'ui-caption' }, spec.label);
  const createField = (control: FormInput['control'], read: FormInput['read']): FormInput => ({
    name: spec.name,
    field: createElement('label', { class: `ui-field ui-${spec.type}` }, caption, control),
    control: Object.assign(control, { name: spec.name }),
    read,
  });
  switch (spec.type) {
    case 'input': {
      const control = createElement(spec.multiline ? 'textarea' : 'input', {
        class: 'text-box',
        autocomplete: 'off',
      });
      control.maxLength = MAX_INPUT_LENGTH;
      control.placeholder = spec.placeholder ?? '';
      control.required = spec.required ?? false;
      control.value = spec.value ?? '';
      return createField(control, () => control.value.slice(0, MAX_INPUT_LENGTH).toWellFormed());
    }
    case 'select': {
      const options = spec.options.map((option) => new Option(option, option, false, option === spec.value));
      const control = createElement('select', { class: 'text-box' }, ...options);
      return createField(control, () => control.value);
    }
    case 'checkbox': {
      const control = createElement('input', { type: 'checkbox' });
      control.checked = spec.value ?? false;
      return createField(control, () => control.checked);
    }
    case 'number':
    case 'slider': {
      const { min, max, value = min } = spec;
      const isSlider = spec.type === 'slider';
      const isIntegerRange = [min, max, value].every(Number.isInteger) && max - min > 1;
      const control = createElement('input', {
        ...(isSlider ? { type: 'range' } : { type: 'number', class: 'text-box', required: '' }),
        min: String(min),
        max: String(max),
        step: String(spec.step ?? (isSlider && isIntegerRange ? 1 : 'any')),
      });
      control.valueAsNumber = value;
      if (isSlider) {
        const valueLabel = caption.appendChild(
          createElement('span', { 'aria-hidden': 'true' }, String(value)),
        );
        control.addEventListener(
          'input',
          () => (valueLabel.textContent = control.valueAsNumber.toLocaleString('en')),
        );
      }
      return createField(control, () => control.valueAsNumber);
    }
  }
}

import { createElement } from '../../../../lib/ui/element.ts';

export function createButton(label: string, onClick: (event: MouseEvent) => void): HTMLButtonElement {
  const buttonElement = createElement('button', { type: 'button', class: 'button' }, label);
  buttonElement.addEventListener('click', onClick);
  return buttonElement;
}

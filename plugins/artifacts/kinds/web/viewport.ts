import { createElement } from '../../../../lib/ui/element.ts';

const DEVICES = [
  { name: 'Fit' },
  { name: 'Phone', width: 390 },
  { name: 'Tablet', width: 768 },
  { name: 'Desktop', width: 1280 },
];

/**
 * Displays `frame` at a device's width, scaled down to fit the container, with buttons that select the
 * device.
 */
export function createViewport(frame: HTMLElement): {
  view: HTMLElement;
  widthButtons: HTMLElement;
  stop: () => void;
} {
  const view = createElement('div', { class: 'web-stage' }, frame);
  let deviceWidth: number | undefined;
  const fitFrame = (): void => {
    const scale = deviceWidth && view.clientWidth > 0 ? Math.min(1, view.clientWidth / deviceWidth) : 1;
    frame.style.width = deviceWidth ? `${deviceWidth}px` : '100%';
    frame.style.height = `${100 / scale}%`;
    frame.style.scale = String(scale);
  };
  const buttons = DEVICES.map(({ name, width }) => {
    const attributes = { type: 'button', 'aria-pressed': String(!width), class: 'button quiet' };
    const button = createElement(
      'button',
      { ...attributes, ...(width && { title: `${width} pixels wide` }) },
      name,
    );
    button.addEventListener('click', () => {
      for (const otherButton of buttons) otherButton.ariaPressed = String(otherButton === button);
      deviceWidth = width;
      fitFrame();
    });
    return button;
  });
  const observer = new ResizeObserver(fitFrame);
  observer.observe(view);
  fitFrame();
  return {
    view,
    widthButtons: createElement(
      'div',
      { class: 'web-widths', role: 'group', 'aria-label': 'Width' },
      ...buttons,
    ),
    stop: () => observer.disconnect(),
  };
}

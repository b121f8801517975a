import { truncate } from '../../../../lib/text/text.ts';
import { FONT_FAMILY, FONT_SIZE, measureTextWidth } from './style.ts';
import { createSvgElement } from './svg.ts';

const PADDING = 20;
const TITLE = { size: 16, height: 32 };
const PNG_SCALE = 2;

/** The title and the SVG children of `figure`, as one self-contained image. */
export function exportSvg(figure: HTMLElement, title: string): Blob {
  const { color, backgroundColor } = getComputedStyle(figure);
  const heading = truncate(title, 120);
  // Bold text is about 17% wider than the regular weight that is measured.
  let maxWidth = (measureTextWidth(heading) * TITLE.size * 1.17) / FONT_SIZE;
  let y = PADDING + TITLE.height;
  const groups = [...figure.children].map((child) => {
    const copy = document.importNode(child, true);
    copy.querySelector('[aria-label="tip"]')?.remove();
    for (const outlinedElement of copy.querySelectorAll('[stroke^="var("]'))
      outlinedElement.setAttribute('stroke', backgroundColor);
    const group = createSvgElement('g', { transform: `translate(${PADDING},${y})` }, copy);
    y += Number(copy.getAttribute('height'));
    maxWidth = Math.max(maxWidth, Number(copy.getAttribute('width')));
    return group;
  });
  const [width, height] = [Math.ceil(maxWidth) + 2 * PADDING, Math.ceil(y) + PADDING];
  const image = createSvgElement(
    'svg',
    { width, height, viewBox: `0 0 ${width} ${height}`, color, fill: color, 'font-family': FONT_FAMILY },
    createSvgElement('rect', { width, height, fill: backgroundColor }),
    createSvgElement(
      'text',
      { x: PADDING, y: PADDING + TITLE.size, 'font-size': TITLE.size, 'font-weight': 600 },
      heading,
    ),
    ...groups,
  );
  // XML cannot represent most control characters, and one in a label would make the whole file invalid.
  const markup = new XMLSerializer().serializeToString(image).replace(/[\p{Cc}\ufffe\uffff]/gu, ' ');
  return new Blob([markup], { type: 'image/svg+xml' });
}

export async function toPng(svg: Blob): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(svg);
  try {
    await image.decode();
    const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
    canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob({ type: 'image/png' });
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

import { collapseWhitespace } from '../../../../lib/text/text.ts';
import { getRole } from '../dom/roles.ts';
import { isText } from '../dom/trees.ts';
import { getChildNodes } from './content.ts';
import type { VisibilityMeasurement, ContentVisibility } from './measure.ts';
import { compareReadingOrder, groupRuns } from './reading-order.ts';

/**
 * Returns the readable text of `nodes`, which share `parent`. `<button>Go</button>` becomes "[button: Go]".
 */
export function readRenderedText(
  nodes: readonly Node[],
  parent: Element,
  { visibilities }: VisibilityMeasurement,
): string {
  const listEntries = (node: Node): ContentVisibility[] => [
    ...[visibilities.get(node) ?? []].flat(),
    ...(node instanceof Element ? [...getChildNodes(node)].flatMap(listEntries) : []),
  ];
  const isRightToLeft = getComputedStyle(parent).direction === 'rtl';
  const readable = nodes.flatMap(listEntries).filter((entry) => getReadableText(entry) !== '');
  // Each run that is laid out backwards swaps its texts among its nodes.
  const texts = new Map<Node, string>();
  for (const run of groupRuns(readable, (...pair) => compareReadingOrder(...pair, isRightToLeft) < 0)) {
    const reversed = run.map(getReadableText).toReversed();
    for (const [index, { item }] of run.entries()) texts.set(item.node, reversed[index] ?? '');
  }

  const readNode = (node: Node): string => {
    const text = texts.get(node) ?? '';
    if (isText(node)) return `${/^\s/.test(node.data) ? ' ' : ''}${text}${/\s$/.test(node.data) ? ' ' : ''}`;
    if (!(node instanceof Element)) return '';
    const { display } = getComputedStyle(node);
    if (display === 'none') return '';
    const innerText = `${text && ` ${text} `}${[...getChildNodes(node)].map(readNode).join('')}`;
    if (node.matches('button,summary') && node.checkVisibility())
      return ` [${[getRole(node) ?? 'control', innerText.trim()].filter(Boolean).join(': ')}] `;
    return /^(?:inline|contents)/.test(display) && node.localName !== 'br' ? innerText : ` ${innerText} `;
  };
  return collapseWhitespace(nodes.map(readNode).join(''));
}

/** Off-screen text is kept, because scrolling reaches it. */
export function getReadableText({ concealments, visibleText }: ContentVisibility): string {
  return concealments.every((kind) => kind === 'clipped' || kind === 'offscreen') ? visibleText : '';
}

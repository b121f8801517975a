import { collapseWhitespace } from '../../../../lib/text/text.ts';
import { getGeneratedNodeOwner } from './generated.ts';
import { MaskDetector } from './masking.ts';
import { isBoundary } from './protection.ts';
import { isCodeOrMetadata, getRenderedChildren } from './trees.ts';

/**
 * The visible text of `element`, without protected or masked content, or content added by operations after
 * `rank`.
 */
export function getVisibleText(element: Element, rank = Infinity): string {
  // Visibility is relative to `element`, so that readback is the same while the host hides the element.
  const { visibility: rootVisibility } = getComputedStyle(element);
  const hasBox = element.checkVisibility();
  const maskDetector = new MaskDetector();
  const collectText = (parent: Element): string => {
    let text = '';
    let isMasked: boolean | undefined;
    for (const child of getRenderedChildren(parent)) {
      if (child instanceof Text)
        text += child.data.trim() !== '' && (isMasked ??= maskDetector.isMasked(parent)) ? ' ' : child.data;
      if (!(child instanceof Element) || isCodeOrMetadata(child) || isBoundary(child)) continue;
      const { display, visibility } = getComputedStyle(child);
      if (
        display === 'none' ||
        // Fallback content, and content under `content-visibility: hidden`.
        (hasBox && display !== 'contents' && !child.checkVisibility()) ||
        (rootVisibility === 'visible' && visibility !== rootVisibility) ||
        (getGeneratedNodeOwner(child)?.rank ?? -1) > rank
      )
        continue;
      const isInline = (display === 'inline' && child.localName !== 'br') || display === 'contents';
      text += isInline ? collectText(child) : ` ${collectText(child)} `;
    }
    return text;
  };
  return collapseWhitespace(collectText(element));
}

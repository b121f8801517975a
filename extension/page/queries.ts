import { truncate } from '../../lib/text/text.ts';
import type {
  ConditionCheckResult,
  ExtractResult,
  BridgeMethodArguments,
} from '../../plugins/browser-bridge/contract.ts';
import { parseSelectorSegments } from '../../plugins/live-patch/engine/editor.ts';
import {
  isRendered,
  MaskDetector,
  PatchError,
  getVisibleText,
  type ProtectionIndex,
  type LiveSurface,
} from '../../plugins/live-patch/engine/index.ts';
import { getInspector, NO_MATCHES_TEXT } from '../../plugins/live-patch/engine/inspect/index.ts';
import { MAX_EXTRACTED_CHARACTERS } from '../limits.ts';

const MAX_RESULT_CHARACTERS = 2000;

export function extractContent(
  request: Omit<BridgeMethodArguments<'extract'>, 'tabId'>,
  engine: LiveSurface,
): ExtractResult {
  const { elements, protectionIndex } = getInspector(engine).resolveElements(
    request.ref,
    parseSelectorSegments(request.selector),
  );
  const maskDetector = new MaskDetector();
  let remainingCharacters = MAX_EXTRACTED_CHARACTERS;
  const readText = (element: Element): string => {
    const text = protectionIndex.isProtected(element) ? '' : getVisibleText(element);
    const truncatedText = truncate(text, Math.max(remainingCharacters, 1));
    // Add 3 for the JSON quotes and comma, so that empty cells count too.
    remainingCharacters -= text.length + 3;
    return truncatedText;
  };
  const mapWithinBudget = <Item>(
    candidates: readonly Element[],
    readItem: (element: Element) => Item,
  ): Item[] =>
    candidates.flatMap((element) =>
      remainingCharacters > 0 && isReadable(element, protectionIndex) ? [readItem(element)] : [],
    );
  const items = mapWithinBudget(elements, (element) => {
    const table = element.matches('table') ? (element as HTMLTableElement) : undefined;
    const content = table
      ? {
          rows: mapWithinBudget([...table.rows], (row) => [...row.children].filter(isRendered).map(readText)),
        }
      : { text: readText(element) };
    const links = mapWithinBudget(
      // A URL often repeats its link's text, as `mailto:` does.
      [...(element.matches('a[href]') ? [element] : []), ...element.querySelectorAll('a[href]')].filter(
        (link) => !hasMaskedText(link, maskDetector),
      ),
      (link) => {
        const href = truncate(getLinkUrl(link), MAX_RESULT_CHARACTERS);
        remainingCharacters -= href.length;
        return { text: readText(link), href };
      },
    );
    return { ...content, ...(links.length > 0 && { links }) };
  });
  return { items, ...(remainingCharacters <= 0 && { truncated: true }) };
}

function hasMaskedText(link: Element, maskDetector: MaskDetector): boolean {
  return (
    [link, ...link.querySelectorAll('*')].some(
      (element) => element.textContent.trim() !== '' && maskDetector.isMasked(element),
    ) || maskDetector.isBlurred(link)
  );
}

/**
 * Omits a query equal to the page's own, which a same-page link inherits and which can contain tokens or
 * search terms.
 */
function getLinkUrl(link: Element): string {
  const url = URL.parse(link.getAttribute('href') ?? '', document.baseURI);
  if (url?.search === location.search) url.search = '';
  return url?.href ?? '';
}

const isReadable = (element: Element, protectionIndex: ProtectionIndex): boolean =>
  isRendered(element) && !protectionIndex.isProtected(element);

export function checkCondition(
  { ref, selector, text, absent }: Omit<BridgeMethodArguments<'check'>, 'tabId' | 'withinMs'>,
  engine: LiveSurface,
): ConditionCheckResult {
  try {
    const { outline } = getInspector(engine).inspect(
      { ref, selector, find: text, checksVisibility: true },
      parseSelectorSegments(selector),
    );
    if (outline === NO_MATCHES_TEXT) return { holds: absent };
    return { holds: !absent, outline: truncate(outline, MAX_RESULT_CHARACTERS) };
  } catch (error) {
    if (error instanceof PatchError && error.code === 'stale' && absent) return { holds: true };
    throw error;
  }
}

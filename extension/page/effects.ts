import { yieldToEventLoop } from '../../lib/async/next-task.ts';
import { truncate, collapseWhitespace } from '../../lib/text/text.ts';
import type { ActionEffects } from '../../plugins/browser-bridge/contract.ts';
import {
  HIDING_CLASS_PATTERN,
  isCodeOrMetadata,
  isRendered,
  getAncestors,
  getVisibleText,
  ProtectionIndex,
} from '../../plugins/live-patch/engine/index.ts';
import { describeField, isInteractableField } from '../../plugins/live-patch/engine/inspect/index.ts';
import { MAX_ADDED_TEXTS, MAX_ADDED_TEXT_CHARACTERS, ACTION_EFFECT_TIMEOUT_MS } from '../limits.ts';
import { isPageChange } from './navigation.ts';

const HIDING_STYLE = /display:\s*none|visibility:\s*hidden|opacity:\s*0(?![.\d])/;
const SHOWING_CLASS = /(?:^|\s)(?:is-)?(?:show|open|visible)(?:$|\s)/;

/**
 * A heuristic based on common names, because a mutation record has the attribute's old value but not the old
 * layout.
 */
function mayReveal({ attributeName, oldValue }: MutationRecord, element: Element): boolean {
  const previousValue = oldValue ?? '';
  if (attributeName === 'style')
    return (
      HIDING_STYLE.test(previousValue) ||
      (!previousValue.includes('display') && /display/.test(element.getAttribute('style') ?? ''))
    );
  if (attributeName === 'class')
    return (
      HIDING_CLASS_PATTERN.test(previousValue) ||
      (!SHOWING_CLASS.test(previousValue) && SHOWING_CLASS.test(element.classList.value))
    );
  return /^(?:hidden|open|aria-hidden)$/.test(attributeName ?? '');
}

interface EffectWatcher extends Disposable {
  /** Reports the page's changes. `hasReacted` skips the wait for the first one. */
  collect(hasReacted: boolean): Promise<ActionEffects>;
}

/** Call it before an action. */
export function watchEffects(protectionIndex: ProtectionIndex): EffectWatcher {
  const { root, shadowRoots } = protectionIndex;
  let notice: string | undefined;
  const records: MutationRecord[] = [];
  let navigatingTo: string | undefined;
  let onReaction = (): void => undefined;
  const observer = new MutationObserver((newRecords) => {
    for (const record of newRecords) records.push(record);
    onReaction();
  });
  for (const tree of [root, ...shadowRoots])
    observer.observe(tree, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
  const subscription = new AbortController();
  const options = { signal: subscription.signal, capture: true };
  const onNavigate = ({ destination: { url, sameDocument }, navigationType }: NavigateEvent): void => {
    const { origin, pathname } = new URL(url);
    if (!sameDocument || isPageChange(navigationType, location.href, url)) navigatingTo = origin + pathname;
    onReaction();
  };
  // The browser's validation message would quote the typed value.
  const onInvalid = ({ target }: Event): void => {
    const canNameField =
      target instanceof Element &&
      isInteractableField(target) &&
      protectionIndex.findOutermostBoundary(target) === target;
    notice ??= `The form was not sent, because of an empty or invalid ${canNameField ? describeField(target) : 'protected field'}.`;
  };
  navigation.addEventListener('navigate', onNavigate, options);
  for (const tree of [root, ...shadowRoots]) tree.addEventListener('invalid', onInvalid, options);

  const collect: EffectWatcher['collect'] = async (hasReacted) => {
    // Frameworks render in a microtask, or in the task after.
    for (let taskIndex = 0; taskIndex < 2 && !navigatingTo; taskIndex++) await yieldToEventLoop();
    if (!hasReacted && !navigatingTo && !notice && records.length === 0)
      await new Promise<void>((resolve) => setTimeout((onReaction = resolve), ACTION_EFFECT_TIMEOUT_MS));
    return {
      ...summariseMutations(records, root),
      ...(navigatingTo && { navigatingTo }),
      ...(notice && { notice }),
    };
  };
  return {
    collect,
    [Symbol.dispose]() {
      observer.disconnect();
      subscription.abort();
    },
  };
}

function summariseMutations(records: readonly MutationRecord[], root: Element): ActionEffects {
  if (records.length === 0) return {};
  const protectionIndex = new ProtectionIndex(root);
  const [appeared, restyled] = [new Set<Element>(), new Set<Node>()];
  // A detached element can no longer be checked for protection, so removals are only counted.
  let removed = 0;
  for (const record of records) {
    const { type, target, attributeName, addedNodes, removedNodes } = record;
    const mutatedElement = target instanceof Element ? target : target.parentElement;
    if (
      !mutatedElement ||
      protectionIndex.isProtected(mutatedElement) ||
      attributeName?.startsWith('data-live-')
    )
      continue;
    if (type === 'characterData' || mayReveal(record, mutatedElement)) appeared.add(mutatedElement);
    if (type === 'attributes') restyled.add(mutatedElement);
    for (const node of addedNodes) appeared.add(node instanceof Element ? node : mutatedElement);
    for (const node of removedNodes) removed += Number(node instanceof Element);
  }
  const texts = new Set<string>();
  for (const element of appeared) {
    if (texts.size === MAX_ADDED_TEXTS) break;
    const isNested = [...getAncestors(element.parentElement)].some((ancestor) => appeared.has(ancestor));
    if (
      isNested ||
      !element.isConnected ||
      isCodeOrMetadata(element) ||
      protectionIndex.isProtected(element) ||
      !isRendered(element)
    )
      continue;
    const text = collapseWhitespace(getVisibleText(element));
    if (text !== '') texts.add(truncate(text, MAX_ADDED_TEXT_CHARACTERS));
  }
  return {
    ...(texts.size > 0 && { appeared: [...texts] }),
    ...(removed > 0 && { removed }),
    ...(restyled.size > 0 && { restyled: restyled.size }),
  };
}

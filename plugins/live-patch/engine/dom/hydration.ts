// Detects server-rendered DOM that its framework has not hydrated yet. An extension's isolated world sees no framework.
import { HYDRATION_MARKER_TIMEOUT_MS } from '../limits.ts';
import type { HostFramework } from '../operations/schema.ts';
import { getAncestors } from './trees.ts';

const REACT_FIBER = '__reactFiber$';
const REACT_CONTAINER = '__reactContainer$';
/** React's `Hydrating` flag, which it clears when it commits a hydrated tree. */
const REACT_HYDRATING = 4096;
const SUSPENSE_START = /^\$[?!~]?$/;
const SUSPENSE_END = '/$';

/** React's text separator and Suspense boundary, and the fragment marker of Vue and Svelte. */
const SERVER_COMMENT = /^(?: |\$[?!~]?|\[)$/;
const SERVER_ROOT = '#__next,#___gatsby,#__nuxt,[data-reactroot]';
/** Astro, Angular, Lit and Vue 2 remove these attributes when they hydrate. */
const DEHYDRATED_ELEMENT = 'astro-island[ssr],[ngh],[defer-hydration],[data-server-rendered]';

interface Fiber {
  readonly flags: number;
  readonly alternate: Fiber | null;
  readonly return: Fiber | null;
}

interface RootFiber {
  readonly stateNode?: {
    readonly current?: { readonly memoizedState?: { readonly isDehydrated?: boolean } };
  };
}

/** The framework that manages `element` now. */
export function detectFramework(element: Element): HostFramework | undefined {
  if (getExpando(element, REACT_FIBER) ?? getExpando(element, REACT_CONTAINER)) return 'React';
  return getAncestors(element).some((ancestor) => '__vue_app__' in ancestor) ? 'Vue' : undefined;
}

/**
 * `framework` managed `target` when the patch was staged. Server markup often has no marker, so until the
 * framework's code has loaded, nothing else distinguishes it from a static page.
 */
export function isHydrationPending(target: Element, framework: HostFramework | undefined): boolean {
  if (framework !== undefined && detectFramework(target) !== framework) return true;
  return isReactHydrating(target) || hasDehydratedChild(target);
}

/**
 * Returns a predicate for targets with no recorded framework: whether `root` has markers of server rendering that no
 * framework has claimed. A static page can have them too, so they count only until a timeout after the page's load.
 */
export function createServerMarkerCheck(root: Element): () => boolean {
  let deadline = 0;
  let cachedResult: boolean | undefined;
  return () => {
    const now = performance.now();
    if (deadline === 0 || document.readyState !== 'complete') deadline = now + HYDRATION_MARKER_TIMEOUT_MS;
    if (now >= deadline) return false;
    // One replay asks for each target of each patch.
    if (cachedResult === undefined) queueMicrotask(() => (cachedResult = undefined));
    return (cachedResult ??= hasUnclaimedMarker(root));
  };
}

function hasUnclaimedMarker(root: Element): boolean {
  const findMarked = (selector: string): Element | null =>
    root.closest(selector) ?? root.querySelector(selector);
  if (findMarked(DEHYDRATED_ELEMENT)) return true;
  const marked = findMarked(SERVER_ROOT) ?? findServerComment(root)?.parentElement;
  // Svelte marks no element, only the window.
  if (!marked || '__svelte' in window) return false;
  return !getAncestors(marked).some((ancestor) => detectFramework(ancestor) !== undefined);
}

function findServerComment(root: Element): Node | undefined {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_COMMENT);
  for (let comment = walker.nextNode(); comment; comment = walker.nextNode())
    if (SERVER_COMMENT.test(comment.nodeValue ?? '')) return comment;
  return undefined;
}

/** Whether `hydrateRoot` has been called above `target`, and has not committed that part yet. */
function isReactHydrating(target: Element): boolean {
  let child: Node | undefined;
  for (let node: Node | null = target; node; [child, node] = [node, node.parentNode]) {
    const rootFiber = getExpando(node, REACT_CONTAINER) as RootFiber | undefined;
    const fiber = getExpando(node, REACT_FIBER) as Fiber | undefined;
    if (!rootFiber && !fiber) continue;
    if (rootFiber?.stateNode?.current?.memoizedState?.isDehydrated) return true;
    return (fiber !== undefined && isUncommitted(fiber)) || (child !== undefined && isInSuspense(child));
  }
  return false;
}

/** Replacing the content of a hydrated element also edits its children, which can be in a dehydrated boundary. */
function hasDehydratedChild(target: Element): boolean {
  if (detectFramework(target) !== 'React') return false;
  return [...target.childNodes].some(
    (node) =>
      node instanceof Comment &&
      SUSPENSE_START.test(node.data) &&
      node.nextSibling instanceof Element &&
      isReactHydrating(node.nextSibling),
  );
}

/** React attaches fibers while it renders, and can still discard that render and compare the DOM again. */
function isUncommitted(fiber: Fiber): boolean {
  for (let current: Fiber | null = fiber; current && !current.alternate; current = current.return)
    if (current.flags & REACT_HYDRATING) return true;
  return false;
}

function isInSuspense(node: Node): boolean {
  let depth = 0;
  for (let sibling = node.previousSibling; sibling; sibling = sibling.previousSibling) {
    if (!(sibling instanceof Comment)) continue;
    if (sibling.data === SUSPENSE_END) depth--;
    else if (SUSPENSE_START.test(sibling.data) && ++depth > 0) return true;
  }
  return false;
}

/** React appends a random suffix to the names of its properties. */
function getExpando(node: Node, prefix: string): unknown {
  const key = Object.keys(node).find((name) => name.startsWith(prefix));
  return key === undefined ? undefined : (Reflect.get(node, key) ?? undefined);
}

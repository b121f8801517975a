import { FingerprintCalculator } from '../compile/fingerprint.ts';
import { getGeneratedNodeOwner } from '../dom/generated.ts';
import { REGION_ATTRIBUTE } from '../dom/markers.ts';
import type { DomOverlay } from './overlay.ts';
import type { FingerprintCache } from '../compile/fingerprint-cache.ts';
import { BOUNDARY_ATTRIBUTES, mayAddBoundary, ProtectionIndex } from '../dom/protection.ts';
import { getAncestors, getParent, listShadowRoots } from '../dom/trees.ts';

/** The host's mutations that can affect a patch. */
export interface ObservationScope {
  /** Any change inside these. */
  readonly content: readonly Element[];
  /** A change to the attributes of these, or their removal. */
  readonly chain: readonly Element[];
  /** A change to the direct children of these. */
  readonly children: readonly Element[];
  /** Any element added or removed. */
  readonly anyStructure: boolean;
  /** Its target is missing, and a class or id change anywhere could produce it. */
  readonly searching: boolean;
}

export const SEARCHING_SCOPE: ObservationScope = {
  content: [],
  chain: [],
  children: [],
  anyStructure: true,
  searching: true,
};

export const EMPTY_SCOPE: ObservationScope = { ...SEARCHING_SCOPE, anyStructure: false, searching: false };

/** Above this many added elements, rebuilding the protection index is cheaper than checking each one. */
const BULK_RENDER_THRESHOLD = 100;
const NAMING_ATTRIBUTES = ['class', 'id', REGION_ATTRIBUTE];

/**
 * Observes the host's mutations and marks the keys whose scope they affect. The whole surface is observed
 * only for structure, and only patched rows in full, which keeps the overhead on the host's rendering small.
 */
export class MutationWatcher<Key> {
  /**
   * Keys of the patches whose observed nodes mutated. The owner deletes each key when it has processed it.
   */
  readonly dirtyKeys = new Set<Key>();
  readonly #root: Element;
  readonly #overlay: DomOverlay;
  readonly #onDirty: () => void;
  readonly #scopes = new Map<Key, ObservationScope>();
  readonly #structureObserver = new MutationObserver((records) => this.#handleRecords(records));
  readonly #contentObserver = new MutationObserver((records) => this.#handleRecords(records));
  readonly #chainObserver = new MutationObserver((records) => this.#handleRecords(records));
  readonly #fingerprintCache: FingerprintCache;
  readonly #awaitedTags = new Set<string>();
  #keysByContent = new Map<Node, Key[]>();
  #keysByChain = new Map<Node, Key[]>();
  #keysByChildren = new Map<Node, Key[]>();
  #protectionIndex: ProtectionIndex | undefined;
  #mustObserveAgain = false;
  #isWriting = false;

  constructor(root: Element, overlay: DomOverlay, fingerprintCache: FingerprintCache, onDirty: () => void) {
    this.#fingerprintCache = fingerprintCache;
    this.#root = root;
    this.#overlay = overlay;
    this.#onDirty = onDirty;
  }

  /** Cached between passes, until a mutation could have moved a boundary. */
  get protectionIndex(): ProtectionIndex {
    if (!this.#protectionIndex) {
      this.#protectionIndex = new ProtectionIndex(this.#root);
      this.#mustObserveAgain = true;
    }
    return this.#protectionIndex;
  }

  /** Fingerprints for the current DOM. */
  createFingerprints(): FingerprintCalculator {
    return new FingerprintCalculator(
      this.#overlay,
      this.protectionIndex,
      this.#fingerprintCache.getValidEntries(this.protectionIndex),
    );
  }

  /** Starts caching, because another call on a mostly unchanged page is likely to follow. */
  cacheFingerprints(): void {
    this.#fingerprintCache.startObserving(this.protectionIndex);
  }

  /**
   * Used by tool calls, because some changes, such as attaching a shadow root, produce no mutation record.
   */
  invalidateProtectionIndex(): void {
    this.#protectionIndex = undefined;
    for (const key of this.#scopes.keys()) this.dirtyKeys.add(key);
  }

  setScope(key: Key, scope: ObservationScope | undefined): void {
    const previous = this.#scopes.get(key);
    if (scope) this.#scopes.set(key, scope);
    else this.#scopes.delete(key);
    this.#mustObserveAgain ||= !previous || !scope || !isSameScope(previous, scope);
  }

  /**
   * Runs `callback`, which writes to the DOM. Pending host records are processed first, and the engine's own
   * records are discarded.
   */
  runWrites<Value>(callback: () => Value): Value {
    if (this.#isWriting) return callback();
    this.#isWriting = true;
    try {
      this.#processRecords(this.#takeRecords());
      return callback();
    } finally {
      // A custom element can react to a write synchronously with writes of its own, which count as the
      // host's.
      const hostRecords = this.#takeRecords().filter((record) => !this.#isEngineMutation(record));
      this.#processRecords(hostRecords);
      if (hostRecords.length > 0) this.#fingerprintCache.clear();
      this.#takeRecords();
      this.#overlay.writtenNodes.clear();
      if (this.#mustObserveAgain) this.#observe();
      this.#isWriting = false;
      if (hostRecords.length > 0 && this.dirtyKeys.size > 0) queueMicrotask(this.#onDirty);
    }
  }

  #handleRecords(records: readonly MutationRecord[]): void {
    // The other observers may have queued records of the same render, and a slot must process all its writes
    // together.
    const allRecords = [...records, ...this.#takeRecords()];
    this.runWrites(() => this.#processRecords(allRecords));
    this.#overlay.readoptSheets();
    if (this.dirtyKeys.size > 0) this.#onDirty();
  }

  #takeRecords(): MutationRecord[] {
    return [
      ...this.#structureObserver.takeRecords(),
      ...this.#contentObserver.takeRecords(),
      ...this.#chainObserver.takeRecords(),
    ];
  }

  #isEngineMutation({ type, target, attributeName, addedNodes, removedNodes }: MutationRecord): boolean {
    if (type === 'childList')
      return [...addedNodes, ...removedNodes].every((node) => getGeneratedNodeOwner(node));
    return attributeName === 'style' || this.#overlay.writtenNodes.has(target);
  }

  #processRecords(records: readonly MutationRecord[]): void {
    if (records.length === 0) return;
    this.#overlay.absorbHostWrites(records);
    const [added, removed]: [Element[], Element[]] = [[], []];
    const attributes = new Set<string | null>();
    const visited = new Set<Node>();
    for (const { type, target, attributeName, addedNodes, removedNodes } of records) {
      if (type === 'childList') {
        for (const node of addedNodes) if (node instanceof Element) added.push(node);
        for (const node of removedNodes) if (node instanceof Element) removed.push(node);
      }
      attributes.add(attributeName);
      this.#markDirty((type === 'childList' ? this.#keysByChildren : this.#keysByChain).get(target));
      for (let node: Node | null = target; node && !visited.has(node); node = node.parentNode) {
        visited.add(node);
        this.#markDirty(this.#keysByContent.get(node));
      }
    }
    for (const element of removed) this.#markDirty(this.#keysByChain.get(element));
    const hasNamingChange = NAMING_ATTRIBUTES.some((name) => attributes.has(name));
    for (const [key, { anyStructure, searching }] of this.#scopes) {
      if ((added.length + removed.length > 0 && anyStructure) || (hasNamingChange && searching))
        this.dirtyKeys.add(key);
    }

    const protectionIndex = this.#protectionIndex;
    const isBulkRender = added.length > BULK_RENDER_THRESHOLD;
    for (const tree of isBulkRender ? [this.#root, ...(protectionIndex?.shadowRoots ?? [])] : added)
      this.#overlay.cleanClonedNodes(tree);
    const hasBoundaryChange = BOUNDARY_ATTRIBUTES.some((name) => attributes.has(name));
    if (
      protectionIndex &&
      (isBulkRender ||
        hasBoundaryChange ||
        added.some(mayAddBoundary) ||
        removed.some((element) => protectionIndex.dependsOn(element)))
    ) {
      this.#protectionIndex = new ProtectionIndex(this.#root);
      this.#mustObserveAgain = true;
      if (!this.#protectionIndex.equals(protectionIndex))
        for (const key of this.#scopes.keys()) this.dirtyKeys.add(key);
    }
  }

  #markDirty(keys: readonly Key[] | undefined): void {
    if (keys) for (const key of keys) this.dirtyKeys.add(key);
  }

  #observe(): void {
    for (const observer of [this.#structureObserver, this.#contentObserver, this.#chainObserver])
      observer.disconnect();
    this.#keysByContent = new Map();
    this.#keysByChain = new Map();
    this.#keysByChildren = new Map();
    if (this.#scopes.size === 0) this.#protectionIndex = undefined;
    else this.#observeScopes(this.protectionIndex);
    this.#mustObserveAgain = false;
  }

  #observeScopes({ shadowRoots, undefinedTags }: ProtectionIndex): void {
    const addKey = (map: Map<Node, Key[]>, node: Node, key: Key): unknown =>
      map.get(node)?.push(key) ?? map.set(node, [key]);
    for (const [key, { content, chain, children }] of this.#scopes) {
      for (const element of content) {
        for (const tree of [element, ...(shadowRoots.length > 0 ? listShadowRoots(element) : [])])
          addKey(this.#keysByContent, tree, key);
      }
      for (const element of chain) addKey(this.#keysByChain, element, key);
      for (const element of children)
        for (const node of [element, element.shadowRoot ?? []].flat())
          addKey(this.#keysByChildren, node, key);
    }
    const searching = [...this.#scopes.values()].some((scope) => scope.searching);
    const attributeFilter = searching ? [...BOUNDARY_ATTRIBUTES, ...NAMING_ATTRIBUTES] : BOUNDARY_ATTRIBUTES;
    for (const tree of [this.#root, ...shadowRoots])
      this.#structureObserver.observe(tree, { subtree: true, childList: true, attributeFilter });
    for (const ancestor of getAncestors(getParent(this.#root)))
      this.#structureObserver.observe(ancestor, { attributeFilter: BOUNDARY_ATTRIBUTES });
    for (const node of this.#keysByContent.keys()) {
      this.#contentObserver.observe(node, {
        subtree: true,
        childList: true,
        characterData: true,
        attributes: true,
      });
    }
    for (const node of this.#keysByChain.keys()) this.#chainObserver.observe(node, { attributes: true });
    for (const tag of undefinedTags) this.#awaitDefinition(tag);
  }

  #awaitDefinition(tag: string): void {
    if (this.#awaitedTags.has(tag)) return;
    this.#awaitedTags.add(tag);
    const watcherRef = new WeakRef(this);
    // `customElements` is null in an extension's content scripts.
    (customElements as CustomElementRegistry | null)?.whenDefined(tag).then(
      () => {
        const watcher = watcherRef.deref();
        watcher?.invalidateProtectionIndex();
        if (watcher && watcher.dirtyKeys.size > 0) watcher.#onDirty();
      },
      // Some hyphenated names, such as `font-face`, are reserved and can never be defined.
      () => undefined,
    );
  }
}

function isSameScope(first: ObservationScope, second: ObservationScope): boolean {
  const hasSameElements = (left: readonly Element[], right: readonly Element[]): boolean =>
    left.length === right.length && left.every((element, index) => element === right[index]);
  return (
    first.searching === second.searching &&
    hasSameElements(first.content, second.content) &&
    hasSameElements(first.chain, second.chain) &&
    hasSameElements(first.children, second.children)
  );
}

import { restoreAttributeOrder } from '../dom/attribute-order.ts';
import type { HostView } from '../compile/fingerprint.ts';
import { getGeneratedNodeOwner } from '../dom/generated.ts';
import { GENERATED_ATTRIBUTE, MARK_ATTRIBUTE } from '../dom/markers.ts';
import { sortByCascadeOrder, AdoptedSheetRegistry, type StyleRule } from '../dom/sheets.ts';
import { DomValueSlot, TEXT_SLOT_NAME, type SlotEdit } from './slot.ts';
import { getChildren } from '../dom/trees.ts';

/** A DOM state that a patch requires. Releasing the claim undoes it. */
export type DomStateClaim =
  | { readonly node: Text | Element; readonly name: string; readonly edit: SlotEdit }
  | { readonly parent: Element; readonly child: Element }
  | { readonly rule: StyleRule };

interface PatchClaims {
  readonly rank: number;
  readonly slots: Set<DomValueSlot>;
  readonly children: Set<Element>;
  readonly rules: StyleRule[];
}

interface NodeState {
  readonly slots: Map<string, DomValueSlot>;
  /** Every attribute name that the node has had while patched, in first-seen order. */
  readonly attributeOrder: Set<string>;
}

/** The only code that writes to a host's DOM. It never detaches or replaces a host's node. */
export class DomOverlay implements HostView {
  /**
   * Nodes written since the caller last cleared this set, to distinguish the engine's mutation records from
   * the host's.
   */
  readonly writtenNodes = new Set<Node>();
  readonly #nodeStates = new Map<Node, NodeState>();
  readonly #claimsByPatch = new Map<string, PatchClaims>();
  readonly #root: Element;
  readonly #sheets: AdoptedSheetRegistry;

  constructor(root: Element, token: string | undefined) {
    this.#root = root;
    this.#sheets = new AdoptedSheetRegistry(root, token);
  }

  getText(node: Text): string {
    return this.#findSlot(node, TEXT_SLOT_NAME)?.hostValue ?? node.data;
  }

  getAttribute(element: Element, name: string): string | null {
    const slot = this.#findSlot(element, name);
    return slot ? slot.hostValue : element.getAttribute(name);
  }

  absorbHostWrites(records: readonly MutationRecord[]): void {
    const slots = new Set<DomValueSlot | undefined>();
    for (const { type, target, attributeName } of records) {
      if (type !== 'childList') slots.add(this.#findSlot(target, attributeName ?? TEXT_SLOT_NAME));
    }
    for (const slot of slots) slot?.recordHostWrite();
  }

  /**
   * Replaces a patch's claims, writing only the differences. Returns whether the DOM changed. Call
   * `applyRules` afterwards.
   */
  setClaims(patchId: string, rank: number, claims: readonly DomStateClaim[]): boolean {
    let changed = false;
    const previousClaims = this.#claimsByPatch.get(patchId);
    const nextClaims: PatchClaims = { rank, slots: new Set(), children: new Set(), rules: [] };
    for (const slot of previousClaims?.slots ?? [])
      slot.layers = slot.layers.filter((layer) => layer.patchId !== patchId);
    for (const claim of claims) {
      if ('rule' in claim) {
        nextClaims.rules.push(claim.rule);
      } else if ('child' in claim) {
        nextClaims.children.add(claim.child);
        changed = attachGenerated(claim.parent, claim.child) || changed;
      } else {
        const slot = this.#getOrCreateSlot(claim.node, claim.name);
        slot.layers.splice(slot.layers.findLastIndex((layer) => layer.rank <= rank) + 1, 0, {
          patchId,
          rank,
          edit: claim.edit,
        });
        nextClaims.slots.add(slot);
      }
    }
    for (const child of previousClaims?.children ?? []) if (!nextClaims.children.has(child)) child.remove();
    for (const slot of new Set([...(previousClaims?.slots ?? []), ...nextClaims.slots]))
      changed = this.#applySlot(slot) || changed;
    if (claims.length > 0) this.#claimsByPatch.set(patchId, nextClaims);
    else this.#claimsByPatch.delete(patchId);
    return changed;
  }

  applyRules(): void {
    const sortedClaims = [...this.#claimsByPatch.values()].toSorted(
      (first, second) => first.rank - second.rank,
    );
    this.#sheets.setRules(sortedClaims.flatMap(({ rules }) => sortByCascadeOrder(rules)));
    if (this.#sheets.reattach()) this.writtenNodes.add(this.#root);
  }

  readoptSheets(): void {
    this.#sheets.readopt();
  }

  /**
   * Strips generated nodes and marks from a host's clone of a patched node, which would otherwise copy the
   * patch to another element.
   */
  cleanClonedNodes(added: Element | ShadowRoot): void {
    const queryByAttribute = (name: string): Element[] => [
      ...(added instanceof Element && added.hasAttribute(name) ? [added] : []),
      ...added.querySelectorAll(`[${name}]`),
    ];
    for (const element of queryByAttribute(GENERATED_ATTRIBUTE))
      if (!getGeneratedNodeOwner(element)) element.remove();
    for (const element of queryByAttribute(MARK_ATTRIBUTE))
      if (!markedNodes.has(element)) element.removeAttribute(MARK_ATTRIBUTE);
  }

  /** Size of the host state that is retained for undo, in UTF-16 bytes. */
  get reversibleBytes(): number {
    let characterCount = 0;
    for (const { slots } of this.#nodeStates.values())
      for (const slot of slots.values()) characterCount += slot.hostValue?.length ?? 0;
    return characterCount * 2;
  }

  #findSlot(node: Node, name: string): DomValueSlot | undefined {
    return this.#nodeStates.get(node)?.slots.get(name);
  }

  #getOrCreateSlot(node: Text | Element, name: string): DomValueSlot {
    const nodeState = this.#nodeStates.get(node) ?? {
      slots: new Map<string, DomValueSlot>(),
      attributeOrder: new Set<string>(),
    };
    if (node instanceof Element)
      for (const attributeName of node.getAttributeNames()) nodeState.attributeOrder.add(attributeName);
    const slot = nodeState.slots.get(name) ?? new DomValueSlot(node, name);
    nodeState.slots.set(name, slot);
    this.#nodeStates.set(node, nodeState);
    if (name === MARK_ATTRIBUTE) markedNodes.add(node);
    return slot;
  }

  #applySlot(slot: DomValueSlot): boolean {
    const { node, name } = slot;
    const nodeState = this.#nodeStates.get(node);
    const wasAbsent = node instanceof Element && !node.hasAttribute(name);
    const changed = slot.render();
    if (changed) this.writtenNodes.add(node);
    if (changed && wasAbsent && nodeState?.attributeOrder.has(name))
      restoreAttributeOrder(node, [...nodeState.attributeOrder]);
    if (slot.layers.length === 0) {
      nodeState?.slots.delete(name);
      if (name === MARK_ATTRIBUTE) markedNodes.delete(node);
      if (nodeState?.slots.size === 0) this.#nodeStates.delete(node);
    }
    return changed;
  }
}

// Shared across surfaces, because an outer surface sees the marks of a nested one.
const markedNodes = new WeakSet<Node>();

/** Generated content follows the host's children, in the order of its patches. */
function attachGenerated(parent: Element, child: Element): boolean {
  if (child.parentNode === parent) return false;
  const rank = getGeneratedNodeOwner(child)?.rank ?? 0;
  const next = getChildren(parent).find(
    (sibling) => (getGeneratedNodeOwner(sibling)?.rank ?? -Infinity) > rank,
  );
  parent.insertBefore(child, next ?? null);
  return true;
}

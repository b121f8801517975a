import { CLASS_SENTINEL, MARK_ATTRIBUTE } from '../dom/markers.ts';

export const TEXT_SLOT_NAME = '#text';

/** Sets the whole value, or one token of a list. */
export type SlotEdit =
  { readonly value: string | null } | { readonly token: string; readonly present: boolean };

export interface SlotLayer {
  readonly patchId: string;
  readonly rank: number;
  readonly edit: SlotEdit;
}

export function splitTokens(list: string | null): string[] {
  return list?.split(/\s+/).filter(Boolean) ?? [];
}

/**
 * One text node's data or one attribute: the host's value, with patches layered over it. Layers can be
 * removed in any order, and removing the last one restores the host's latest value.
 */
export class DomValueSlot {
  readonly node: Text | Element;
  readonly name: string;
  hostValue: string | null;
  layers: SlotLayer[] = [];
  /** The DOM value at this slot's last read or write. */
  #lastDomValue: string | null = null;

  constructor(node: Text | Element, name: string) {
    this.node = node;
    this.name = name;
    this.hostValue = name === MARK_ATTRIBUTE ? null : this.#read();
  }

  /** Records the current DOM value as the host's, even if it equals the value that a patch wrote. */
  recordHostWrite(): void {
    if (this.name === MARK_ATTRIBUTE) return;
    const written = this.#read();
    const hasPatchTokens = this.name === 'class' && splitTokens(written).includes(CLASS_SENTINEL);
    this.hostValue = hasPatchTokens ? this.#computeHostTokens(splitTokens(written)) : written;
    this.#lastDomValue = written;
  }

  /** Writes the layered value to the DOM. Returns whether the DOM was modified. */
  render(): boolean {
    const value = (this.#lastDomValue = this.#computeValue());
    if (value === this.#read()) return false;
    if (this.node instanceof Text) this.node.data = value ?? '';
    else if (value === null) this.node.removeAttribute(this.name);
    else this.node.setAttribute(this.name, value);
    return true;
  }

  #read(): string | null {
    return this.node instanceof Text ? this.node.data : this.node.getAttribute(this.name);
  }

  #computeValue(): string | null {
    const topEdit = this.layers.at(-1)?.edit;
    if (!topEdit) return this.hostValue;
    if ('value' in topEdit) return topEdit.value;
    const tokens = new Set(splitTokens(this.hostValue));
    for (const { edit } of this.layers) {
      if ('token' in edit && edit.present) tokens.add(edit.token);
      else if ('token' in edit) tokens.delete(edit.token);
    }
    if (this.name === 'class') tokens.add(CLASS_SENTINEL);
    return [...tokens].join(' ');
  }

  /** Diffs `written` against the last DOM value, and applies only that diff to the host's own tokens. */
  #computeHostTokens(written: readonly string[]): string | null {
    const previousTokens = splitTokens(this.#lastDomValue);
    const added = written.filter((token) => !previousTokens.includes(token));
    const removed = previousTokens.filter((token) => !written.includes(token));
    const before = splitTokens(this.hostValue);
    const after = [...new Set([...before.filter((token) => !removed.includes(token)), ...added])].join(' ');
    return after === before.join(' ') ? this.hostValue : after;
  }
}

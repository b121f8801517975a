import { computeCaptionFingerprint } from '../compile/captions.ts';
import type { HostContent, FingerprintCalculator } from '../compile/fingerprint.ts';
import { MAX_CACHED_REFS } from '../limits.ts';
import { PatchError } from '../patch-error.ts';
import { findLikelyRow } from '../compile/rows.ts';
import {
  selectRowKeyStrategy,
  computeStableFingerprint,
  computeStableRowFingerprint,
} from '../compile/stable-fingerprint.ts';
import { isInclusiveDescendant } from '../dom/trees.ts';

const BUTTON_SELECTOR = 'a,button,[role="button"],input:is([type="submit" i],[type="button" i])';
const DIALOG_SELECTOR = 'dialog,[role="dialog"],[role="alertdialog"]';

interface Snapshot {
  readonly content: HostContent | undefined;
  readonly rowContent: HostContent | undefined;
  /** Fingerprint of the element's context, other than its own content and its row's. */
  readonly contextFingerprint: string;
}

/** Passed in, to keep the accessible-name library out of this module's bundle. */
interface FieldDescription {
  readonly description: string;
  readonly describe: (field: Element) => string;
}

interface RefEntry extends Snapshot {
  readonly ref: number;
  readonly element: WeakRef<Element>;
  readonly includesText: boolean;
  readonly field: FieldDescription | undefined;
}

/** What may have changed in an element since its ref was issued. */
type AllowedChanges = 'none' | 'figures' | 'any';

/**
 * Issues short numeric refs for element snapshots. An element that changes gets a new ref, and its old ref
 * becomes stale.
 */
export class RefRegistry {
  readonly #byRef = new Map<number, RefEntry>();
  readonly #latestEntries = new WeakMap<Element, RefEntry>();
  /** The most recently issued ref. */
  lastRef: number;

  constructor(lastRef: number) {
    this.lastRef = lastRef;
  }

  /**
   * `includesText` is false for a container, whose ref stays valid when the figures inside it change. A field's
   * ref becomes stale when its description changes.
   */
  issue(
    element: Element,
    includesText: boolean,
    fingerprints: FingerprintCalculator,
    field?: FieldDescription,
  ): number {
    const snapshot = takeSnapshot(element, includesText, fingerprints, field?.description);
    const latestEntry = this.#latestEntries.get(element);
    if (latestEntry && isSameSnapshot(latestEntry, snapshot) && this.#byRef.has(latestEntry.ref))
      return latestEntry.ref;
    const entry = {
      ref: ++this.lastRef,
      element: new WeakRef(element),
      includesText,
      field,
      ...snapshot,
    };
    this.#byRef.set(entry.ref, entry).delete(entry.ref - MAX_CACHED_REFS);
    this.#latestEntries.set(element, entry);
    return entry.ref;
  }

  /** Regardless of `allowedChanges`, throws once the ref's element has left the surface. */
  resolve(
    ref: number,
    fingerprints: FingerprintCalculator,
    allowedChanges: AllowedChanges = 'none',
  ): Element {
    const entry = this.#byRef.get(ref);
    if (!entry && ref <= this.lastRef)
      throw new PatchError(
        'stale',
        `ref ${ref} is from an earlier page or inspection. Inspect the surface again.`,
      );
    if (!entry)
      throw new PatchError(
        'not-found',
        `ref ${ref} is not in any outline of this surface. Inspect it again.`,
      );
    const element = entry.element.deref();
    const isUnchanged =
      element &&
      isInclusiveDescendant(element, fingerprints.protectionIndex.root) &&
      matchesRefEntry(element, entry, allowedChanges, fingerprints);
    if (!isUnchanged)
      throw new PatchError(
        'stale',
        `the element behind ref ${ref} has changed since you saw it. Inspect the surface again.`,
      );
    return element;
  }
}

function matchesRefEntry(
  element: Element,
  entry: RefEntry,
  allowedChanges: AllowedChanges,
  fingerprints: FingerprintCalculator,
): boolean {
  if (allowedChanges === 'any') return true;
  const current = takeSnapshot(element, entry.includesText, fingerprints, entry.field?.describe(element));
  if (isSameSnapshot(entry, current)) return true;
  if (allowedChanges === 'none') return false;
  const row = findLikelyRow(element, fingerprints.protectionIndex.root);
  const rowNaming = row ? selectRowKeyStrategy(row, fingerprints) : 'text';
  const serialize = ({ content, rowContent, contextFingerprint }: Snapshot): string =>
    [
      content && computeStableFingerprint(content),
      rowContent && computeStableRowFingerprint(rowContent, rowNaming),
      contextFingerprint,
    ].join(' ');
  return serialize(entry) === serialize(current);
}

function isSameSnapshot(first: Snapshot, second: Snapshot): boolean {
  return (
    first.content?.fingerprint === second.content?.fingerprint &&
    first.rowContent?.fingerprint === second.rowContent?.fingerprint &&
    first.contextFingerprint === second.contextFingerprint
  );
}

function takeSnapshot(
  element: Element,
  includesText: boolean,
  fingerprints: FingerprintCalculator,
  fieldDescription: string | undefined,
): Snapshot {
  const row = findLikelyRow(element, fingerprints.protectionIndex.root);
  const termFingerprint =
    row?.localName === 'dd' ? computeCaptionFingerprint(row, [0], fingerprints).fingerprint : '';
  const content =
    includesText && fieldDescription === undefined ? fingerprints.getContent(element) : undefined;
  // The meaning of a button such as "OK" depends on its dialog's content.
  const dialog = element.matches(BUTTON_SELECTOR) ? element.closest(DIALOG_SELECTOR) : null;
  return {
    content,
    rowContent: row && fingerprints.getContent(row),
    contextFingerprint: `${fieldDescription ?? (content ? getControlSignature(element, fingerprints) : '')} ${termFingerprint} ${dialog ? fingerprints.getFingerprint(dialog) : ''}`,
  };
}

/** An icon-only control or a submit button can change its action without changing its text. */
function getControlSignature(element: Element, { host }: FingerprintCalculator): string {
  const action =
    element instanceof HTMLButtonElement
      ? (element.getAttribute('formaction') ?? element.form?.getAttribute('action'))
      : '';
  return `${host.getAttribute(element, 'aria-label') ?? host.getAttribute(element, 'title')} ${action}`;
}

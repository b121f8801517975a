import type { EditableSurface, Editor, SurfaceListeners } from './editor.ts';
import { FingerprintCalculator, type HostView } from './compile/fingerprint.ts';
import { SURFACE_ATTRIBUTE } from './dom/markers.ts';
import { RefRegistry } from './inspect/refs.ts';
import { FingerprintCache } from './compile/fingerprint-cache.ts';
import { ProtectionIndex } from './dom/protection.ts';
import { createInputError, PatchError } from './patch-error.ts';
import { listRegionNames } from './dom/selection.ts';
import { isCodeOrMetadata, isInclusiveDescendant } from './dom/trees.ts';

/** For a page in a browser tab. */
export interface TabPageOptions {
  /** Refs are numbered from here, so that a ref from the tab's previous page never resolves on this one. */
  readonly lastRef: number;
}

const UNPATCHED_VIEW: HostView = {
  getText: ({ data }) => data,
  getAttribute: (element, name) => element.getAttribute(name),
};

/** The engine for one root element. Every method is synchronous, so the host cannot render in the middle of one. */
export class LiveSurface implements EditableSurface {
  readonly root: Element;
  /** Undefined for a page in a browser tab. */
  readonly token: string | undefined;
  readonly listeners: SurfaceListeners;
  readonly refs: RefRegistry;
  readonly fingerprintCache = new FingerprintCache();
  /** Set by `getEditor`. A page that is only inspected never loads the editor's code. */
  editor: Editor | undefined;

  /**
   * A token distinguishes the root from other surfaces. A tab has only one, so inspecting it adds no
   * attribute.
   */
  constructor(root: Element, identity: string | TabPageOptions, listeners: SurfaceListeners) {
    const [token, tabOptions] = typeof identity === 'string' ? [identity] : [undefined, identity];
    if (!(root instanceof Element) || root === root.ownerDocument.documentElement) {
      throw createInputError('A surface’s root must be an element of this page, at or below <body>.');
    }
    if (root.hasAttribute(SURFACE_ATTRIBUTE))
      throw new PatchError('conflict', 'That element is already the root of another surface.');
    this.root = root;
    this.token = token;
    this.listeners = listeners;
    this.refs = new RefRegistry(tabOptions?.lastRef ?? 0);
    this.#markRoot();
  }

  get patchIds(): string[] {
    return this.editor?.patchIds ?? [];
  }

  listRegions(): string[] {
    return listRegionNames(new ProtectionIndex(this.root));
  }

  /** Returns a ref for an element that the operator selected. */
  issueRef(element: Element): number {
    return this.withFingerprints((fingerprints) => {
      if (!isInclusiveDescendant(element, this.root) || isCodeOrMetadata(element))
        throw createInputError('That element is not part of this surface.');
      const protectionReason = fingerprints.protectionIndex.getProtectionReason(element);
      if (protectionReason) throw new PatchError('protected', `That element ${protectionReason}.`);
      return this.refs.issue(element, false, fingerprints);
    });
  }

  dispose(): void {
    this.editor?.dispose();
    this.fingerprintCache.clear();
    if (this.token) this.root.removeAttribute(SURFACE_ATTRIBUTE);
  }

  /** Runs `callback` with fingerprints of the host's content, as it is without any patch. */
  withFingerprints<Value>(callback: (fingerprints: FingerprintCalculator) => Value): Value {
    if (this.editor) return this.editor.runReconciled(callback);
    this.#markRoot();
    const protectionIndex = new ProtectionIndex(this.root);
    this.fingerprintCache.startObserving(protectionIndex);
    return callback(
      new FingerprintCalculator(
        UNPATCHED_VIEW,
        protectionIndex,
        this.fingerprintCache.getValidEntries(protectionIndex),
      ),
    );
  }

  /** Restores the marker attribute, which the host can remove. */
  #markRoot(): void {
    if (this.token && this.root.getAttribute(SURFACE_ATTRIBUTE) !== this.token)
      this.root.setAttribute(SURFACE_ATTRIBUTE, this.token);
  }
}

import { describeRelayedSource } from '../../lib/text/untrusted-source.ts';
import type { Call } from '../../microkernel/index.ts';
import { LOCK_ATTRIBUTE, SURFACE_ATTRIBUTE } from './engine/dom/markers.ts';
import { getTraits } from './engine/operations/operations.ts';
import type { SurfaceMount } from './surfaces/mounts.ts';
import type { StagedPatch } from './records.ts';
import type { LivePatchContext } from './workspace.ts';

/**
 * An app sets this attribute on an element that shows third-party text, a prompt injection risk. Its value
 * names the source.
 */
export const UNTRUSTED_SOURCE_ATTRIBUTE = 'data-untrusted-source';

/** Marks the caller as untrusted if `patch` is, because the result of `call` contains the patch's text. */
export function taintPatchReader(
  call: Call,
  patch: Pick<StagedPatch, 'title' | 'untrusted'> | undefined,
): void {
  if (patch?.untrusted !== undefined)
    call.markUntrusted(describeRelayedSource(patch.untrusted, `the patch “${patch.title}”`));
}

export function findPatch({ drafts, ledger }: LivePatchContext, patchId: string): StagedPatch | undefined {
  return drafts.find(patchId)?.staged ?? ledger.find(patchId)?.patch.record;
}

/**
 * Marks the caller as untrusted if the surface's registration, its markup or one of its patches declares
 * untrusted text.
 */
export function taintSurfaceReader(
  workspace: LivePatchContext,
  { engine, title, untrusted }: SurfaceMount,
  call: Call,
): void {
  if (untrusted) call.markUntrusted(title);
  const { root } = engine;
  const labelledElement = [root, ...root.querySelectorAll(`[${UNTRUSTED_SOURCE_ATTRIBUTE}]`)].find(
    (element) =>
      element.hasAttribute(UNTRUSTED_SOURCE_ATTRIBUTE) &&
      element.closest(`[${SURFACE_ATTRIBUTE}], [${LOCK_ATTRIBUTE}]`) === root,
  );
  if (labelledElement)
    call.markUntrusted(
      describeRelayedSource(labelledElement.getAttribute(UNTRUSTED_SOURCE_ATTRIBUTE) || 'a stranger', title),
    );
  for (const patchId of engine.patchIds) {
    const patch = findPatch(workspace, patchId);
    // An outline contains no styles, so style-only patches are skipped.
    if (patch?.operations.some((operation) => !getTraits(operation).onlyAddsStyleRules))
      taintPatchReader(call, patch);
  }
}

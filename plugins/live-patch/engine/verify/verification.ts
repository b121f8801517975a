import type { PatchStyleGetter } from '../operations/edit.ts';
import { isInView } from './occlusion.ts';
import { GENERATED_ATTRIBUTE } from '../dom/markers.ts';
import type { ResolvedEdit, PatchPlacement } from '../overlay/mounted-patch.ts';
import { formatOperationLabel, PatchError } from '../patch-error.ts';
import { sortByCascadeOrder, type StyleRule } from '../dom/sheets.ts';
import { isRendered, getRenderedParent } from '../dom/trees.ts';

/** The elements whose appearance an edit changes, including those that it has generated so far. */
export function listAffectedElements({
  edit: { selectorScope, generatedElementCount },
  editTargets: targets,
}: ResolvedEdit): Element[] {
  return targets.flatMap(({ target, fingerprints }) => {
    if (selectorScope) return selectorScope.findMatches(target, fingerprints.protectionIndex);
    return [
      target,
      ...(generatedElementCount
        ? target.querySelectorAll(`:scope > [${GENERATED_ATTRIBUTE}], :scope > [${GENERATED_ATTRIBUTE}] *`)
        : []),
    ];
  });
}

export function listStyleRules({ edits }: PatchPlacement): StyleRule[] {
  const claims = edits.flatMap(({ edit, editTargets: targets }) =>
    targets.flatMap((editTarget) => edit.apply(editTarget)),
  );
  return sortByCascadeOrder(claims.flatMap((claim) => ('rule' in claim ? claim.rule : [])));
}

export function isVisible(element: Element): boolean {
  if (!isRendered(element)) return false;
  // A box with no size of its own, such as one that holds only floats, can still show its content.
  const { width, height } = element.getBoundingClientRect();
  if (width < 2 || height < 2) return getComputedStyle(element).overflowX === 'visible';
  return isInView(element);
}

/** Whether the host displays any part of the page that the patch changes. */
export function isPlacementDisplayed({ edits }: PatchPlacement): boolean {
  return edits.some((placedEdit) =>
    listAffectedElements(placedEdit).some((element) =>
      isRendered((placedEdit.edit.canHideTarget && getRenderedParent(element)) || element),
    ),
  );
}

export function requireActivePlacement({ condition: { health, reason, blocked } }: PatchPlacement): void {
  if (health === 'active') return;
  throw new PatchError(
    blocked ? 'protected' : 'stale',
    `${reason} Inspect the surface and stage the patch again.`,
  );
}

/**
 * Reads back every operation. Throws `failed`, naming the first that had no effect. `mustBeVisible` also
 * requires the result to be on screen, which a replay cannot require: the app may have collapsed that part.
 */
export function verifyPlacement(placement: PatchPlacement, mustBeVisible = false): string[] {
  const { edits } = placement;
  const rules = listStyleRules(placement);
  const getOwnStyle: PatchStyleGetter = (element) =>
    rules.flatMap(({ appliesTo, declarations }) => (appliesTo(element) ? declarations : []));
  return edits.map(({ op, edit, editTargets: targets }, index) => {
    // A detached element has no computed style to read, and is not visible.
    const { value, error, visibilityError } = edit.verify(
      targets.filter(({ target }) => getComputedStyle(target).display !== ''),
      getOwnStyle,
    );
    const failureReason = error ?? (mustBeVisible ? visibilityError : undefined);
    if (failureReason)
      throw new PatchError('failed', `${formatOperationLabel(index, op)}: ${failureReason}.`);
    return value.toWellFormed();
  });
}

/** `wasVisible` holds, for each operation, whether its targets were visible before the patch. */
export function requireVisibleTargets({ edits }: PatchPlacement, wasVisible: readonly boolean[]): void {
  for (const [index, placedEdit] of edits.entries()) {
    const { op, edit, editTargets: targets } = placedEdit;
    const createError = (reason: string): PatchError =>
      new PatchError('failed', `${formatOperationLabel(index, op)}: ${reason}.`);
    const [first] = targets;
    const [unmatchedRule] =
      (first &&
        edit.selectorScope?.listUnmatchedRules(
          targets.map(({ target }) => target),
          first.fingerprints.protectionIndex,
        )) ??
      [];
    if (unmatchedRule) throw createError(`${unmatchedRule} matches nothing`);
    // Generated content must be visible now. Other operations may hide or reveal their target, so either
    // state counts.
    const isChangeVisible = edit.generatedElementCount
      ? targets.some(({ getGeneratedElements }) =>
          getGeneratedElements(() => []).some(
            (generatedElement) => isVisible(generatedElement) || generatedElement.matches('option,optgroup'),
          ),
        )
      : listAffectedElements(placedEdit).some(isVisible) || (wasVisible[index] && !edit.mustStayVisible);
    if (!isChangeVisible)
      throw createError(
        'its target is not on screen, so the change cannot be seen. Show that part of the app first',
      );
  }
}

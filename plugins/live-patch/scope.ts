import { OsError } from '../../microkernel/index.ts';
import { createLabelOnlyChange } from './engine/overlay/changes.ts';
import { createRouteMatcher, describeRoutes, getCurrentRoutePattern } from './engine/compile/routes.ts';
import type { PatchChange } from './engine/operations/schema.ts';
import type { StagedPatch } from './formats.ts';

const TAB_SCOPE = 'Applies until the tab leaves this page.';

/** Where a patch applies, for the operator. Undefined if it has no `routes`, and so applies wherever its surface is. */
export function describeScope({ routes, tab }: StagedPatch): string | undefined {
  return tab ? TAB_SCOPE : routes && describeRoutes(routes);
}

export function listScopeNotes(staged: StagedPatch): PatchChange[] {
  const scope = describeScope(staged);
  return scope ? [createLabelOnlyChange(scope)] : [];
}

/**
 * A patch is verified on screen, so it must match the current route. The error discloses the route, so call
 * this only after an approved inspection.
 */
export function requireCurrentRoute(routes: readonly string[] | undefined): void {
  if (createRouteMatcher(routes)()) return;
  throw new OsError(
    'invalid-input',
    `routes ${JSON.stringify(routes)} do not match the current route "${getCurrentRoutePattern()}". Open a matching page first, or change routes.`,
  );
}

import { truncate, pluralize } from '../../../../lib/text/text.ts';
import { createAnchor } from './anchors.ts';
import { createLabelOnlyChange } from '../overlay/changes.ts';
import type { PreparedEdit, EditTarget } from '../operations/edit.ts';
import * as toolkit from '../operations/toolkit.ts';
import { computeHash, type FingerprintCalculator } from './fingerprint.ts';
import { computeExactState, requireTabSupport, requirePlainText } from './tab-restrictions.ts';
import { getGeneratedNodeOwner } from '../dom/generated.ts';
import { detectFramework } from '../dom/hydration.ts';
import {
  MAX_GENERATED_ELEMENTS,
  MAX_NODES_PER_OPERATION,
  MAX_NODES_PER_PATCH,
  MAX_REVERSIBLE_BYTES,
  MAX_SURFACE_ELEMENTS,
} from '../limits.ts';
import { describeElement } from '../inspect/describe-element.ts';
import { prepareEdit, type PatchOperation } from '../operations/operations.ts';
import type { RefRegistry } from '../inspect/refs.ts';
import { PathResolver } from '../dom/paths.ts';
import type { ProtectionIndex } from '../dom/protection.ts';
import { computeLabelFingerprint, identifyRecords } from './record-identity.ts';
import { listUrlKeys } from './record-url.ts';
import { withOperationLabel, createInputError, PatchError } from '../patch-error.ts';
import { parseSelectorSegments } from '../sanitize/selectors.ts';
import type { TargetBinding, PatchChange } from '../operations/schema.ts';
import { computeTargetLocator, selectElements, selectRegion } from '../dom/selection.ts';
import { getAncestors } from '../dom/trees.ts';

const MAX_NAMED_MATCHES = 8;

/** A patch bound to the elements that it will change. Plain data: it is hashed, stored and replayed. */
export interface CompiledPatch {
  /** In canonical form, with refs written as selectors. */
  readonly operations: PatchOperation[];
  readonly bindings: TargetBinding[][];
  readonly changes: PatchChange[];
  /** Patches whose generated content it targets. */
  readonly dependsOn: string[];
  readonly dropped: string[];
  /** For a browser tab: a fingerprint of each target's position, attributes and own text. */
  readonly exactStates?: string[];
}

export interface CompileContext {
  readonly fingerprints: FingerprintCalculator;
  readonly refs: RefRegistry;
  /**
   * False until the author has had an approved inspection, because a selector's result leaks page content.
   */
  readonly maySelect: boolean;
  /** The patch is for one page, so its changes are bound to the record that the page currently shows. */
  readonly bindsRecord: boolean;
  readonly reversibleBytes: number;
  /** The surface is a third-party page, so each operation's `tabTargets` applies. */
  readonly isBrowserTab: boolean;
}

export function computeStateFingerprint(edit: PreparedEdit, editTarget: EditTarget): string {
  const { target, fingerprints } = editTarget;
  const content = edit.replacesContent
    ? `${fingerprints.getFingerprint(target)} ${fingerprints.computeStructureSignature(target)}`
    : '';
  return computeHash(`${content}\0${edit.readHostState?.(editTarget) ?? ''}`);
}

/** Reads the DOM without modifying it. */
export function compilePatch(operations: readonly PatchOperation[], context: CompileContext): CompiledPatch {
  const { fingerprints } = context;
  const { protectionIndex } = fingerprints;
  const paths = new PathResolver(fingerprints);
  const steps = operations.map((operation, index) =>
    withOperationLabel(index, operation.op, () => {
      if (context.isBrowserTab) requireTabSupport(operation);
      const edit = prepareEdit(operation, toolkit);
      const resolved = resolveTargets(operation, edit, paths, context);
      if (context.isBrowserTab && edit.tabTargets === 'plain-text')
        resolved.targets.forEach(requirePlainText);
      return { op: operation.op, edit, ...resolved };
    }),
  );
  assertSizeLimits(steps, context);
  const dropped = [...new Set(steps.flatMap(({ edit }) => edit.dropped ?? []))];
  return {
    operations: steps.map(({ op, locator, edit }) => ({ op, ...locator, ...edit.fields }) as PatchOperation),
    bindings: steps.map(({ edit, targets }) =>
      targets.map((target) => createBinding(edit, target, paths, context)),
    ),
    changes: [
      ...steps.flatMap(({ edit, targets }) =>
        targets.map((target) => edit.describe(target, describeElement(target, protectionIndex))),
      ),
      // A tab gets no dry run, so its preview card names what the rules match.
      ...(context.isBrowserTab
        ? steps.flatMap(({ edit, targets }) => describeMatches(edit, targets, protectionIndex))
        : []),
      ...(dropped.length > 0 ? [createLabelOnlyChange(`Left out of the markup: ${dropped.join(', ')}`)] : []),
    ],
    dependsOn: [...new Set(steps.flatMap(({ targets }) => findPatchDependencies(targets)))].toSorted(),
    dropped,
    ...(context.isBrowserTab && {
      // Page-wide rules have no single target, and a page's body changes constantly.
      exactStates: steps.flatMap(({ edit: { selectorScope, isPureStyle }, targets }) =>
        targets
          .filter((target) => !selectorScope || target !== protectionIndex.root)
          .map((target) => computeExactState(target, fingerprints, isPureStyle)),
      ),
    }),
  };
}

function createBinding(
  edit: PreparedEdit,
  target: Element,
  paths: PathResolver,
  { fingerprints, bindsRecord, isBrowserTab }: CompileContext,
): TargetBinding {
  const { isPureStyle, replacesContent, generatedElementCount } = edit;
  const appends = generatedElementCount !== undefined && !replacesContent;
  // A tab's preview fails if its bindings have changed, and a changing figure in a heading must not fail a
  // color change.
  const hasRecords = bindsRecord && !(isBrowserTab && isPureStyle && !edit.canHideTarget);
  const urlKeys = hasRecords ? listUrlKeys(fingerprints) : [];
  // A rule for the whole surface edits no node, so it cannot disturb hydration.
  const framework =
    edit.selectorScope && target === fingerprints.protectionIndex.root ? undefined : detectFramework(target);
  return {
    anchor: createAnchor(target, paths, isPureStyle),
    state: computeStateFingerprint(edit, {
      target,
      fingerprints,
      rank: Infinity,
      getGeneratedElements: () => [],
    }),
    ...(appends && { label: computeLabelFingerprint(target, fingerprints).fingerprint }),
    ...(hasRecords && { records: identifyRecords(edit, target, urlKeys, fingerprints).fingerprints }),
    ...(urlKeys.length > 0 && { urlKeys }),
    ...(framework && { framework }),
  };
}

function describeMatches(
  { selectorScope }: PreparedEdit,
  scopes: readonly Element[],
  protectionIndex: ProtectionIndex,
): PatchChange[] {
  if (!selectorScope) return [];
  const matches = [...new Set(scopes.flatMap((scope) => selectorScope.findMatches(scope, protectionIndex)))];
  const names = matches.slice(0, MAX_NAMED_MATCHES).map((match) => describeElement(match, protectionIndex));
  if (matches.length > names.length)
    names.push(`and ${(matches.length - names.length).toLocaleString('en')} more`);
  const label = `Sets ${selectorScope.properties.join(', ')} on ${pluralize(matches.length, 'element')}`;
  return [createLabelOnlyChange(names.length > 0 ? `${label}: ${names.join(', ')}` : label)];
}

function resolveTargets(
  { region, selector, ref }: PatchOperation,
  edit: PreparedEdit,
  paths: PathResolver,
  { fingerprints, refs, maySelect }: CompileContext,
): { targets: Element[]; locator: { region?: string; selector?: string } } {
  const { protectionIndex } = fingerprints;
  const selectorSegments = parseSelectorSegments(selector);
  if (region === undefined && selector === undefined && ref === undefined && !edit.selectorScope) {
    throw createInputError('name its target with "ref", "region" or "selector".');
  }
  if (ref !== undefined && region !== undefined) throw createInputError('give "ref" or "region", not both.');
  if (!maySelect && (selector !== undefined || ref !== undefined || edit.selectorScope?.usesSelectors)) {
    throw new PatchError(
      'denied',
      'selectors and refs need an approved look at the surface. Call live.inspect first, or target a region.',
    );
  }

  let targets = [protectionIndex.root];
  if (ref !== undefined) targets = [refs.resolve(ref, fingerprints, edit.isPureStyle ? 'figures' : 'none')];
  if (region !== undefined) targets = selectRegion(region, protectionIndex, paths);
  const targetDescription =
    selector === undefined
      ? region === undefined
        ? 'its target'
        : `the region "${region}"`
      : `"${truncate(selector, 120)}"`;
  const selection = selectorSegments
    ? selectElements(targets, selectorSegments, protectionIndex)
    : { unprotected: targets, protectedMatches: [] };
  targets = selection.unprotected;

  const protectedTarget = [...selection.protectedMatches, ...targets].find((target) =>
    edit.selectorScope ? protectionIndex.isProtected(target) : protectionIndex.getProtectionReason(target),
  );
  if (protectedTarget) {
    throw new PatchError(
      'protected',
      `${targetDescription} ${protectionIndex.getProtectionReason(protectedTarget)}, so it cannot be changed or hidden. Only elements with a ref in the outline can; tell the operator if those will not do.`,
    );
  }
  const [first] = targets;
  if (!first)
    throw new PatchError(
      'not-found',
      `${targetDescription} matches nothing that is editable. Inspect the surface and use a ref.`,
    );
  if (targets.length > MAX_NODES_PER_OPERATION) {
    throw new PatchError(
      'limit',
      `${targetDescription} matches more than ${MAX_NODES_PER_OPERATION} elements. Narrow it, or use add-css.`,
    );
  }
  if (!edit.canTargetRoot && targets.includes(protectionIndex.root))
    throw new PatchError('protected', 'the root of a surface cannot be its target.');
  const targetError = targets.map((target) => edit.findTargetError?.(target)).find(Boolean);
  if (targetError) throw createInputError(targetError);
  const inheritanceError = targets
    .map((scope) => edit.selectorScope?.findProtectionError(scope, protectionIndex))
    .find(Boolean);
  if (inheritanceError)
    throw new PatchError(
      'protected',
      `${inheritanceError}, which would inherit the style. Select the text elements inside it instead, such as "h1, h2, p, a, td".`,
    );

  if (ref === undefined) return { targets, locator: { region, selector } };
  const locators = targets.map((target) => computeTargetLocator(target, protectionIndex.root, paths));
  if (targets.length === 1 && locators[0]) return { targets, locator: locators[0] };
  throw createInputError(
    `${targetDescription} matches several elements inside the ref. Use one operation for each, or add-css.`,
  );
}

function assertSizeLimits(
  steps: readonly { edit: PreparedEdit; targets: readonly Element[] }[],
  { fingerprints, reversibleBytes, isBrowserTab }: CompileContext,
): void {
  const sumOverTargets = (getSize: (edit: PreparedEdit, target: Element) => number): number =>
    steps.reduce(
      (sum, { edit, targets }) => targets.reduce((subtotal, target) => subtotal + getSize(edit, target), sum),
      0,
    );
  const createLimitError = (message: string): PatchError => new PatchError('limit', message);
  if (!isBrowserTab && fingerprints.protectionIndex.ownElementCount > MAX_SURFACE_ELEMENTS) {
    throw createLimitError(
      `This surface has more than ${MAX_SURFACE_ELEMENTS} elements, too many to stage a patch on. Show less of it, or register a smaller part.`,
    );
  }
  if (new Set(steps.flatMap(({ targets }) => targets)).size > MAX_NODES_PER_PATCH) {
    throw createLimitError(
      `A patch affects at most ${MAX_NODES_PER_PATCH} elements. Split it, or use add-css.`,
    );
  }
  if (sumOverTargets(({ generatedElementCount = 0 }) => generatedElementCount) > MAX_GENERATED_ELEMENTS) {
    throw createLimitError(`A patch generates at most ${MAX_GENERATED_ELEMENTS} elements in all.`);
  }
  const undoBytes = sumOverTargets(({ replacesContent }, target) =>
    replacesContent ? target.textContent.length * 2 : 0,
  );
  if (reversibleBytes + undoBytes > MAX_REVERSIBLE_BYTES) {
    throw createLimitError(
      `A surface keeps at most ${MAX_REVERSIBLE_BYTES / 2 ** 20} MiB of replaced content for undo. Replace less.`,
    );
  }
}

function findPatchDependencies(targets: readonly Element[]): string[] {
  return targets.flatMap((target) =>
    [...getAncestors(target)].flatMap((ancestor) => getGeneratedNodeOwner(ancestor)?.patchId ?? []),
  );
}

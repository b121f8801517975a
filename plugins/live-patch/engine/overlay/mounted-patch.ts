import { resolveAnchor, type AnchorMatch } from '../compile/anchors.ts';
import { getAncestorAtDepth } from '../compile/candidates.ts';
import { computeCaptionFingerprint } from '../compile/captions.ts';
import { computeStateFingerprint } from '../compile/compile.ts';
import { bindControls, type ControlEvent } from '../verify/controls.ts';
import type { PreparedEdit, EditTarget } from '../operations/edit.ts';
import * as toolkit from '../operations/toolkit.ts';
import type { FingerprintCalculator } from '../compile/fingerprint.ts';
import { registerGeneratedElement } from '../dom/generated.ts';
import { isHydrationPending, detectFramework } from '../dom/hydration.ts';
import { MAX_OPERATIONS } from '../limits.ts';
import { prepareEdit, type PatchOperation } from '../operations/operations.ts';
import type { PathResolver } from '../dom/paths.ts';
import { computeLabelFingerprint, identifyRecords, isRecordReplaced } from '../compile/record-identity.ts';
import { withOperationLabel, createInputError, formatOperationLabel } from '../patch-error.ts';
import { createRouteMatcher } from '../compile/routes.ts';
import type { TargetBinding } from '../operations/schema.ts';
import { isInclusiveDescendant, getAncestors } from '../dom/trees.ts';
import { EMPTY_SCOPE, SEARCHING_SCOPE, type ObservationScope } from './watcher.ts';

export interface BoundPatch {
  readonly patchId: string;
  /** Stacking order: a patch with a higher value overrides one with a lower value. */
  readonly order: number;
  readonly operations: readonly PatchOperation[];
  readonly bindings: readonly (readonly TargetBinding[])[];
  /** URLPattern pathnames. Undefined is every route. */
  readonly routes?: readonly string[] | undefined;
  /** Its preview hid or clipped content. */
  readonly conceals?: boolean | undefined;
}

export interface PatchHealthState {
  readonly health: 'active' | 'waiting' | 'drifted';
  /** Why it is not active. Never contains page content. */
  readonly reason?: string;
  /** It is inactive because it would affect a protected node. */
  readonly blocked?: boolean;
}

export interface ResolvedEdit {
  readonly op: string;
  readonly edit: PreparedEdit;
  readonly editTargets: readonly EditTarget[];
}

/** A patch's resolved targets in the current DOM. `edits` is empty unless every operation can apply. */
export interface PatchPlacement {
  readonly condition: PatchHealthState;
  readonly edits: readonly ResolvedEdit[];
  readonly observationScope: ObservationScope;
  /** No mutation signals the end of hydration, so the caller has to poll. */
  readonly awaitsHydration?: boolean;
}

const OFF_ROUTE: PatchPlacement = {
  condition: { health: 'waiting', reason: 'Its routes do not include the current page.' },
  edits: [],
  observationScope: EMPTY_SCOPE,
};

/** One patch on one surface: its validated edits, and the elements that they last applied to. */
export class MountedPatch {
  readonly patch: BoundPatch;
  /** Set by a preview: for each operation, whether its targets were visible before the patch. */
  wasVisible: readonly boolean[] = [];
  /** Set by a preview: the texts that its card lists as hidden or clipped. */
  concealedTexts: readonly string[] = [];
  readonly #edits: readonly { op: string; edit: PreparedEdit; bindings: readonly TargetBinding[] }[];
  readonly #anchorMatches = new Map<TargetBinding, AnchorMatch>();
  readonly #generatedElements = new Map<TargetBinding, Element[]>();
  readonly #onControlEvent: (event: ControlEvent) => void;
  readonly #matchesRoute: () => boolean;
  readonly #hasServerMarkers: () => boolean;
  readonly #hydratedTargets = new WeakSet<Element>();

  /** While `hasServerMarkers` returns true, a target that no framework manages counts as not hydrated. */
  constructor(
    patch: BoundPatch,
    onControlEvent: (event: ControlEvent) => void,
    hasServerMarkers: () => boolean = () => false,
  ) {
    this.#matchesRoute = createRouteMatcher(patch.routes);
    this.#hasServerMarkers = hasServerMarkers;
    this.patch = patch;
    this.#onControlEvent = onControlEvent;
    this.#edits = patch.operations.map((operation, index) =>
      withOperationLabel(index, operation.op, () => {
        const bindings = patch.bindings[index];
        if (!bindings?.length) throw createInputError('it has no target.');
        return { op: operation.op, edit: prepareEdit(operation, toolkit), bindings };
      }),
    );
  }

  /** Whether its style rules may match elements, classes or attributes that the patch itself adds. */
  get suppliesOwnMatches(): boolean {
    return this.#edits.some(({ edit }) => edit.changesSelectorMatches && edit.generatedElementCount !== 0);
  }

  /** Whether it has style rules that select elements inside their target. */
  get hasSelectorScope(): boolean {
    return this.#edits.some(({ edit }) => edit.selectorScope);
  }

  /** Measured, since a host's class or almost any property can conceal content. */
  get conceals(): boolean {
    return this.patch.conceals === true || this.concealedTexts.length > 0;
  }

  computePlacement(paths: PathResolver): PatchPlacement {
    if (!this.#matchesRoute()) return OFF_ROUTE;
    const { fingerprints } = paths;
    const { protectionIndex } = fingerprints;
    const content: Element[] = [];
    const chain = new Set<Element>();
    const children = new Set<Element>();
    const edits: ResolvedEdit[] = [];
    for (const [index, { op, edit, bindings }] of this.#edits.entries()) {
      const createInactivePlacement = (
        health: PatchHealthState['health'],
        reason: string,
        watched: readonly Element[] = [],
        blocked?: boolean,
      ): PatchPlacement => ({
        condition: { health, reason: `${formatOperationLabel(index, op)}: ${reason}.`, blocked },
        edits: [],
        observationScope: { ...SEARCHING_SCOPE, content: watched },
      });
      const editTargets: EditTarget[] = [];
      for (const binding of bindings) {
        const previousMatch = this.#anchorMatches.get(binding);
        const resolution = resolveAnchor(binding.anchor, previousMatch, paths);
        if (!('element' in resolution)) {
          const isNowProtected =
            previousMatch &&
            isInclusiveDescendant(previousMatch.element, protectionIndex.root) &&
            protectionIndex.isProtected(previousMatch.element);
          if (isNowProtected)
            return createInactivePlacement('drifted', 'its target is now protected', undefined, true);
          if ('missing' in resolution)
            return createInactivePlacement('waiting', 'its target is not rendered');
          return createInactivePlacement('drifted', 'the app now shows different content there', [
            resolution.changedAncestor,
          ]);
        }
        const target = resolution.element;
        if (!(edit.selectorScope && target === protectionIndex.root) && !this.#isHydrated(target, binding))
          return {
            ...createInactivePlacement('waiting', 'the app has not hydrated its target yet'),
            awaitsHydration: true,
          };
        const editTarget = this.#createEditTarget(binding, target, index, edit, fingerprints);
        this.#anchorMatches.set(binding, resolution);
        if (
          edit.selectorScope
            ? protectionIndex.isProtected(target)
            : protectionIndex.getProtectionReason(target)
        ) {
          return createInactivePlacement(
            'drifted',
            `its target ${protectionIndex.getProtectionReason(target)}`,
            undefined,
            true,
          );
        }
        const inheritanceError = edit.selectorScope?.findProtectionError(target, protectionIndex);
        if (inheritanceError) return createInactivePlacement('drifted', inheritanceError, undefined, true);
        const row =
          binding.anchor.rowDepth === undefined
            ? undefined
            : getAncestorAtDepth(target, binding.anchor.rowDepth);
        if (computeStateFingerprint(edit, editTarget) !== binding.state)
          return createInactivePlacement('drifted', 'the app has changed its target', [row ?? target]);
        const label = binding.label === undefined ? undefined : computeLabelFingerprint(target, fingerprints);
        const stagedRecords = edit.isPureStyle && !this.conceals ? undefined : binding.records;
        const records = stagedRecords && identifyRecords(edit, target, binding.urlKeys ?? [], fingerprints);
        const contextSources = [...(label?.sources ?? []), ...(records?.sources ?? [])];
        if (label?.fingerprint !== binding.label)
          return createInactivePlacement('drifted', 'the app has changed its target', contextSources);
        const keyElements = records?.keyedElements ?? [];
        if (records && isRecordReplaced(stagedRecords, records.fingerprints)) {
          const { observationScope, ...placement } = createInactivePlacement(
            'drifted',
            'the app now shows a different record',
            contextSources,
          );
          return { ...placement, observationScope: { ...observationScope, chain: keyElements } };
        }
        for (const element of keyElements) chain.add(element);

        if (row || edit.replacesContent) content.push(row ?? target);
        for (const source of [
          ...computeCaptionFingerprint(target, binding.anchor.captionDepths, fingerprints).sources,
          ...contextSources,
        ]) {
          content.push(source);
          for (const element of getAncestors(source))
            if (isInclusiveDescendant(element, protectionIndex.root)) chain.add(element);
        }
        for (const element of getAncestors(target)) {
          chain.add(element);
          // A row that is identified by its content does not depend on its siblings.
          if (element === target || !row || binding.anchor.twins > 1) children.add(element);
          if (element === protectionIndex.root) break;
        }
        // A class change on any of these ancestors could make a rule affect a protected node.
        if (edit.selectorScope)
          for (const element of protectionIndex.boundaryByAncestor.keys()) chain.add(element);
        editTargets.push(editTarget);
      }
      edits.push({ op, edit, editTargets });
    }
    const anyStructure = edits.some(({ edit }) => edit.selectorScope);
    return {
      condition: { health: 'active' },
      edits,
      observationScope: {
        content,
        chain: [...chain],
        children: [...children],
        anyStructure,
        searching: false,
      },
    };
  }

  #isHydrated(target: Element, { framework }: TargetBinding): boolean {
    if (this.#hydratedTargets.has(target)) return true;
    if (isHydrationPending(target, framework) || (!detectFramework(target) && this.#hasServerMarkers()))
      return false;
    this.#hydratedTargets.add(target);
    return true;
  }

  #createEditTarget(
    binding: TargetBinding,
    target: Element,
    index: number,
    { bindsControls }: PreparedEdit,
    fingerprints: FingerprintCalculator,
  ): EditTarget {
    const { patchId, order } = this.patch;
    const rank = order * MAX_OPERATIONS + index;
    const getGeneratedElements = (createElements: () => Element[]): Element[] => {
      let roots = this.#generatedElements.get(binding);
      if (!roots) {
        this.#generatedElements.set(binding, (roots = createElements()));
        for (const root of roots) registerGeneratedElement(root, { patchId, rank });
        if (bindsControls) bindControls(roots, this.#onControlEvent);
      }
      return roots;
    };
    return { target, fingerprints, rank, getGeneratedElements };
  }
}

/** Returns a `waiting` placement if none of the rules of some operation matches an element. */
export function getUnmatchedPlacement({ edits }: PatchPlacement): PatchPlacement | undefined {
  const index = edits.findIndex(
    ({ edit: { selectorScope }, editTargets }) =>
      selectorScope &&
      !editTargets.some(({ target, fingerprints }) =>
        selectorScope.matchesAnything(target, fingerprints.protectionIndex),
      ),
  );
  const unmatchedEdit = edits[index];
  if (!unmatchedEdit) return undefined;
  return {
    condition: {
      health: 'waiting',
      reason: `${formatOperationLabel(index, unmatchedEdit.op)}: its rules match nothing.`,
    },
    edits: [],
    observationScope: SEARCHING_SCOPE,
  };
}

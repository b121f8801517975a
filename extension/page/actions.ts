// Runs an element action's definition, with the checks that apply to every action.
import {
  getElementAction,
  type ActionTarget,
  type ElementAction,
} from '../../plugins/browser-bridge/actions/index.ts';
import type { ActionDescription, ActionEffects } from '../../plugins/browser-bridge/contract.ts';
import { PatchError, type LiveSurface } from '../../plugins/live-patch/engine/index.ts';
import { resolveTarget } from './action-target.ts';
import { watchEffects } from './effects.ts';
import { enterText, pressEnter } from './keyboard.ts';
import { dispatchClick, findClickPoint } from './pointer.ts';

const NO_REACTION_NOTICE = 'Nothing on the page changed at once.';

export function describeAction(action: ElementAction, engine: LiveSurface): Omit<ActionDescription, 'page'> {
  const definition = getElementAction(action.kind);
  const { target } = resolveTarget(action.ref, engine);
  definition.validate?.(action, target);
  const { summary, changes = [] } = definition.describe(action, target);
  return {
    summary,
    inventory: listDestinations(target, definition.getFormAction?.(action, target)),
    changes,
  };
}

export async function performAction(
  action: ElementAction,
  approvedDestinations: readonly string[],
  engine: LiveSurface,
): Promise<{ changed: ActionEffects }> {
  const definition = getElementAction(action.kind);
  const { target, protectionIndex } = resolveTarget(action.ref, engine);
  definition.validate?.(action, target);
  const destinations = listDestinations(target, definition.getFormAction?.(action, target));
  if (destinations.join() !== approvedDestinations.join())
    throw new PatchError('stale', 'That element now leads elsewhere than was approved. Take a new snapshot.');
  definition.validateApproved?.(action, target);
  const { element } = target;
  const clickPoint = findClickPoint(element, protectionIndex);
  using watcher = watchEffects(protectionIndex);
  const { readback, notice, isSkipped } = await definition.execute(action, target, {
    click: () => dispatchClick(element, clickPoint),
    enterText: (text) => enterText(element, text),
    pressEnter: () => pressEnter(element, protectionIndex),
  });
  const effects = isSkipped ? {} : await watcher.collect(readback !== undefined || notice !== undefined);
  const changed = { ...effects, ...readback?.(), ...(notice && { notice }) };
  return { changed: Object.keys(changed).length > 0 ? changed : { notice: NO_REACTION_NOTICE } };
}

function listDestinations({ element }: ActionTarget, formAction: string | undefined): string[] {
  const href = element.closest('a[href]')?.getAttribute('href');
  return [
    ...(typeof href === 'string' ? [`It links to ${describeHost(href)}`] : []),
    ...(formAction === undefined ? [] : [`It may send a form to ${describeHost(formAction)}`]),
  ];
}

function describeHost(href: string): string {
  const url = URL.parse(href, document.baseURI);
  return url?.host || url?.protocol || 'an address that cannot be read';
}

// The action registry. The syscalls, the extension's protocol, its worker and its page runtime derive from it.
import type * as z from 'zod';
import { click } from './click.ts';
import type { ElementActionDefinition, RawActionDefinition } from './define.ts';
import { css, script } from './raw.ts';
import { type } from './type.ts';

export type { ActionTarget, CodeInjector } from './define.ts';

export const ELEMENT_ACTIONS = [click, type];
export const RAW_ACTIONS = [script, css];

export type ElementAction = z.output<(typeof ELEMENT_ACTIONS)[number]['schema']>;

export function getElementAction(kind: string): ElementActionDefinition {
  return getDefinition<ElementActionDefinition>(ELEMENT_ACTIONS, kind);
}

export function getRawAction(kind: string): RawActionDefinition {
  return getDefinition<RawActionDefinition>(RAW_ACTIONS, kind);
}

function getDefinition<Definition extends { kind: string }>(
  definitions: readonly Definition[],
  kind: string,
): Definition {
  const definition = definitions.find((candidate) => candidate.kind === kind);
  if (definition) return definition;
  const kinds = definitions.map((candidate) => candidate.kind).join(', ');
  throw new TypeError(`Unknown action: kind="${kind}". Expected one of: ${kinds}.`);
}

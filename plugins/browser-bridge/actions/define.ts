// The OS page, Node and the extension all load a definition, so it reaches a tab only through its arguments.
import * as z from 'zod';
import '../../../lib/json/jitless.ts';
import type { ChangeDescription } from '../../../microkernel/index.ts';

export const ActionEffects = z.strictObject({
  /** The text of what was added, changed or revealed. */
  appeared: z.array(z.string()).optional(),
  removed: z.int().optional(),
  restyled: z.int().optional(),
  navigatingTo: z.string().optional(),
  checked: z.boolean().optional(),
  /** False if the field modified or truncated the typed text. */
  keptText: z.boolean().optional(),
  /** Why the action may not have had the intended effect. */
  notice: z.string().optional(),
});
export type ActionEffects = z.infer<typeof ActionEffects>;

/** The element of a ref: unchanged since its snapshot, rendered, enabled and unprotected. */
export interface ActionTarget {
  readonly element: HTMLElement | SVGElement;
  /** As a card names it, such as `the button “Pay”`. */
  readonly name: string;
  /** Reads the checkbox, radio button or switch that a click toggles. Undefined if there is none. */
  readonly isChecked: (() => boolean) | undefined;
  /** The URL of the form that a click on the element, or Enter in it, submits. */
  getFormAction(trigger: 'click' | 'enter'): string | undefined;
  hasOption(label: string): boolean;
  /** Throws if the field cannot hold `text`, judged only by what a snapshot shows. */
  validateText(text: string): void;
  /** Throws if `text` is not among the field's options or within its bounds, which a snapshot withholds. */
  requireAllowedValue(text: string): void;
  /** An error whose `message` reaches the agent. Any other error is reported as `outcome-unknown`. */
  createInputError(message: string): Error;
}

/** Available only after approval, once the element is in view and unoccluded. */
interface InputDriver {
  /** Returns false if the page called `preventDefault`. */
  click(): boolean;
  /** Returns a predicate for whether the field still contains `text`. */
  enterText(text: string): () => boolean;
  /** Returns the reason if the field's form was not submitted. */
  pressEnter(): string | undefined;
}

/** With none of these, the runtime waits briefly for the page to react, and reports if it does not. */
interface Execution {
  /** Verifies the action: reads the element's state after the page has rendered. */
  readonly readback?: () => ActionEffects;
  readonly notice?: string | undefined;
  /** No event was dispatched, so changes in the page are not this action's effects. */
  readonly isSkipped?: true;
}

/** An action on the element of a ref. It becomes the syscall `browser.<kind>`. */
export interface ElementActionDefinition<Kind extends string = string, Input = object> {
  readonly kind: Kind;
  /** The tool description that a model reads. */
  readonly summary: string;
  /** Applied before the action is hashed, so that equivalent calls have one payload. */
  readonly defaults?: Partial<NoInfer<Input>>;
  /** Runs before approval and again before execution, so it may depend only on what a snapshot shows. */
  validate?(input: Input, target: ActionTarget): void;
  /** Runs only after approval, so it may depend on what a snapshot withholds. */
  validateApproved?(input: Input, target: ActionTarget): void;
  /** `summary` heads the card and the popup. `changes` stay in the extension, which masks likely secrets. */
  describe(input: Input, target: ActionTarget): { summary: string; changes?: readonly ChangeDescription[] };
  /** The agent's text, which the desktop card shows in full. */
  getText?(input: Input): string;
  /** The URL of the form that it submits. The popup shows its host, and the grant is bound to that. */
  getFormAction?(input: Input, target: ActionTarget): string | undefined;
  execute(input: Input, target: ActionTarget, driver: InputDriver): Execution | Promise<Execution>;
}

export interface ElementActionSchemas<Kind extends string, Fields extends z.ZodRawShape> {
  /** The input besides `surfaceId` and `ref`. */
  readonly fields: Fields;
  /** The action as the extension receives it. */
  readonly schema: z.ZodObject<{ kind: z.ZodLiteral<Kind>; ref: z.ZodInt } & Fields, z.core.$strict>;
}

export function defineElementAction<const Kind extends string, Fields extends z.ZodRawShape>(
  definition: ElementActionDefinition<Kind, z.output<z.ZodObject<Fields>>> & { readonly fields: Fields },
): typeof definition & ElementActionSchemas<Kind, Fields> {
  const shape = { kind: z.literal(definition.kind), ref: z.int(), ...definition.fields };
  return { ...definition, schema: z.strictObject(shape) as ElementActionSchemas<Kind, Fields>['schema'] };
}

/** Injects into the one document that the grant is bound to. */
export interface CodeInjector {
  /** Returns the script's last value as JSON, or its error. */
  runScript(code: string): Promise<string>;
  insertCss(code: string): Promise<void>;
}

/** An action that takes unchecked code, in developer mode only. It becomes `browser.raw.<kind>`. */
export interface RawActionDefinition {
  readonly kind: string;
  readonly summary: string;
  /** Whether the operator must also turn on Chrome's "Allow User Scripts". */
  readonly requiresUserScripts?: true;
  /** The popup never shows the code, so this receives only its size, such as `12 characters`. */
  describe(sizeLabel: string): { summary: string; warning: string };
  execute(code: string, injector: CodeInjector): Promise<string>;
}

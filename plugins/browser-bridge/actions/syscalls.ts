import * as z from 'zod';
import { defineSyscall, type Syscall } from '../../../microkernel/index.ts';
import { Ref } from '../../live-patch/contract.ts';
import { MAX_RAW_CHARACTERS } from '../limits.ts';
import { getTabTargets, TabInput } from '../tab-input.ts';
import { ActionEffects } from './define.ts';
import { ELEMENT_ACTIONS } from './index.ts';

// An action in a page can send requests to its site, so it also has the `network` domain.
const ACTION_METADATA = {
  domains: ['device', 'network'],
  dataClasses: ['operator'],
  effect: 'external',
  risk: 'high',
  targets: getTabTargets,
} as const;

const ElementInput = TabInput.extend({ ref: Ref });
const ElementOutput = z.strictObject({ changed: ActionEffects });

export type ElementSyscall<Fields extends z.ZodRawShape = Record<never, never>> = Syscall<
  z.ZodObject<typeof ElementInput.shape & Fields, z.core.$strict>,
  typeof ElementOutput
>;

/** One syscall for each element action, by its `kind`. */
export const ELEMENT_SYSCALLS = Object.fromEntries(
  ELEMENT_ACTIONS.map(({ kind, summary, fields }): [string, unknown] => [
    kind,
    defineSyscall({
      name: `browser.${kind}`,
      summary,
      input: ElementInput.extend(fields),
      output: ElementOutput,
      ...ACTION_METADATA,
    }),
  ]),
) as {
  [Definition in (typeof ELEMENT_ACTIONS)[number] as Definition['kind']]: ElementSyscall<
    Definition['fields']
  >;
};

/** It has members only while the extension's developer switch is on. */
export const raw = defineSyscall({
  name: 'browser.raw',
  isFamily: true,
  summary: 'Run a script or add a style sheet in a tab, unchecked and with no undo.',
  input: TabInput.extend({ code: z.string().min(1).max(MAX_RAW_CHARACTERS) }),
  output: z.strictObject({ result: z.string() }),
  ...ACTION_METADATA,
});

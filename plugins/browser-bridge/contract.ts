import * as z from 'zod';
import { defineManifest, defineSyscall } from '../../microkernel/index.ts';
import { Ref, Selector, TAB_TARGET_FORMAT, TabSurfaces } from '../live-patch/contract.ts';
import { ModelRelay } from '../models/contract.ts';
import { ELEMENT_SYSCALLS, raw } from './actions/syscalls.ts';
import { MAX_WAIT_MS } from './limits.ts';
import { ConditionCheckResult, ExtractResult } from './protocol.ts';
import { getTabTargets, TabInput } from './tab-input.ts';

export { ActionEffects } from './actions/define.ts';
export * from './protocol.ts';

const LocatorFields = { ref: Ref.optional(), selector: Selector.optional() };
const SearchText = z.string().trim().min(1).max(200);
const Condition = TabInput.extend({
  text: SearchText.optional(),
  ...LocatorFields,
  absent: z.boolean().optional(),
});

const READ_METADATA = {
  domains: ['device'],
  dataClasses: ['operator'],
  effect: 'read',
  risk: 'medium',
} as const;
const PAGE_READ_METADATA = { ...READ_METADATA, readsContent: true, targets: getTabTargets } as const;

export const status = defineSyscall({
  name: 'browser.status',
  summary: 'Say whether the browser extension is ready, and if not, what the operator must do.',
  input: z.strictObject({}),
  output: z.strictObject({ ready: z.boolean(), advice: z.string().optional() }),
  ...READ_METADATA,
  risk: 'low',
});

export const listTabs = defineSyscall({
  name: 'browser.tabs',
  summary:
    'List the browser tabs that the operator has shared. You cannot open or reach others. The live_* tools patch them too.',
  input: z.strictObject({}),
  output: z.strictObject({
    tabs: z.array(z.strictObject({ surfaceId: z.string(), title: z.string(), url: z.string() })),
    advice: z.string().optional(),
  }),
  ...READ_METADATA,
});

export const snapshot = defineSyscall({
  name: 'browser.snapshot',
  summary:
    'Read a tab as the outline that live_inspect gives, with the same refs. "find" returns the rows that show some words. Values in fields are never shown.',
  input: TabInput.extend({
    ...LocatorFields,
    find: SearchText.optional(),
    cursor: z.string().max(32).optional(),
  }),
  output: z.strictObject({ outline: z.string(), cursor: z.string().optional() }),
  ...PAGE_READ_METADATA,
});

export const extract = defineSyscall({
  name: 'browser.extract',
  summary:
    'Get the text, table rows and link addresses of a ref, of each match of a CSS selector, or of the whole page.',
  input: TabInput.extend(LocatorFields),
  output: ExtractResult,
  ...PAGE_READ_METADATA,
});

export const verify = defineSyscall({
  name: 'browser.verify',
  summary: 'Check that a tab shows some text or a selector’s match, or with "absent", that it does not.',
  input: Condition,
  output: ConditionCheckResult,
  ...PAGE_READ_METADATA,
});

export const wait = defineSyscall({
  name: 'browser.wait',
  summary: 'As browser_verify, but wait for it to hold, across page loads too.',
  input: Condition.extend({
    seconds: z
      .number()
      .positive()
      .max(MAX_WAIT_MS / 1000)
      .optional(),
  }),
  output: ConditionCheckResult,
  ...PAGE_READ_METADATA,
});

export const { click, type } = ELEMENT_SYSCALLS;
export { raw };

const allow = [status, listTabs, snapshot, extract, verify, wait];
const ask = [...Object.values(ELEMENT_SYSCALLS), raw];

export const manifest = defineManifest({
  id: 'browser-bridge',
  title: 'Browser Bridge',
  domains: ['device', 'network'],
  dataClasses: ['operator'],
  provides: {
    syscalls: [...allow, ...ask],
    services: [ModelRelay],
    faculties: [{ name: 'browser', targets: ['browser:*'], allow, ask }],
  },
  uses: { optional: [TabSurfaces] },
  targetFormats: [TAB_TARGET_FORMAT],
});

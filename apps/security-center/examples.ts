import type { PolicyRule } from '../../plugins/tool-firewall/contract.ts';

/** Each rule sets `agent`, because a rule without it also applies to the desktop's own apps. */
export const EXAMPLE_RULES: readonly (readonly [label: string, rule: PolicyRule])[] = [
  ['Look at apps without asking', { decision: 'allow', agent: '*', tool: 'live.inspect', target: 'app:*' }],
  ['Ask before using files', { decision: 'ask', agent: '*', faculty: 'files' }],
  ['Deny private data', { decision: 'deny', agent: '*', dataClass: 'private' }],
];

import { expect, test } from 'vitest';
import { manifest as storage } from '../../plugins/storage/contract.ts';
import { ToolCatalog } from '../../plugins/tool-firewall/contract.ts';
import { FacultySwitchResolver } from './faculty-switches.ts';

const DENY_RULE = { decision: 'deny', agent: 'bot', faculty: 'files' };

test.each([
  [[DENY_RULE], [], { on: false, fixed: true, reason: expect.stringMatching(/integrator’s rule 1/) }],
  [[], [DENY_RULE], { on: false, fixed: false, reason: undefined }],
  [
    [],
    [DENY_RULE, { decision: 'deny', domain: 'files' }],
    { on: false, fixed: true, reason: expect.stringMatching(/Your rule 2/) },
  ],
  [
    [{ ...DENY_RULE, agent: 'other' }],
    [{ ...DENY_RULE, dataClass: 'private' }],
    { on: true, fixed: false, reason: undefined },
  ],
])(
  'computes the switch state from the integrator’s rules %j and the operator’s rules %j',
  (integratorRules, operatorRules, expected) => {
    const switches = new FacultySwitchResolver(
      { given: { rules: integratorRules }, stored: { rules: operatorRules } },
      new ToolCatalog([storage]),
    );
    expect(switches.getState('bot', 'files')).toEqual(expected);
  },
);

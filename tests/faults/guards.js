/**
 * Mutation tests. Each entry is `[file, source text of the guard, replacement that disables it, tests that
 * must then fail]`.
 */
export const GUARDS = {
  capability: [
    'microkernel/call-path.ts',
    'operatorOnly || !caller.capabilities.hasGrant(capability)',
    'false',
    'microkernel',
  ],
  'capability target': ['microkernel/call-path.ts', 'uncoveredTarget !== undefined', 'false', 'microkernel'],
  'capability expiry': ['microkernel/capabilities.ts', 'expiresAt > this.#now()', 'true', 'microkernel'],
  gate: ['microkernel/call-path.ts', "gateDecision.outcome === 'deny'", 'false', 'microkernel'],
  'approval binding': [
    'microkernel/call-path.ts',
    'currentPayload !== approvedPayload',
    'false',
    'microkernel',
  ],
  'target fingerprint': [
    'plugins/live-patch/engine/overlay/mounted-patch.ts',
    'computeStateFingerprint(edit, editTarget) !== binding.state',
    'false',
    'overlay/projection.test',
  ],
  'ref fingerprint': [
    'plugins/live-patch/engine/inspect/refs.ts',
    'matchesRefEntry(element, entry, allowedChanges, fingerprints)',
    'true',
    'outline.test',
  ],
  protection: [
    'plugins/live-patch/engine/dom/protection.ts',
    'this.boundaries.add(boundary);',
    '',
    'dom/protection.test',
  ],
  'markup sanitizer': [
    'plugins/live-patch/engine/sanitize/markup.ts',
    'ALLOWED_TAGS: MARKUP_TAGS,',
    '',
    'sanitize.test',
  ],
  'CSS sanitizer': [
    'plugins/live-patch/engine/sanitize/declarations.ts',
    "node.type === 'Url'",
    'false',
    'sanitize.test',
  ],
  'compare-and-swap': [
    'plugins/storage/commit.ts',
    '(row?.hash ?? null) === expected',
    'true',
    'storage/storage.test',
  ],
  'egress of private data': [
    'plugins/tool-firewall/evaluate-policy.ts',
    "agent?.locality === 'remote' && isLocalOnly(dataClass)",
    'false',
    'egress.test',
  ],
  'egress of a private result': [
    'plugins/tool-firewall/egress.ts',
    'isRemote && isLocalOnly(dataClass)',
    'false',
    'egress.test',
  ],
  'egress of secrets': [
    'plugins/tool-firewall/egress.ts',
    'isRemote ? redactLikelySecrets(result) : result',
    'result',
    'egress.test',
  ],
  'untrusted change': [
    'plugins/tool-firewall/evaluate-policy.ts',
    'proposal.isCallerOwned === true',
    'true',
    'integrity.test',
  ],
  'remembered denial': [
    'plugins/tool-firewall/firewall.ts',
    'denials.matches(proposal)',
    'false',
    'denials.test',
  ],
  'storage quota': [
    'plugins/storage/usage.ts',
    'if (field === undefined) return;',
    'return;',
    'tool-firewall/quotas.test',
  ],
  'grant expiry': [
    'extension/worker/grants.ts',
    'expiresAt > Date.now()',
    'expiresAt > 0',
    'tests/e2e/tab-grants.test.ts',
  ],
};

/** The prefixes that the system adds to the name by which an operator knows an agent. */
const SYSTEM_PREFIX = /^(?:mcp|plugin)\./;

/**
 * Whether a policy's `agent` field names `agentId`. Case is ignored. A restriction also matches without the system's
 * prefix. An allow does not, because a client chooses its own name and could claim another agent's.
 */
export function matchesAgent(field: string, agentId: string, isRestriction: boolean): boolean {
  if (field === '*' || field === agentId) return true;
  const [expected, actual] = [field.toLowerCase(), agentId.toLowerCase()];
  return expected === actual || (isRestriction && expected === actual.replace(SYSTEM_PREFIX, ''));
}

// Per-client MCP differences. A client's name is self-reported, so nothing here affects an approval.
import type { Tool } from '../../plugins/tool-firewall/contract.ts';

export interface ResultLimits {
  /** Measured as UTF-8 JSON. */
  readonly maxBytes: number;
  /** Whether the client may give its model `structuredContent` in place of the text. */
  readonly limitsStructuredContent: boolean;
}

/** Gemini CLI truncates a result at 40,000 characters, and Claude Code at 25,000 tokens. */
const MAX_RESULT_BYTES = 36_000;
/** Codex's limit depends on its model, and is 10,000 bytes for one that it does not know. */
const MAX_CODEX_RESULT_BYTES = 9500;

const isCodex = (clientName: string): boolean => /^codex/i.test(clientName);

export function getResultLimits(clientName: string): ResultLimits {
  return {
    maxBytes: isCodex(clientName) ? MAX_CODEX_RESULT_BYTES : MAX_RESULT_BYTES,
    limitsStructuredContent: /^(codex|claude|cursor|visual studio code)/i.test(clientName),
  };
}

/**
 * `codex exec` rejects a call with either hint, because it has no user to ask. A tool has `destructiveHint` only if
 * its Faculty asks the operator, so for Codex the card is the confirmation.
 */
export function adaptAnnotations(tool: Tool, clientName: string): Tool {
  if (!tool.annotations.destructiveHint || !isCodex(clientName)) return tool;
  return { ...tool, annotations: { ...tool.annotations, destructiveHint: false, openWorldHint: false } };
}

/** Gemini CLI adds `wait_for_previous` to every tool's schema for its own scheduler, and then forwards it. */
export function removeClientArguments({
  wait_for_previous: _waitForPrevious,
  ...input
}: Record<string, unknown>): Record<string, unknown> {
  return input;
}

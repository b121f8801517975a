import * as z from 'zod';
import {
  Catalog,
  defineManifest,
  defineSyscall,
  defineToken,
  FamilyMemberRegistry,
  Sha256,
} from '../../../microkernel/index.ts';
import { Files } from '../../storage/contract.ts';
import { AgentRules, Agents, Oversight } from '../../tool-firewall/contract.ts';
import { Pairing, SERVER_TREE } from './records.ts';

export {
  MAX_MESSAGE_BYTES,
  MAX_OPEN_REQUESTS,
  MAX_WAIT_TIMEOUT_MS,
  DEFAULT_WAIT_TIMEOUT_MS,
} from './limits.ts';
export * from './protocol.ts';
export * from './results.ts';
export type { Pairing };

/** Faculties that no enabled plugin provides are omitted. */
export const DEFAULT_FACULTIES = ['live-patch', 'artifacts', 'browser'];
export const WEBMCP_AGENT_ID = 'webmcp';

export interface OutsideAgentStatus {
  readonly pairings: readonly Pairing[];
  readonly webMcp: 'on' | 'off' | 'unsupported';
  readonly relay: 'not joined' | 'connected' | 'reconnecting';
  /** Why the stored pairings cannot be used. */
  readonly loadError: string | undefined;
}

export const OutsideAgents = defineToken<{
  /**
   * Accepts calls from the `webgpu-os serve` relay at `relayUrl`, such as `http://localhost:7420`, until the
   * returned function is called. Register surfaces first, because a call may already be queued.
   */
  join(relayUrl: string): () => void;
  getAccess(): OutsideAgentStatus;
  readonly subscribe: (listener: () => void) => () => void;
}>('mcp.outside-agents');

const accessChangeFields = {
  output: z.strictObject({}),
  domains: ['files', 'network'],
  dataClasses: ['operator'],
  effect: 'durable',
  risk: 'high',
} as const;

export const pairClient = defineSyscall({
  name: 'mcp.pair',
  summary: 'Ask the operator to let an outside client call tools.',
  input: Pairing.omit({ agentId: true, pairedAt: true }),
  ...accessChangeFields,
  alwaysAsks: true,
  prompt: { approve: 'Pair', deny: 'Deny' },
});

const pairingRemoval = {
  input: z.strictObject({ identity: Sha256 }),
  ...accessChangeFields,
  operatorOnly: true,
} as const;

export const unpairClient = defineSyscall({
  name: 'mcp.unpair',
  summary: 'Forget a paired client, end its calls and previews, and delete the operator’s rules for it.',
  ...pairingRemoval,
});

export const restorePairing = defineSyscall({
  name: 'mcp.restore-pairing',
  summary: 'Restore the pairing that this tab last revoked, with the operator’s rules for it.',
  ...pairingRemoval,
});

export const setWebMcp = defineSyscall({
  name: 'mcp.set-webmcp',
  summary: 'Offer the tools to the browser’s own agent, or stop offering them.',
  input: z.strictObject({ on: z.boolean() }),
  ...accessChangeFields,
  operatorOnly: true,
});

export const serverManifest = defineManifest({
  id: 'mcp-server',
  title: 'MCP server',
  domains: ['application', 'files', 'network'],
  dataClasses: ['operator'],
  provides: {
    syscalls: [pairClient, unpairClient, restorePairing, setWebMcp],
    services: [OutsideAgents],
    // The only Faculty of an unpaired client. Its pairing request passes through the firewall like any other
    // call.
    faculties: [{ name: 'pairing', targets: ['client:*'], allow: [], ask: [pairClient], unlisted: true }],
  },
  uses: { services: [Files, Agents, AgentRules, Oversight, Catalog, FamilyMemberRegistry] },
  trees: [SERVER_TREE],
});

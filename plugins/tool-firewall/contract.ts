import * as z from 'zod';
import {
  AgentConnections,
  Catalog,
  DATA_CLASSES,
  defineManifest,
  defineSyscall,
  defineToken,
  FamilyMemberRegistry,
  Sha256,
  Supervision,
  type Client,
  type DataClass,
  type Locality,
  type Result,
} from '../../microkernel/index.ts';
import { Files, TreeOwnershipService } from '../storage/contract.ts';
import { AgentId, PolicyDocument, RULE_EFFECTS } from './policy.ts';
import {
  JOURNAL_TREE,
  PERMISSIONS_PATH,
  STOP_STATE_PATH,
  type JournalEntry,
  type JournalReport,
  type JournalTotals,
} from './records.ts';
import type { Tool } from './tool-schema.ts';

export { parsePolicy, PolicyDocument, type PolicyRule, type RuleEffect } from './policy.ts';
export {
  findDecidingRule,
  describeAllowRules,
  formatRule,
  CompiledPolicy,
  type CompiledRule,
} from './rules.ts';
export { describeAuthorityGrowth } from './audit/authority-growth.ts';
export * from './audit/declared.ts';
export { getAuditFlags } from './audit/flags.ts';
export { formatToolName, ToolCatalog } from './tool-catalog.ts';
export { getInputSchema, listTools } from './tool-schema.ts';
export type { JournalEntry, JournalReport, JournalTotals, Tool };

export type FacultyGrant =
  | string
  | {
      readonly name: string;
      readonly targets?: readonly string[];
      readonly expiresAt?: number;
      /** Restricts the grant to these syscalls of the Faculty. */
      readonly only?: readonly string[];
    };

export interface AgentOptions {
  readonly id: string;
  /** What the operator sees on the approval card. Defaults to the id. */
  readonly title?: string;
  readonly faculties: readonly FacultyGrant[];
  /** Where the model behind the agent runs. Defaults to `remote`. */
  readonly locality?: Locality;
  /** The highest data class that the agent has already received, when it resumes a previous session. */
  readonly dataClass?: DataClass;
  /** The source of any untrusted text that the agent has already read. */
  readonly untrusted?: string | undefined;
  /** A session key, such as a conversation id. Each scope of one `id` has its own authorship and quota. */
  readonly scope?: string | undefined;
}

export interface Agent extends Client {
  readonly id: string;
  /** The highest data class that the agent has received. */
  readonly dataClass: DataClass;
  /** The source of the first untrusted text that the agent received. */
  readonly untrusted: string | undefined;
  /** Aborts when the operator stops it or it disconnects. After a stop it is a new signal, so read it for each run. */
  readonly signal: AbortSignal;
  /** Omits the tools that policy always denies to this agent. */
  tools(): Tool[];
  /** Revokes a Faculty, also for calls that are pending approval. */
  revoke(faculty: string): void;
  /**
   * Call when the operator sends the agent a message. A request that the operator denied can then be
   * repeated.
   */
  clearDenials(): void;
  /**
   * Call when the model's turn ends. An uncommitted preview is presented to the operator as Keep / Undo. The
   * operator starts the next turn, so this also clears the agent's denials.
   */
  endRun(): Promise<Result<unknown>[]>;
  /** Cancels the agent's pending calls and reverts its previews. */
  disconnect(): Promise<void>;
}

export const Agents = defineToken<{ connect(options: AgentOptions): Promise<Agent> }>(
  'tool-firewall.agents',
  'can connect an agent with any Faculty',
);

export interface JournalReader {
  totals(): Promise<JournalTotals>;
  /**
   * The latest `count` finished calls that satisfy `predicate`, newest first. Searches only a bounded number
   * of recent entries.
   */
  recent(count: number, predicate?: (entry: JournalEntry) => boolean): Promise<JournalEntry[]>;
  /** All retained entries, including intents, in pages from `start`. */
  pages(start: 'oldest' | 'newest'): AsyncGenerator<JournalEntry[]>;
  /** Verifies the hash chain. Resolves to the first integrity error, if any. */
  verify(): Promise<string | undefined>;
  /** Like `verify`, but reports every integrity error, and what rotation has deleted. */
  check(): Promise<JournalReport>;
  readonly subscribe: (listener: () => void) => () => void;
}

export const Journal = defineToken<JournalReader>('tool-firewall.journal');

export interface AgentDetails extends Pick<Agent, 'id' | 'dataClass' | 'untrusted'> {
  readonly title: string;
  readonly locality: Locality;
  /** The number of recently denied requests that the agent cannot repeat yet. */
  readonly deniedRequestCount: number;
  readonly faculties: readonly {
    readonly name: string;
    readonly targets: readonly string[];
    readonly expiresAt: number | undefined;
    readonly only: readonly string[] | undefined;
  }[];
}

export interface PolicyDetails {
  /** The integrator's policy, as passed to `toolFirewall`. */
  readonly given: PolicyDocument;
  /** The operator's policy. Undefined if none is stored, or if `problem` is set. */
  readonly stored: PolicyDocument | undefined;
  readonly storedHash: string | null;
  /** The raw file content, so that an invalid policy can be repaired. */
  readonly storedText: string | undefined;
  readonly problem: string | undefined;
}

export interface OversightService {
  stopped(): boolean;
  /** The agents that are connected in this tab. */
  agents(): AgentDetails[];
  policies(): PolicyDetails;
  readonly subscribe: (listener: () => void) => () => void;
}

/** For the operator's own controls. */
export const Oversight = defineToken<OversightService>('tool-firewall.oversight');

/** For a plugin that connects an agent under an id that another agent could reuse later. */
export const AgentRules = defineToken<{
  /** Deletes the operator's rules, limits and quotas that name exactly this agent, and its remembered denials. Resolves to a function that restores the first three. */
  remove(agentId: string): Promise<() => Promise<void>>;
}>('tool-firewall.agent-rules', 'can delete the operator’s rules for one agent');

const EmptyObject = z.strictObject({});
const DecisionSchema = z.enum(RULE_EFFECTS);
const OPERATOR_ONLY = { domains: ['files'], dataClasses: ['operator'], operatorOnly: true } as const;
const READ_DEFAULTS = { ...OPERATOR_ONLY, effect: 'read', risk: 'low' } as const;
const WRITE_DEFAULTS = { ...OPERATOR_ONLY, output: EmptyObject, effect: 'durable', risk: 'high' } as const;

export const setPermissions = defineSyscall({
  name: 'firewall.set-permissions',
  summary: 'Store the operator’s own rules, in place of the earlier ones.',
  input: PolicyDocument.extend({ expectedHash: Sha256.nullable().optional() }),
  ...WRITE_DEFAULTS,
});

export const explain = defineSyscall({
  name: 'firewall.explain',
  summary: 'Say how a call would be decided now, and by which rule.',
  input: z.strictObject({
    agent: AgentId,
    tool: z.string(),
    targets: z.array(z.string()).default([]),
    dataClass: z.enum(DATA_CLASSES).default('operator'),
    origin: z.url().optional(),
    /** Defaults to the connected agent's state. */
    untrusted: z.boolean().optional(),
  }),
  output: z.strictObject({
    decision: DecisionSchema,
    basis: z.string(),
    /** If false, the agent was assumed to be remote and to hold every Faculty. */
    connected: z.boolean(),
    author: z.enum(['integrator', 'operator']).optional(),
    number: z.int().optional(),
    rule: PolicyDocument.shape.rules.element.optional(),
  }),
  ...READ_DEFAULTS,
});

export const tryPolicy = defineSyscall({
  name: 'firewall.try-policy',
  summary:
    'Say which journalled calls these rules would decide differently from the operator’s present ones.',
  input: PolicyDocument,
  output: z.strictObject({
    calls: z.int(),
    /** Calls on private paths, which the journal holds only as hashes. A rule on such a path cannot match them here. */
    veiled: z.int(),
    overLimit: z.int(),
    changes: z.array(
      z.strictObject({
        principal: z.string(),
        tool: z.string(),
        from: DecisionSchema,
        to: DecisionSchema,
        basis: z.string(),
        calls: z.int(),
        targets: z.array(z.string()),
      }),
    ),
    /** Counted from 1. A misspelt agent or path shows up here. */
    unmatchedRules: z.array(z.int()),
  }),
  ...READ_DEFAULTS,
});

export const stopAgents = defineSyscall({
  name: 'firewall.stop',
  summary:
    'Cancel an agent’s calls, previews and allowances. With no agent, do that to all, in every tab, and deny them until they are resumed.',
  input: z.strictObject({ agent: AgentId.optional() }),
  ...WRITE_DEFAULTS,
});

export const resumeAgents = defineSyscall({
  name: 'firewall.resume',
  summary: 'Let agents call again. With an agent, let it repeat the requests that the operator denied.',
  input: z.strictObject({ agent: AgentId.optional() }),
  ...WRITE_DEFAULTS,
});

export const manifest = defineManifest({
  id: 'tool-firewall',
  title: 'Tool Firewall',
  domains: ['files'],
  dataClasses: DATA_CLASSES,
  provides: {
    syscalls: [setPermissions, explain, tryPolicy, stopAgents, resumeAgents],
    services: [Agents, AgentRules, Journal, Oversight],
  },
  uses: {
    services: [Catalog, FamilyMemberRegistry, Supervision, AgentConnections, Files, TreeOwnershipService],
  },
  trees: [JOURNAL_TREE, PERMISSIONS_PATH, STOP_STATE_PATH],
});

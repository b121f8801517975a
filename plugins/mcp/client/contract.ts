import * as z from 'zod';
import { ApiKeyInput } from '../../../lib/secrets/encrypted-keys.ts';
import { defineManifest, defineSyscall, defineToken } from '../../../microkernel/index.ts';
import { Files } from '../../storage/contract.ts';
import { MAX_ARGUMENT_CHARACTERS, MAX_TOOLS_PER_SERVER } from './limits.ts';
import { CLIENT_TREE, ToolDefinition, ToolPin, ServerName, ServerUrl } from './records.ts';

export { ServerUrl };

export { MAX_SERVER_NAME_CHARACTERS } from './limits.ts';
export type { ToolDefinition as OutsideDefinition } from './records.ts';

export const OUTSIDE_FACULTY = 'outside-tools';

export function getServerTarget(name: string): string {
  return `mcp:${name}`;
}

/** The settings form's values, which need not be saved. */
const ServerDraft = z.strictObject({
  name: ServerName,
  url: ServerUrl,
  token: ApiKeyInput,
  isNew: z.boolean().describe('Whether this adds a server, rather than changing the one of that name'),
});
export type ServerDraft = z.infer<typeof ServerDraft>;

const OutsideServer = z.strictObject({
  name: ServerName,
  url: z.string(),
  hasToken: z.boolean(),
  pins: z.array(ToolPin),
});
export type OutsideServer = z.infer<typeof OutsideServer>;

const ReviewedTool = z.strictObject({
  definition: ToolDefinition,
  status: z.enum(['new', 'same', 'changed']),
  /** The pinned definition, if it differs. */
  before: ToolDefinition.optional(),
  enabled: z.boolean(),
});
export type ReviewedTool = z.infer<typeof ReviewedTool>;

const ServerReview = z.strictObject({
  tools: z.array(ReviewedTool),
  vanished: z.array(z.string()),
  unusable: z.array(z.strictObject({ name: z.string(), reason: z.string() })),
});
export type ServerReview = z.infer<typeof ServerReview>;

export const outsideTool = defineSyscall({
  name: 'outside',
  summary: 'Call a tool that the operator enabled on an outside MCP server.',
  isFamily: true,
  input: z
    .record(z.string(), z.json())
    .refine(
      (input) => JSON.stringify(input).length <= MAX_ARGUMENT_CHARACTERS,
      `the arguments hold at most ${MAX_ARGUMENT_CHARACTERS} characters`,
    ),
  output: z.strictObject({
    text: z.string().optional(),
    data: z.unknown().optional(),
    omitted: z.array(z.string()).optional(),
  }),
  domains: ['network'],
  dataClasses: ['operator'],
  effect: 'external',
  risk: 'high',
  // No timed allowance: the first result is untrusted text, which would suspend the allowance before it
  // covered any call.
  prompt: { approve: 'Send', deny: 'Deny' },
});

export const reviewServer = defineSyscall({
  name: 'mcp-client.review',
  summary: 'Ask an MCP server, saved or not, for its tools, and compare them with those that are pinned.',
  input: ServerDraft,
  output: ServerReview,
  domains: ['files', 'network'],
  dataClasses: ['restricted'],
  effect: 'external',
  risk: 'high',
  operatorOnly: true,
  targets: ({ name }) => [getServerTarget(name)],
});

export const saveServer = defineSyscall({
  name: 'mcp-client.save',
  summary: 'Add or change an MCP server, and pin exactly these definitions of its tools.',
  input: ServerDraft.extend({
    tools: z.array(ReviewedTool.pick({ definition: true, enabled: true })).max(MAX_TOOLS_PER_SERVER),
  }),
  output: OutsideServer,
  domains: ['files', 'network'],
  dataClasses: ['restricted'],
  effect: 'durable',
  risk: 'high',
  operatorOnly: true,
  targets: ({ name }) => [getServerTarget(name)],
});

const serverRemoval = {
  input: z.strictObject({ name: ServerName }),
  output: z.strictObject({}),
  domains: ['files'],
  dataClasses: ['restricted'],
  effect: 'durable',
  risk: 'high',
  operatorOnly: true,
  targets: ({ name }: { name: string }) => [getServerTarget(name)],
} as const;

export const removeServer = defineSyscall({
  name: 'mcp-client.remove',
  summary: 'Remove an MCP server, with its token and its tools.',
  ...serverRemoval,
});

export const restoreServer = defineSyscall({
  name: 'mcp-client.restore',
  summary: 'Restore the MCP server that this tab last removed, with its token.',
  ...serverRemoval,
});

export interface OutsideServers {
  /** `unreadable` lists the servers whose record is corrupt or comes from a newer release. */
  readonly list: () => Promise<{ servers: OutsideServer[]; unreadable: string[] }>;
  readonly subscribe: (listener: () => void) => () => void;
}

export const OutsideServers = defineToken<OutsideServers>('mcp-client.servers');

export const clientManifest = defineManifest({
  id: 'mcp-client',
  title: 'Outside tools',
  domains: ['files', 'network'],
  dataClasses: ['operator', 'restricted'],
  provides: {
    syscalls: [outsideTool, reviewServer, saveServer, removeServer, restoreServer],
    services: [OutsideServers],
    faculties: [{ name: OUTSIDE_FACULTY, targets: [getServerTarget('*')], allow: [], ask: [outsideTool] }],
  },
  uses: { services: [Files] },
  trees: [CLIENT_TREE],
});

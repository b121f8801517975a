import * as z from 'zod';
import { EncryptedKey } from '../../../lib/secrets/encrypted-keys.ts';
import { MAX_DEFINITION_CHARACTERS, MAX_SERVER_NAME_CHARACTERS } from './limits.ts';

export const CLIENT_TREE = '/system/mcp-client';

/** One file per server, so that corruption affects only that server, and removing the server repairs it. */
export function getServerPath(name: string): string {
  return `${CLIENT_TREE}/${name}.json`;
}

/** Underscores are excluded, so that a wire name splits unambiguously into server and tool. */
export const ServerName = z
  .string()
  .max(MAX_SERVER_NAME_CHARACTERS)
  .regex(/^[a-z0-9][a-z0-9-]*$/, 'use lower-case letters, digits and hyphens');

export const ServerUrl = z
  .string()
  .trim()
  .max(2048)
  .refine((url) => /^https?:$/.test(URL.parse(url)?.protocol ?? ''), {
    error: 'The address must start with https:// or http://, such as https://example.com/mcp.',
    abort: true,
  })
  .refine((url) => {
    const { username, password, hash } = new URL(url);
    return !username && !password && !hash;
  }, 'The address cannot hold a user name, password or fragment.');

const JsonObject = z.record(z.string(), z.unknown());

/** The fields of a tool that are displayed or used. `icons` and `_meta` are neither, so they are stripped. */
export const ToolDefinition = z
  .object({
    name: z.string().min(1).max(256),
    title: z.string().optional(),
    description: z.string().optional(),
    inputSchema: JsonObject,
    outputSchema: JsonObject.optional(),
    annotations: JsonObject.optional(),
    execution: JsonObject.optional(),
  })
  .refine(
    (definition) => JSON.stringify(definition).length <= MAX_DEFINITION_CHARACTERS,
    `a definition holds at most ${MAX_DEFINITION_CHARACTERS} characters`,
  );
export type ToolDefinition = z.infer<typeof ToolDefinition>;

export const ToolPin = z.strictObject({
  /** The last segment of the syscall's `name` and `wireName`. */
  slug: z.string().regex(/^[\w-]+$/),
  definition: ToolDefinition,
  hash: z.hash('sha256'),
  /** The operator's choice. */
  enabled: z.boolean(),
  /** Overrides `enabled` until the next review, even if the server goes back to the pinned definition. */
  drift: z.enum(['changed', 'vanished']).optional(),
});
export type ToolPin = z.infer<typeof ToolPin>;

export const ServerRecord = z.strictObject({
  format: z.literal('webgpu-os-mcp-server'),
  version: z.literal(1),
  name: ServerName,
  url: ServerUrl,
  token: EncryptedKey.optional(),
  pins: z.array(ToolPin),
});
export type ServerRecord = z.infer<typeof ServerRecord>;

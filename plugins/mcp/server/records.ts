import * as z from 'zod';
import { Sha256 } from '../../../microkernel/index.ts';

export const SERVER_TREE = '/system/mcp-server';
export const ACCESS_PATH = `${SERVER_TREE}/access.json`;

export const Pairing = z.strictObject({
  /** SHA-256 of the client's secret. */
  identity: Sha256,
  agentId: z.string(),
  title: z.string(),
  faculties: z.array(z.string()),
  pairedAt: z.number(),
});
export type Pairing = z.infer<typeof Pairing>;

export const AccessRecord = z.strictObject({
  format: z.literal('webgpu-os-outside-agents'),
  version: z.literal(1),
  pairings: z.array(Pairing),
  webMcp: z.boolean(),
});
export type AccessRecord = z.infer<typeof AccessRecord>;

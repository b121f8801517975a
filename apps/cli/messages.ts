import type { WebSocket } from 'ws';
import type * as z from 'zod';
import { describeIssues } from '../../microkernel/index.ts';
import { MAX_MESSAGE_DEPTH } from './limits.ts';

/**
 * Calls `onMessage` for each message that matches `schema`, and `onInvalid` with the validation error for any
 * other.
 */
export function listenForMessages<Schema extends z.ZodType>(
  socket: WebSocket,
  schema: Schema,
  onMessage: (message: z.output<Schema>) => void,
  onInvalid: (reason: string) => void,
): void {
  // `ws` closes the connection itself, with the matching close code.
  socket.on('error', () => undefined);
  socket.on('message', (data: Buffer) => {
    let value: unknown;
    try {
      value = JSON.parse(data.toString());
    } catch {
      return onInvalid('A message must be JSON.');
    }
    if (exceedsDepth(value, MAX_MESSAGE_DEPTH)) return onInvalid('The message is nested too deeply.');
    const parsed = schema.safeParse(value);
    if (!parsed.success) return onInvalid(describeIssues(parsed.error));
    onMessage(parsed.data);
  });
}

function exceedsDepth(value: unknown, maxDepth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return maxDepth === 0 || Object.values(value).some((child) => exceedsDepth(child, maxDepth - 1));
}

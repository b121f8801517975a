// JSON messages between a plugin's worker and the sandbox. No message identifies its sender.
// The format is frozen: a packed plugin bundles its side of it, and installed packages must keep running.
import * as z from 'zod';
import { FailureSchema, type Result } from '../../microkernel/index.ts';

const PluginCallOutcome = z.discriminatedUnion('ok', [
  z.strictObject({ ok: z.literal(true), value: z.unknown().optional() }),
  z.strictObject({
    ok: z.literal(false),
    error: FailureSchema,
  }),
]);
export type PluginCallOutcome = z.infer<typeof PluginCallOutcome>;

const id = z.int();

export const MessageFromPlugin = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('ready') }),
  z.strictObject({ type: z.literal('failed'), reason: z.string() }),
  z.strictObject({ type: z.literal('pong'), nonce: z.string() }),
  z.strictObject({
    type: z.literal('call'),
    id,
    name: z.string().max(200),
    input: z.unknown(),
  }),
  z.strictObject({ type: z.literal('cancel'), id }),
  z.strictObject({ type: z.literal('show'), id, view: z.string() }),
  z.strictObject({ type: z.literal('answer'), id, outcome: PluginCallOutcome }),
]);
export type MessageFromPlugin = z.infer<typeof MessageFromPlugin>;

/** A button press in the plugin's window, with the value of every input. */
export interface PluginIntent {
  readonly name: string;
  readonly values: Readonly<Record<string, string | number | boolean>>;
}

export type MessageToPlugin =
  | { readonly type: 'ping'; readonly nonce: string }
  | { readonly type: 'result'; readonly id: number; readonly result: Result<unknown> }
  | { readonly type: 'invoke'; readonly id: number; readonly tool: string; readonly input: unknown }
  | { readonly type: 'withdraw'; readonly id: number }
  | { readonly type: 'intent'; readonly intent: PluginIntent }
  | { readonly type: 'opened' };

export interface PluginChannel {
  send(text: string): void;
  /** Terminates the plugin's code immediately. */
  close(): void;
}

/** Starts a package's `code`. `onEnd` receives the reason if it terminates without a call to `close`. */
export type PluginLauncher = (
  code: string,
  onMessage: (text: string) => void,
  onEnd: (reason: string) => void,
) => PluginChannel;

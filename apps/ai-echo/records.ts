import * as z from 'zod';
import { DATA_CLASSES, DECISIONS, FailureSchema } from '../../microkernel/index.ts';
import { ArtifactReference } from '../../plugins/artifacts/contract.ts';

const ToolCall = z.strictObject({
  callId: z.string(),
  tool: z.string(),
  input: z.unknown(),
  /** Absent while the call runs, and permanently if the tab closed first. */
  result: z
    .union([
      z.strictObject({ ok: z.literal(true), value: z.unknown() }),
      z.strictObject({
        ok: z.literal(false),
        error: FailureSchema,
      }),
    ])
    .optional(),
  /**
   * The kernel's decision, and the rule that it is based on. Absent if the call never reached this kernel.
   */
  decision: z.enum(DECISIONS).optional(),
  basis: z.string().optional(),
  /** File id by path, at the time that the call ended. An id is stable across moves and edits. */
  fileIds: z.record(z.string(), z.string()).optional(),
  /**
   * The call named a file or an artifact that this conversation can no longer access, so its input and result
   * were removed.
   */
  detached: z.literal(true).optional(),
});
export type ToolCall = z.infer<typeof ToolCall>;

const BINARY_ATTACHMENT_TYPES = ['image/png', 'image/jpeg', 'application/pdf'] as const;

export const Attachment = z.union([
  z.strictObject({
    name: z.string(),
    text: z.string(),
    /** Set if the file was not Unicode, so that its encoding is an assumption. */
    assumedEncoding: z.string().optional(),
  }),
  z.strictObject({ name: z.string(), mediaType: z.enum(BINARY_ATTACHMENT_TYPES), base64: z.string() }),
]);
export type Attachment = z.infer<typeof Attachment>;

const BaseTurn = z.strictObject({
  /** Superseded by a retry or an edit. It stays visible to the operator, but is not sent to a model. */
  replaced: z.literal(true).optional(),
});
const FieldValues = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

const Turn = z.discriminatedUnion('type', [
  BaseTurn.extend({
    type: z.literal('user'),
    text: z.string(),
    attachments: z.array(Attachment).optional(),
    /** The operator's decision on a likely secret in `text`. Only `send` lets it reach a remote model. */
    secretDecision: z.enum(['send', 'redact']).optional(),
  }),
  BaseTurn.extend({
    type: z.literal('model'),
    text: z.string(),
    calls: z.array(ToolCall),
    /** The reply is incomplete. */
    partial: z.literal(true).optional(),
    /** A local model wrote it, so it may never have left this machine. */
    local: z.literal(true).optional(),
  }),
  // A button in an artifact was pressed. It is an observation, and permits nothing.
  BaseTurn.extend({
    type: z.literal('intent'),
    artifact: ArtifactReference,
    name: z.string(),
    label: z.string(),
    values: FieldValues,
  }),
  // Likewise, a control that one of this conversation's patches added.
  BaseTurn.extend({
    type: z.literal('control'),
    patchId: z.string(),
    name: z.string(),
    payload: z.unknown().optional(),
    values: FieldValues,
  }),
  // The operator's own action. It ran with their authority, so it is never sent to a model.
  BaseTurn.extend({
    type: z.literal('action'),
    label: z.string(),
    text: z.string(),
    calls: z.array(ToolCall),
  }),
  BaseTurn.extend({
    type: z.literal('notice'),
    tone: z.enum(['neutral', 'bad']),
    text: z.string(),
    forModel: z.boolean().optional(),
  }),
]);

export type Turn = z.infer<typeof Turn> & {
  /**
   * Provider data to send back with this reply, such as signed reasoning. It is never stored or displayed.
   */
  readonly replay?: unknown;
};

export type UserTurn = Extract<Turn, { type: 'user' }>;

const PrivateSource = z.strictObject({
  /** The `key` of a `FileReference`. */
  key: z.string(),
  dataClass: z.enum(DATA_CLASSES),
  /** The conversation's length when the class was noticed. A remote model's later replies were written without the file. */
  turnCount: z.int().nonnegative(),
});
export type PrivateSource = z.infer<typeof PrivateSource>;

export const Conversation = z.strictObject({
  format: z.literal('webgpu-os-conversation'),
  version: z.literal(1),
  id: z.string().regex(/^[0-9a-f]+$/),
  title: z.string(),
  updatedAt: z.number(),
  /** The highest class that its agent has seen. */
  dataClass: z.enum(DATA_CLASSES),
  /** In a private conversation, how many turns came before the private data. */
  cleanTurns: z.int().nonnegative().optional(),
  /**
   * In a private conversation, how many leading turns have outputs that are still to be raised to `dataClass`.
   * If it is absent there, `cleanTurns` is unreliable: see `migrateConversation`.
   */
  unraisedTurnCount: z.int().nonnegative().optional(),
  /** The conversation's length when the operator made it private. That can be undone until a turn is added. */
  madePrivateAtTurn: z.int().nonnegative().optional(),
  /** The private files and artifacts that it used. What it wrote from them has been raised already. */
  privateSources: z.array(PrivateSource).optional(),
  /** The first source of untrusted text in the conversation. */
  untrusted: z.string().max(200).optional(),
  endpointId: z.string().optional(),
  /** The endpoint's `destinationVersion` when the operator chose it. */
  destinationVersion: z.int().nonnegative().optional(),
  turns: z.array(Turn),
});
export type Conversation = Omit<z.infer<typeof Conversation>, 'turns'> & { readonly turns: readonly Turn[] };

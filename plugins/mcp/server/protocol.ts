// The relay's message schemas. No message can answer an approval request.
import * as z from 'zod';
import { FailureSchema, Sha256 } from '../../../microkernel/index.ts';
import { MAX_WAIT_TIMEOUT_MS } from './limits.ts';

export const RELAY_VERSION = '2';
export const TAB_PATH = '/relay/tab';
export const AGENT_PATH = '/relay/agent';
/** Name of the `Server-Timing` entry by which a page detects that its server has a relay. */
export const RELAY_TIMING_NAME = 'webgpu-os-relay';

export const AgentName = z
  .string()
  .regex(/^[A-Za-z\d][\w-]{0,39}$/, 'expected up to 40 letters, digits, dashes or underscores');

/** Self-reported client metadata. None of it is verified. */
export const ClientInfo = z.strictObject({
  name: AgentName,
  /** It is shown on a card, so it has no characters that hide or reorder text. */
  client: z.string().regex(/^[^\p{C}]{1,60}$/u, 'expected up to 60 visible characters'),
  /** Faculties that the client requests in addition to the host's defaults. */
  extraFaculties: z.array(z.string().regex(/^[\w-]{1,40}$/)).max(16),
});
export type ClientInfo = z.infer<typeof ClientInfo>;

/** `identity` is the hash of the client's secret. The relay adds it, so no tab ever sees the secret. */
export const IdentifiedClient = ClientInfo.extend({ identity: Sha256 });
export type IdentifiedClient = z.infer<typeof IdentifiedClient>;

export const formatPairingCode = (identity: string): string => identity.slice(0, 6).toUpperCase();

const RequestId = z.string().regex(/^[\w-]{1,64}$/);

/**
 * A generated request id is prefixed with `sessionId`, which distinguishes sessions that share a client name.
 */
export const createRequestId = (sessionId: string): string => `${sessionId}_${crypto.randomUUID()}`;
export const getSessionId = (requestId: string): string | undefined => /^([^_]+)_/.exec(requestId)?.[1];

const CallRequest = z.strictObject({
  type: z.literal('call'),
  id: RequestId,
  tool: z.string().max(200),
  input: z.unknown(),
  timeoutMs: z.number().min(0).max(MAX_WAIT_TIMEOUT_MS),
  /** Set on a retry: the request may already have reached a tab. */
  repeat: z.boolean().optional(),
  /** Clients list resources automatically, and that must not open the pairing card. */
  onlyIfPaired: z.boolean().optional(),
});
export type CallRequest = z.infer<typeof CallRequest>;

export const MessageFromAgent = z.discriminatedUnion('type', [
  CallRequest,
  z.strictObject({ type: z.literal('tools'), id: RequestId }),
  z.strictObject({ type: z.literal('cancel'), id: RequestId }),
]);
export type MessageFromAgent = z.infer<typeof MessageFromAgent>;

export const CallOutcome = z.union([
  z.strictObject({ ok: z.literal(true), value: z.unknown() }),
  z.strictObject({
    ok: z.literal(false),
    error: FailureSchema,
  }),
  z.strictObject({
    ok: z.literal(false),
    pending: z.literal(true),
    handle: RequestId,
    message: z.string(),
    approveIn: z.string().optional(),
  }),
]);
export type CallOutcome = z.infer<typeof CallOutcome>;

const ResponseMessage = z.strictObject({ type: z.literal('response'), id: RequestId, outcome: CallOutcome });
const ToolsChangedMessage = z.strictObject({ type: z.literal('tools-changed') });
const RejectionMessage = z.strictObject({ type: z.literal('rejected'), reason: z.string() });

export const MessageToAgent = z.discriminatedUnion('type', [
  ResponseMessage,
  ToolsChangedMessage,
  RejectionMessage,
]);
export type MessageToAgent = z.infer<typeof MessageToAgent>;

/** `connectionId` identifies one client's connection to the relay. */
export const MessageFromTab = z.discriminatedUnion('type', [
  ResponseMessage.extend({ connectionId: z.int() }),
  ToolsChangedMessage,
  z.strictObject({ type: z.literal('focus') }),
  /** The agents whose drafts are in this tab, so that a restarted relay can restore its routing. */
  z.strictObject({ type: z.literal('assigned-agents'), identities: z.array(Sha256).max(256) }),
]);
export type MessageFromTab = z.infer<typeof MessageFromTab>;

export const MessageToTab = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('request'),
    connectionId: z.int(),
    caller: IdentifiedClient,
    message: MessageFromAgent,
  }),
  /** The last long-lived client of that agent has disconnected. */
  z.strictObject({ type: z.literal('agent-disconnected'), identity: Sha256 }),
  RejectionMessage,
]);
export type MessageToTab = z.infer<typeof MessageToTab>;

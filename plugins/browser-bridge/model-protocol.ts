// The messages of the model port, which carries one call. No message has a field for a URL, a path or a
// header, and none can access a tab.
import * as z from 'zod';
import { toCanonicalJson, ERROR_CODES, sha256, Sha256 } from '../../microkernel/index.ts';
import {
  ChatRequest,
  ExtensionProvider,
  ModelListResponse,
  TransportError,
  ModelId,
} from '../models/contract.ts';

export const MODEL_PORT = 'webgpu-os-models';
/** Both sides must send exactly this version string. */
export const MODEL_HANDSHAKE = 'webgpu-os-models-v2 segmented-v1';

export const MAX_BODY_BYTES = 64 * 1024 * 1024;
/** @alias */
export const MAX_BODY_CHARACTERS = MAX_BODY_BYTES;
export const MAX_CHUNKS = 256;
/** A chunk has one extra code unit where it would otherwise split a surrogate pair. */
export const CHUNK_CHARACTERS = MAX_BODY_CHARACTERS / MAX_CHUNKS;

/**
 * A provider's id is the hash of the fields that the firewall evaluates. An endpoint that claims a different
 * `baseUrl` or `locality` therefore matches no provider.
 */
export function computeProviderId({ provider, baseUrl, locality }: ExtensionProvider): Promise<string> {
  return sha256(toCanonicalJson({ provider, baseUrl, locality }));
}

const Count = z.int().nonnegative();
const BodySize = z.strictObject({ characters: Count, bytes: Count, chunks: Count });
export type BodySize = z.infer<typeof BodySize>;

export const ModelRequest = z.discriminatedUnion('method', [
  z.strictObject({ method: z.literal('providers') }),
  z.strictObject({ method: z.literal('models'), providerId: Sha256 }),
  z.strictObject({
    method: z.literal('chat'),
    providerId: Sha256,
    model: ModelId,
    betas: ChatRequest.shape.betas,
    size: BodySize,
  }),
]);
export type ModelRequest = z.infer<typeof ModelRequest>;

/**
 * A chat is `open`, each `chunk` in order, then `commit`. Other requests are only `open`. Closing the port
 * cancels.
 */
export const PageMessage = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('open'), handshake: z.literal(MODEL_HANDSHAKE), request: ModelRequest }),
  z.strictObject({
    type: z.literal('chunk'),
    index: Count,
    text: z
      .string()
      .min(1)
      .max(CHUNK_CHARACTERS + 1),
  }),
  z.strictObject({ type: z.literal('commit') }),
]);
export type PageMessage = z.infer<typeof PageMessage>;

export const WorkerMessage = z.discriminatedUnion('type', [
  // Acknowledges `open` and each chunk, for backpressure: no chunk is sent before capacity is reserved for
  // it.
  z.strictObject({ type: z.literal('accepted') }),
  z.strictObject({ type: z.literal('providers'), providers: z.array(ExtensionProvider) }),
  z.strictObject({ type: z.literal('models'), listing: ModelListResponse }),
  z.strictObject({ type: z.literal('transport-error'), error: TransportError }),
  z.strictObject({ type: z.literal('streaming'), contextTokens: z.int().optional() }),
  z.strictObject({ type: z.literal('events'), text: z.string() }),
  z.strictObject({ type: z.literal('end') }),
  z.strictObject({ type: z.literal('outdated') }),
  z.strictObject({ type: z.literal('error'), code: z.enum(ERROR_CODES), message: z.string() }),
]);
export type WorkerMessage = z.infer<typeof WorkerMessage>;

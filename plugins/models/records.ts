import * as z from 'zod';
import { EncryptedKey } from '../../lib/secrets/encrypted-keys.ts';
import { LOCALITIES } from '../../microkernel/index.ts';
import { DEFAULT_RUN_LIMITS, MAX_RUN_MINUTES, MIN_CONTEXT_TOKENS } from './limits.ts';
import { PROVIDER_IDS } from './providers.ts';

export const MODELS_TREE = '/system/models';
export const ENDPOINTS_PATH = `${MODELS_TREE}/endpoints.json`;

export const EndpointId = z.string().regex(/^[0-9a-f]{16}$/, 'expected an endpoint id');

const RunLimits = z.strictObject({
  steps: z.int().positive().default(DEFAULT_RUN_LIMITS.steps),
  tokens: z.int().positive().default(DEFAULT_RUN_LIMITS.tokens),
  minutes: z.number().positive().max(MAX_RUN_MINUTES).default(DEFAULT_RUN_LIMITS.minutes),
});
export type RunLimits = z.infer<typeof RunLimits>;

export const EndpointSettings = z.strictObject({
  provider: z.enum(PROVIDER_IDS),
  baseUrl: z.string().trim().max(2048),
  model: z.string().trim().min(1, 'name the model to use').max(200),
  locality: z.enum(LOCALITIES).default('remote'),
  /** The browser extension holds the key, and sends the requests. */
  viaExtension: z.literal(true).optional(),
  /** Defaults to the preset's `contextTokens`. */
  contextTokens: z.int().min(MIN_CONTEXT_TOKENS).optional(),
  /** Inactivity timeout in seconds. Defaults to `DEFAULT_IDLE_TIMEOUT_SECONDS`. */
  silenceSeconds: z.int().positive().optional(),
  limits: RunLimits.prefault({}),
});

/** Incremented whenever an endpoint's `baseUrl` or `locality` changes. Absent means 0. */
export const DestinationVersion = z.int().nonnegative();

export const StoredEndpoint = EndpointSettings.extend({
  endpointId: EndpointId,
  destinationVersion: DestinationVersion.optional(),
  key: EncryptedKey.optional(),
});
export type StoredEndpoint = z.infer<typeof StoredEndpoint>;

export const EndpointsRecord = z.strictObject({
  format: z.literal('webgpu-os-model-endpoints'),
  version: z.literal(1),
  endpoints: z.array(StoredEndpoint),
});
export type EndpointsRecord = z.infer<typeof EndpointsRecord>;

import * as z from 'zod';
import { ApiKeyInput } from '../../lib/secrets/encrypted-keys.ts';
import { defineManifest, defineSyscall, defineToken } from '../../microkernel/index.ts';
import { Files } from '../storage/contract.ts';
import { MAX_REQUEST_CHARACTERS } from './limits.ts';
import { DestinationVersion, EndpointId, EndpointSettings, MODELS_TREE } from './records.ts';

export * from './base-url.ts';
export {
  DEFAULT_RUN_LIMITS,
  DEFAULT_IDLE_TIMEOUT_SECONDS,
  MAX_REQUEST_CHARACTERS,
  MAX_RUN_MINUTES,
  MIN_CONTEXT_TOKENS,
} from './limits.ts';
export * from './providers.ts';
export type { RunLimits } from './records.ts';

const Endpoint = EndpointSettings.extend({
  endpointId: EndpointId,
  destinationVersion: DestinationVersion.optional(),
  hasKey: z.boolean(),
});
export type Endpoint = z.infer<typeof Endpoint>;

/** The settings form's values, which need not be saved. */
const EndpointInput = EndpointSettings.extend({
  endpointId: EndpointId.optional(),
  apiKey: ApiKeyInput,
});
export type EndpointInput = z.input<typeof EndpointInput>;

export const ChatRequest = z.strictObject({
  body: z.string().max(MAX_REQUEST_CHARACTERS),
  betas: z
    .string()
    .regex(/^[\w,.-]{1,500}$/)
    .optional()
    .describe('The anthropic-beta header'),
});
export type ChatRequest = z.infer<typeof ChatRequest>;

/** A failed request: an unexpected HTTP response, or no response that the browser lets the page read. */
export const TransportError = z.union([
  z.strictObject({ status: z.int(), headers: z.record(z.string(), z.string()), text: z.string() }),
  z.strictObject({ unanswered: z.enum(['down', 'cors', 'dropped', 'blocked']) }),
]);
export type TransportError = z.infer<typeof TransportError>;

const ChatResponse = z.union([
  z.strictObject({
    events: z.custom<ReadableStream<Uint8Array>>((body) => body instanceof ReadableStream),
    /** The model's real context size, if the server reports it. */
    contextTokens: z.int().optional(),
  }),
  TransportError,
]);
export type ChatResponse = z.infer<typeof ChatResponse>;

const ListedModel = z.strictObject({ id: z.string(), contextTokens: z.int().optional() });
export type ListedModel = z.infer<typeof ListedModel>;

export const ModelListResponse = z.union([z.strictObject({ models: z.array(ListedModel) }), TransportError]);
export type ModelListResponse = z.infer<typeof ModelListResponse>;

export const ModelId = EndpointSettings.shape.model;

/** The only fields that the page receives for a provider whose key the extension stores. */
export const ExtensionProvider = EndpointSettings.pick({ provider: true, baseUrl: true, locality: true });
export type ExtensionProvider = z.infer<typeof ExtensionProvider>;

/** Sends requests to one provider, directly or through the extension. */
export interface ProviderClient {
  listModels(signal: AbortSignal): Promise<ModelListResponse>;
  sendChat(model: string, request: ChatRequest, signal: AbortSignal): Promise<ChatResponse>;
}

export interface ModelRelayService {
  listProviders(signal: AbortSignal): Promise<ExtensionProvider[]>;
  /**
   * The client's calls fail unless the extension stores a provider with exactly this `baseUrl` and
   * `locality`.
   */
  createClient(provider: ExtensionProvider): ProviderClient;
}
/** Sends requests from outside the page, with keys that the page never sees. */
export const ModelRelay = defineToken<ModelRelayService>('model-relay');

export function getEndpointTarget(endpointId: string): string {
  return `model:${endpointId}`;
}

export const listEndpoints = defineSyscall({
  name: 'models.endpoints',
  summary: 'List the model endpoints, without their keys.',
  input: z.strictObject({}),
  output: z.strictObject({ endpoints: z.array(Endpoint) }),
  domains: ['application'],
  dataClasses: ['operator'],
  effect: 'read',
  risk: 'low',
});

export const listExtensionProviders = defineSyscall({
  name: 'models.held',
  summary: 'List the providers whose keys the browser extension holds.',
  input: z.strictObject({}),
  output: z.strictObject({ providers: z.array(ExtensionProvider) }),
  domains: ['application'],
  dataClasses: ['operator'],
  effect: 'read',
  risk: 'low',
  operatorOnly: true,
});

export const saveEndpoint = defineSyscall({
  name: 'models.save',
  summary: 'Add or change a model endpoint.',
  input: EndpointInput,
  output: Endpoint,
  domains: ['files', 'network'],
  dataClasses: ['restricted'],
  effect: 'durable',
  risk: 'high',
  operatorOnly: true,
});

const endpointRemoval = {
  input: z.strictObject({ endpointId: EndpointId }),
  output: z.strictObject({}),
  domains: ['files'],
  dataClasses: ['restricted'],
  effect: 'durable',
  risk: 'high',
  operatorOnly: true,
  targets: ({ endpointId }: { endpointId: string }) => [getEndpointTarget(endpointId)],
} as const;

export const removeEndpoint = defineSyscall({
  name: 'models.remove',
  summary: 'Remove a model endpoint and its key.',
  ...endpointRemoval,
});

export const restoreEndpoint = defineSyscall({
  name: 'models.restore',
  summary: 'Restore the endpoint that this tab last removed, with its key.',
  ...endpointRemoval,
});

export const requestModel = defineSyscall({
  name: 'models.request',
  summary: 'Send one chat request to a model endpoint, which adds its key.',
  input: ChatRequest.extend({
    endpointId: EndpointId,
    destinationVersion: DestinationVersion.optional().describe(
      'Fail with `stale` unless the endpoint has this version',
    ),
  }),
  output: ChatResponse,
  domains: ['network'],
  dataClasses: ['operator'],
  effect: 'external',
  risk: 'medium',
  targets: ({ endpointId }) => [getEndpointTarget(endpointId)],
});

export const listModels = defineSyscall({
  name: 'models.list',
  summary: 'Ask an endpoint, saved or not, which models it has.',
  input: EndpointInput.pick({
    endpointId: true,
    provider: true,
    baseUrl: true,
    apiKey: true,
    locality: true,
    viaExtension: true,
  }),
  output: ModelListResponse,
  domains: ['network'],
  dataClasses: ['restricted'],
  effect: 'external',
  risk: 'high',
  operatorOnly: true,
});

export const tryEndpoint = defineSyscall({
  name: 'models.try',
  summary: 'Send one chat request with settings that need not be saved.',
  input: ChatRequest.extend({ draft: EndpointInput }),
  output: ChatResponse,
  domains: ['network'],
  dataClasses: ['restricted'],
  effect: 'external',
  risk: 'high',
  operatorOnly: true,
});

export const manifest = defineManifest({
  id: 'models',
  title: 'Models',
  domains: ['application', 'files', 'network'],
  dataClasses: ['operator', 'restricted'],
  provides: {
    syscalls: [
      listEndpoints,
      listExtensionProviders,
      saveEndpoint,
      removeEndpoint,
      restoreEndpoint,
      requestModel,
      listModels,
      tryEndpoint,
    ],
    faculties: [{ name: 'models', targets: ['model:*'], allow: [requestModel], ask: [], unlisted: true }],
  },
  uses: { services: [Files], optional: [ModelRelay] },
  trees: [MODELS_TREE],
  targetFormats: [
    {
      prefix: 'model:',
      pattern: /^[0-9a-f]{16}$/,
      advice: 'An endpoint’s target has its id, as in the journal.',
    },
  ],
});

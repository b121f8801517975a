import * as z from 'zod';
import { LOCAL_NETWORK_PERMISSION_HINT } from '../../../lib/network/local-network.ts';
import { parseStoredJson } from '../../../lib/json/stored-json.ts';
import { truncate, collapseWhitespace } from '../../../lib/text/text.ts';
import { PROVIDER_PRESETS, type Endpoint, type TransportError } from '../../../plugins/models/contract.ts';

export type ModelErrorEndpoint = Pick<Endpoint, 'provider' | 'baseUrl' | 'viaExtension'>;

const FAILURE_MESSAGES = {
  key: ({ provider, viaExtension }) => {
    if (!viaExtension) return 'The endpoint refused the key. Check it in Settings.';
    // Ollama checks the Origin header itself, and answers an unknown one with 403.
    const allowOriginHint =
      provider === 'ollama' && PROVIDER_PRESETS.ollama.selfHosted?.getCorsHint('chrome-extension://*');
    return `The endpoint refused the key. Enter it again in the extension’s popup.${allowOriginHint ? ` If it needs none: ${allowOriginHint}` : ''}`;
  },
  region: () =>
    'The provider does not serve your country or region. Choose another provider, or a local model.',
  forbidden: () =>
    'The endpoint denied access. The account, the model or your region may not be permitted, or a proxy blocked the request.',
  workspace: () =>
    'That key is for several workspaces. Create one for a single workspace, and enter it in Settings.',
  organisation: () =>
    'The provider does not allow requests from browsers for this organisation. Ask its administrator, or use another account.',
  quota: () =>
    'The account’s credit or quota is used up. Add credit with the provider, wait for the quota to renew, or choose another model.',
  'rate-limit': () => 'The endpoint is limiting the rate of requests. That passes, so try again shortly.',
  model: () => 'The endpoint does not know that model. Choose one from its list in Settings.',
  address: () =>
    'No model API answers at that address. Check it and the provider in Settings; most end in /v1.',
  tools: () => 'This model, or the way that it is served, does not support tools. Choose one that does.',
  attachment: () =>
    'This model cannot take an attached image or PDF. Send the message without it, or choose another model.',
  context: ({ provider }) =>
    `The request does not fit the model’s context size. ${PROVIDER_PRESETS[provider].selfHosted?.raiseContextHint ?? 'Choose a model with a larger context.'}`,
  'reply-size': () => 'The model allows only very short replies. Choose another one.',
  reasoning: () => 'The endpoint refused the model’s earlier reasoning. Start a new conversation.',
  'reasoning-required': () =>
    'The endpoint requires the model’s earlier reasoning, which is not stored. Start a new conversation.',
  'max-tokens-field': () => 'The endpoint rejected the parameter that limits the reply’s length.',
  'stream-options': () => 'The endpoint rejected the parameter stream_options.',
  stalled: () =>
    'The server has stalled. Try again. If this model needs longer, raise “Silence timeout” in Settings.',
  blocked: ({ baseUrl }) =>
    `The browser blocked this page from reaching ${new URL(baseUrl).origin}. ${LOCAL_NETWORK_PERMISSION_HINT}`,
  filtered: () =>
    'The model refused, or the provider’s content filter stopped the reply. Reword the request.',
  server: () => 'The endpoint failed or is overloaded. Try again shortly.',
  dropped: () =>
    'The connection broke before the reply ended. Try again; if it always does, check that the address does not redirect.',
  down: ({ baseUrl }) =>
    `Nothing answers at ${new URL(baseUrl).origin}. Check the address, that the server is running, and that this browser may reach it.`,
  cors: ({ provider, baseUrl }) =>
    `${new URL(baseUrl).origin} is running, but does not let this page read its answers (CORS). ${
      PROVIDER_PRESETS[provider].selfHosted?.getCorsHint(location.origin) ??
      'Check the address and the key, and that the account allows requests from browsers.'
    }`,
  rejected: () => 'The endpoint rejected the request.',
} satisfies Record<string, (endpoint: ModelErrorEndpoint) => string>;

export type ModelErrorKind = keyof typeof FAILURE_MESSAGES;

/** A failed model request. The message states the cause and the remedy for `kind`. */
export class ModelError extends Error {
  readonly kind: ModelErrorKind;
  readonly retryAfterMs: number | undefined;

  constructor(kind: ModelErrorKind, endpoint: ModelErrorEndpoint, detail?: string, retryAfterMs?: number) {
    super(
      FAILURE_MESSAGES[kind](endpoint) + (detail ? ` (${truncate(collapseWhitespace(detail), 300)})` : ''),
    );
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

/**
 * Providers use HTTP statuses inconsistently, so these body patterns take precedence. The first match wins.
 */
const ERROR_PATTERNS: readonly (readonly [ModelErrorKind, RegExp])[] = [
  // Gemini uses the same message for a temporary rate limit and an exhausted quota. Only the quota id
  // differs.
  [
    'quota',
    /insufficient_quota|credit balance|billing_error|reached your .{0,30}usage limits|PerDay|per[ _-]day/i,
  ],
  [
    'region',
    /unsupported_country|(country|region|territory|location) (is )?not supported|not (available|supported) in your (country|region|location)|unsupported (countr|region)/i,
  ],
  ['key', /API_KEY_INVALID|API key (not valid|expired)|invalid_api_key|authentication_error/i],
  [
    'context',
    /context[ _](length|window|size|limit)|prompt is too long|input token count.{0,30}exceeds|request[ _]too[ _]large/i,
  ],
  [
    'reply-size',
    /max_(completion_|output_)?tokens.{0,60}(too large|less than or equal|valid range|maximum allowed)/i,
  ],
  [
    'max-tokens-field',
    /(unsupported|unknown|unrecognized|extra_forbidden).{0,40}max_(completion_)?tokens|max_(completion_)?tokens.{0,12}(not supported|unsupported|extra inputs)/i,
  ],
  ['stream-options', /stream_options/],
  [
    'reasoning-required',
    /reasoning.content.{0,60}(must be passed back|is missing|is required)|missing.{1,3}reasoning.content/i,
  ],
  [
    'reasoning',
    /thought.signature|signature.{1,8}in.{1,4}thinking|thinking.{1,40}cannot be modified|encrypted.content|reasoning_content/i,
  ],
  [
    'tools',
    /(not support|that support) (tool|function)|(tool|function)[\w ]{0,12} (is|are) not (supported|enabled)|tool choice requires|--jinja/i,
  ],
  [
    'attachment',
    /(support|invalid|process)[^"]{0,40}\b(image|vision|multimodal|pdf)|\b(image|vision|multimodal|pdf)[^"]{0,40}(support|not enabled)|PDF (pages|specified)/i,
  ],
  ['filtered', /moderation|flagged|content[ _](filter|policy)/i],
  [
    'model',
    /model_not_found|"model: |\bmodels?\b.{0,220}(not found|does not exist)|(invalid|unknown|not a valid|no) models?\b/i,
  ],
  ['rate-limit', /rate_limit_(error|exceeded)/],
];

function classifyFailure(status: number | undefined, text: string, hasRetryDelay: boolean): ModelErrorKind {
  if (text.includes('anthropic-workspace-id is required')) return 'workspace';
  if (text.includes('CORS requests are not allowed')) return 'organisation';
  // OpenRouter's 402 includes a retry delay when only in-flight requests have exhausted the budget.
  if (status === 402) return hasRetryDelay ? 'rate-limit' : 'quota';
  if (status === 401) return 'key';
  if (status === 413) return 'context';
  // An HTML body can contain arbitrary text, so it is not matched against the patterns.
  const matchedKind = !/^\s*</.test(text) && ERROR_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0];
  // A 429 body may advise a shorter context. It is a size error only if no retry could succeed.
  if (status === 429 && matchedKind !== 'quota')
    return /request too large/i.test(text) ? 'context' : 'rate-limit';
  if (matchedKind) return matchedKind;
  if (status === undefined || status >= 500 || status === 408 || status === 409) return 'server';
  // Ollama responds to an unknown origin with an empty 403, which the message for `key` covers.
  if (status === 403) return /^\s*$|\b(key|token|credentials?)\b/i.test(text) ? 'key' : 'forbidden';
  return status < 400 || status === 404 || status === 405 ? 'address' : 'rejected';
}

const ErrorMessage = z.union([
  z.string(),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);
const ErrorBody = z.union([z.object({ error: ErrorMessage }).transform(({ error }) => error), ErrorMessage]);

function parseRetryDelayMs(headers: Record<string, string>, text: string, now: number): number | undefined {
  const retryAfter = headers['retry-after'];
  // These headers are readable only if the server exposes them through CORS, so fall back to the body.
  const seconds = /(?:"retryDelay":\s*"|try again in )([\d.]+)s/.exec(text)?.[1];
  const delaysMs = [
    Number(headers['retry-after-ms']),
    Number(retryAfter) * 1000,
    Date.parse(retryAfter ?? '') - now,
    Number(seconds) * 1000,
  ];
  return delaysMs.find((delayMs) => delayMs >= 0);
}

export function createTransportError(
  transportError: TransportError,
  endpoint: ModelErrorEndpoint,
  now: number,
): ModelError {
  if ('unanswered' in transportError) return new ModelError(transportError.unanswered, endpoint);
  const { status, headers } = transportError;
  const text = transportError.text.slice(0, 20_000);
  const retryAfterMs = parseRetryDelayMs(headers, text, now);
  const detail = parseStoredJson(ErrorBody, text) ?? (/^\s*</.test(text) ? 'a web page' : text);
  const kind = classifyFailure(status, text, retryAfterMs !== undefined);
  return new ModelError(kind, endpoint, detail ? `${status}: ${detail}` : String(status), retryAfterMs);
}

const StreamError = z.object({
  message: z.string(),
  type: z.string().nullish(),
  code: z.union([z.string(), z.number()]).nullish(),
  statusCode: z.number().optional(),
  responseBody: z.string().optional(),
});

/** Classifies an adapter error that follows a 200 response: an error event, or an interrupted stream. */
export function createStreamError(error: unknown, endpoint: ModelErrorEndpoint): ModelError {
  const event = StreamError.safeParse(error).data;
  const status = event?.statusCode ?? (typeof event?.code === 'number' ? event.code : undefined);
  const isErrorStatus = status !== undefined && status >= 400 && status < 600;
  if (!event || (error instanceof Error && !isErrorStatus)) return new ModelError('dropped', endpoint);
  const text = event.responseBody ?? JSON.stringify(event);
  const retryAfterMs = parseRetryDelayMs({}, text, 0);
  const kind = classifyFailure(isErrorStatus ? status : undefined, text, retryAfterMs !== undefined);
  return new ModelError(kind, endpoint, event.message, retryAfterMs);
}

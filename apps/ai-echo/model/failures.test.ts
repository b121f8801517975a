import { expect, test } from 'vitest';
import { createTransportError } from './failures.ts';

const ENDPOINT = { provider: 'ollama', baseUrl: 'https://models.test/v1' };
const createFailure = (status, text, headers = {}) =>
  createTransportError({ status, text, headers }, ENDPOINT, Date.UTC(2030, 0));

test.each([
  [200, '<html>Our pricing, per day</html>', 'address'],
  [200, '{"error":"Unexpected endpoint or method. (POST /chat/completions)"}', 'address'],
  [404, '404 page not found', 'address'],
  [502, '<html>Bad gateway</html>', 'server'],
  [529, '{"error":{"type":"overloaded_error","message":"Overloaded"}}', 'server'],
  [404, '{"error":{"message":"No endpoints found that support tool use."}}', 'tools'],
  [404, '{"error":{"message":"No endpoints found that support image input"}}', 'attachment'],
  [400, '{"error":{"message":"x/y is not a valid model ID"}}', 'model'],
  [404, '{"error":{"message":"model \\"llama3.2-vision\\" not found, try pulling it first"}}', 'model'],
  [
    404,
    '{"error":{"message":"models/gemini-pro-vision is not found for API version v1beta, or is not supported"}}',
    'model',
  ],
  [400, '{"error":{"type":"invalid_request_error","message":"Bad field for gpt-image-1"}}', 'rejected'],
  [403, '{"error":{"message":"Your input was flagged"}}', 'filtered'],
  [403, '', 'key'],
  [403, '{"error":{"message":"This API key has been disabled"}}', 'key'],
  [
    403,
    '{"error":{"code":"unsupported_country_region_territory","message":"Country, region, or territory not supported"}}',
    'region',
  ],
  [400, '{"error":{"message":"User location is not supported for the API use."}}', 'region'],
  [403, '{"error":{"type":"forbidden","message":"Request not allowed"}}', 'forbidden'],
  [403, '<html>Blocked by your administrator</html>', 'forbidden'],
  [
    400,
    '{"error":{"message":"thinking is enabled but reasoning_content is missing in message 2"}}',
    'reasoning-required',
  ],
  [400, '{"error":{"message":"A maximum of 100 PDF pages may be provided."}}', 'attachment'],
  [400, '{"error":{"message":"The PDF specified is password protected."}}', 'attachment'],
  [400, '{"error":{"message":"anthropic-workspace-id is required"}}', 'workspace'],
  [401, '{"error":{"message":"CORS requests are not allowed for this Organization"}}', 'organisation'],
  [400, '{"error":{"message":"max_tokens is too large: 8192. It supports at most 4096."}}', 'reply-size'],
  [400, '{"error":{"message":"Invalid max_tokens value, the valid range is [1, 8192]"}}', 'reply-size'],
  [413, '', 'context'],
  [429, '{"error":{"message":"Request too large for m on tokens per min (TPM)"}}', 'context'],
  [429, '{"error":{"message":"Rate limit reached. Reduce the context length or wait."}}', 'rate-limit'],
  [429, '{"error":{"message":"Rate limit exceeded: free-models-per-day"}}', 'quota'],
  [400, '{"error":{"message":"the request exceeds the available context size"}}', 'context'],
])('%i %s is classified as: %s', (status, text, kind) => {
  expect(createFailure(status, text).kind).toBe(kind);
});

test('retryAfterMs is parsed from Retry-After as seconds or a date, or from the body', () => {
  const failures = [
    createFailure(429, '', { 'retry-after': '2' }),
    createFailure(429, '', { 'retry-after': 'Tue, 01 Jan 2030 00:00:03 GMT' }),
    createFailure(429, '{"details":[{"retryDelay": "4s"}]}'),
    createFailure(429, '', { 'retry-after': 'soon' }),
  ];
  expect(failures.map(({ retryAfterMs }) => retryAfterMs)).toEqual([2000, 3000, 4000, undefined]);
});

import { describe, expect, test } from 'vitest';
import { setUpModelRun } from '../../../tests/support/strict-providers/model-run.ts';
import { createToolCall, PROVIDERS } from '../../../tests/support/strict-providers/provider.ts';

// The other tests are valid only if the mock rejects what a provider would. Each case mutates a real request.
const createTextMutation = (pattern, replacement) => (request) =>
  (request.raw = request.raw.replace(pattern, replacement));
const createBodyMutation = (edit) => (request) => {
  const body = JSON.parse(request.raw);
  edit(body, body.messages ?? body.input ?? body.contents);
  request.raw = JSON.stringify(body);
};

const COMMON_MUTATIONS = {
  'a name that is not allowed': createTextMutation('"live_inspect"', '"live inspect"'),
  oneOf: createTextMutation('"anyOf"', '"oneOf"'),
  'empty text': createTextMutation('"Go"', '""'),
  'a repeated id': createTextMutation(/"second"/g, '"first"'),
  'a malformed id': createTextMutation(/"second"/g, '"sec.ond"'),
  'results out of order': createTextMutation(
    /"first"((?:(?!"first").)*)"second"(?!.*"second")/,
    '"second"$1"first"',
  ),
  'a call with no result': createBodyMutation((_, messages) => messages.pop()),
  'no opening message': createBodyMutation((_, messages) =>
    messages.splice(
      messages.findIndex(({ role }) => role === 'user'),
      1,
    ),
  ),
  'a changed signature': createTextMutation('signed+', 'signed-'),
};

const PROTOCOL_MUTATIONS = {
  anthropic: {
    'a dotted name': createTextMutation('"live_inspect"', '"live.inspect"'),
    'no browser header': ({ headers }) => delete headers['anthropic-dangerous-direct-browser-access'],
    'no version': ({ headers }) => delete headers['anthropic-version'],
    'a union at the root': createBodyMutation(({ tools }) => (tools[0].input_schema.anyOf = [])),
    'no thinking': createBodyMutation((_, messages) => messages[1].content.shift()),
    'thinking after a changed message': createTextMutation('"Go"', '"Stay"'),
  },
  responses: {
    'a dotted name': createTextMutation('"live_inspect"', '"live.inspect"'),
    storing: createBodyMutation((body) => delete body.store),
    'no reasoning': createBodyMutation(
      (body) => (body.input = body.input.filter(({ type }) => type !== 'reasoning')),
    ),
  },
  gemini: {
    const: createTextMutation(/"enum":\[("[\w-]+")\]/, '"const":$1'),
    'a required field that is not defined': createTextMutation('"required":[', '"required":["nothing",'),
    'no signature': createBodyMutation((_, contents) => delete contents[1].parts[0].thoughtSignature),
  },
  chat: {
    'a user straight after a tool': createBodyMutation((_, messages) =>
      messages.push({ role: 'user', content: 'And' }),
    ),
    'no reasoning': createBodyMutation((_, messages) => delete messages[2].reasoning_details),
  },
};

describe.each(PROVIDERS)('the mock of $title', ({ protocol }) => {
  test('accepts a real request, and rejects each invalid mutation of it', async () => {
    const { mock, run } = await setUpModelRun(protocol);
    mock.script({
      calls: [
        createToolCall('live_surfaces', {}, { id: 'first' }),
        createToolCall('artifacts_list', {}, { id: 'second' }),
      ],
    });
    await run('Go');
    const { path, headers, raw } = mock.getChatRequests()[1];
    const fetchMutatedStatus = async (mutate) => {
      const request = { headers: { ...headers }, raw };
      mutate(request);
      const init = { method: 'POST', headers: request.headers, body: request.raw };
      return (await mock.fetch(new Request(new URL(path, 'https://models.test'), init))).status;
    };
    expect(await fetchMutatedStatus(() => undefined)).toBe(200);
    for (const [name, mutate] of Object.entries({ ...COMMON_MUTATIONS, ...PROTOCOL_MUTATIONS[protocol] }))
      expect([name, await fetchMutatedStatus(mutate)]).toEqual([name, 400]);
    expect(mock.violations.splice(0)).not.toEqual([]);
  });
});

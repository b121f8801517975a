/**
 * A request that the real provider would reject. `kind` selects the error body from the protocol's `errors`.
 */
export class ProviderError extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

export function assertRequest(condition, message, kind = 'invalid') {
  if (!condition) throw new ProviderError(kind, message);
}

export const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
export const isJsonEqual = (first, second) => JSON.stringify(first) === JSON.stringify(second);
export const splitIntoChunks = (text) => text.match(/[^]{1,12}/gu) ?? [];

export function tryParseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `schema` and all of its subschemas, recursively. */
export function flattenSchemas(schema) {
  if (!isObject(schema)) return [];
  const subschemas = [
    ...Object.values({ ...schema.properties, ...schema.$defs }),
    ...[schema.items, schema.anyOf, schema.oneOf, schema.allOf].flat(),
  ];
  return [schema, ...subschemas.flatMap(flattenSchemas)];
}

export function checkTool(name, schema) {
  assertRequest(
    /^[\w-]{1,64}$/.test(name),
    `tool name ${name} does not match pattern '^[a-zA-Z0-9_-]{1,64}$'`,
  );
  assertRequest(
    schema?.type === 'object' && !schema.anyOf && !schema.oneOf && !schema.allOf,
    `the schema of ${name} must be an object, with no anyOf, oneOf or allOf at the top level`,
  );
  for (const { type, items, oneOf } of flattenSchemas(schema)) {
    assertRequest(type !== 'array' || items, `the schema of ${name} has an array with no items`);
    assertRequest(!oneOf, `the schema of ${name} has oneOf, which is not permitted`);
  }
}

/**
 * Validates the conversation rules common to all four protocols. `messages` are normalised to
 * `{ role: 'user' | 'assistant' | 'tool', text, calls: [{ id, name, input }], results: [{ id, text }], files
 * }`.
 */
export function checkConversation(messages) {
  assertRequest(messages[0]?.role === 'user', 'the first message must be from the user');
  assertRequest(messages.at(-1).role !== 'assistant', 'the conversation must not end with the assistant');
  const ids = new Set();
  for (const [index, { role, text, calls = [], results = [], files = [] }] of messages.entries()) {
    const previousMessage = messages[index - 1];
    assertRequest(role !== previousMessage?.role, `message ${index}: roles must alternate`);
    assertRequest(
      text?.trim() || calls.length + results.length + files.length > 0,
      `message ${index} is empty`,
    );
    assertRequest(
      isJsonEqual(
        results.map(({ id }) => id),
        (previousMessage?.calls ?? []).map(({ id }) => id),
      ),
      `message ${index} must answer each call of the message before it, in order, and no other`,
    );
    for (const { id, name, input } of calls) {
      assertRequest(/^[\w-]{1,64}$/.test(id ?? ''), `call id ${id} is malformed`);
      assertRequest(!ids.has(id), `call ids must be unique: ${id}`);
      assertRequest(/^[\w-]{1,64}$/.test(name), `call name ${name} is malformed`);
      assertRequest(isObject(input), `the arguments of ${id} must be an object`);
      ids.add(id);
    }
  }
}

/**
 * For protocols that send a turn as several items: merges consecutive assistant items, and consecutive tool
 * results, into one message each.
 */
export function mergeMessages(messages) {
  const merged = [];
  for (const { role, text = '', calls = [], results = [], files = [] } of messages) {
    if (role === 'user' || merged.at(-1)?.role !== role)
      merged.push({ role, text: '', calls: [], results: [], files });
    const lastMessage = merged.at(-1);
    lastMessage.text += text;
    lastMessage.calls.push(...calls);
    lastMessage.results.push(...results);
  }
  return merged;
}

export const getBearerToken = (headers) => headers.get('authorization')?.replace(/^Bearer /, '');

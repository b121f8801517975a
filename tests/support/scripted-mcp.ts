import { createMcpHandler, Server } from '@modelcontextprotocol/server';

export const createTool = (name, overrides = {}) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object', properties: {} },
  ...overrides,
});

export const createTextResult = (text, overrides) => ({ content: [{ type: 'text', text }], ...overrides });

/**
 * An MCP server for the current protocol revision only, as a Request-to-Response handler. Tests can reassign
 * its fields.
 */
export function createScriptedMcpServer(...tools) {
  const handler = createMcpHandler(
    () => {
      const server = new Server({ name: 'scripted', version: '1' }, { capabilities: { tools: {} } });
      server.setRequestHandler('tools/list', () => ({ tools: mcp.tools }));
      server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => mcp.answer(params, mcpReq.signal));
      return server;
    },
    { legacy: 'reject' },
  );
  const mcp = {
    tools,
    answer: ({ name }) => createTextResult(`Ran ${name}.`),
    fetch: (request) => handler.fetch(request),
  };
  return mcp;
}

/** Records each request to `handler`. `intercept`, if set, can return a response instead. */
export function createRequestRecorder(handler) {
  const recorder = {
    requests: [],
    intercept: undefined,
    calls: () => recorder.requests.filter(({ rpc }) => rpc?.method === 'tools/call'),
    async fetch(request) {
      const raw = await request.clone().text();
      const recordedRequest = {
        method: request.method,
        headers: Object.fromEntries(request.headers),
        rpc: raw && JSON.parse(raw),
      };
      recorder.requests.push(recordedRequest);
      return (await recorder.intercept?.(recordedRequest)) ?? handler(request);
    },
  };
  return recorder;
}

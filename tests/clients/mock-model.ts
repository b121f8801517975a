import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { anthropicProtocol } from '../support/strict-providers/anthropic.ts';
import { geminiProtocol } from '../support/strict-providers/gemini.ts';
import { responsesProtocol } from '../support/strict-providers/responses.ts';

/** For each protocol: its path, the tools that a request offers, and the tool results that it holds. */
const PROTOCOLS = [
  {
    path: /\/messages(\?|$)/,
    protocol: anthropicProtocol,
    getTools: ({ tools = [] }) => tools,
    getResults: ({ messages }) =>
      messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result'),
  },
  {
    path: /\/responses$/,
    protocol: responsesProtocol,
    getTools: ({ tools = [] }) =>
      tools.flatMap((tool) => tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? tool),
    getResults: ({ input }) => input.filter(({ type }) => type === 'function_call_output'),
  },
  {
    path: /:streamGenerateContent/,
    protocol: geminiProtocol,
    getTools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
    getResults: ({ contents }) =>
      contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
  },
];

/**
 * A model on loopback. `chooseCall(results)` gets the JSON of each tool result so far, and returns `[tool, input]`, or
 * undefined to end the turn. The server is also the clients' proxy, which refuses every tunnel.
 */
export async function serveMockModel(chooseCall) {
  const model = { results: [] };
  const handleRequest = async (request, response) => {
    const { protocol, getTools, getResults } = PROTOCOLS.find(({ path }) => path.test(request.url)) ?? {};
    if (!protocol || request.method !== 'POST') return void response.writeHead(404).end();
    const body = JSON.parse(await text(request));
    const tools = getTools(body);
    // A request without our tools is the client's own, such as one for a title.
    const hasTools = tools.some(({ name }) => name?.endsWith('artifacts_read'));
    if (hasTools) model.results = getResults(body).map((result) => JSON.stringify(result));
    const [toolName, input] = (hasTools && chooseCall(model.results)) || [];
    const tool = toolName && tools.find(({ name }) => name?.replace(/^mcp_+webgpu.os_+/, '') === toolName);
    const id = crypto.randomUUID().slice(0, 8);
    const calls = tool ? [{ id: `call_${id}`, name: tool.name, arguments: JSON.stringify(input) }] : [];
    const reply = {
      id,
      model: body.model,
      thinking: 'Next.',
      signature: id,
      text: tool ? '' : 'Done.',
      calls,
    };
    const { content, ending } = protocol.createEvents({ ...reply, inputTokens: 10, outputTokens: 10 }, body);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of [...content, ...ending]) {
      // Codex requires these fields of the Responses API.
      if (event.item)
        Object.assign(event.item, {
          namespace: tool?.namespace,
          summary: [],
          role: 'assistant',
          content: [],
        });
      if (event.response) Object.assign(event.response, { id, usage: undefined });
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  };
  const server = createServer((request, response) => void handleRequest(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}

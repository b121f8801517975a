// Hosts server-everything on loopback, since its own entry listens on every interface. It prints its port.
import { createServer } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer as createEverythingServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';

const sessions = new Map();

async function handleRequest(request, response) {
  let transport = sessions.get(request.headers['mcp-session-id']);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await createEverythingServer().server.connect(transport);
  }
  await transport.handleRequest(request, response);
}

const server = createServer((request, response) => void handleRequest(request, response));
server.listen(0, '127.0.0.1', () => console.log(server.address().port));

export { mcpServer, OutsideAgents } from '../../plugins/mcp/index.ts';

import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { version } from '../../package.json';
import type { ToolDescription, ToolResult } from '../agents/runtime';

/** The tools of one caller. */
export interface Toolset {
  list(): Promise<ToolDescription[]>;
  call(name: string, args: unknown, signal: AbortSignal): Promise<ToolResult>;
}

// Over HTTP each request has a server of its own, and each would build one of these.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** The operations check their own arguments, so the SDK is given no schemas to enforce. */
export function createMcpServer(tools: Toolset): McpServer {
  const mcp = new McpServer({ name: 'tower', version }, { capabilities: { tools: {} }, jsonSchemaValidator });
  mcp.server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: await tools.list() }));
  mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const { text, isError } = await tools.call(params.name, params.arguments, signal);
    return { content: [{ type: 'text', text }], isError };
  });
  return mcp;
}

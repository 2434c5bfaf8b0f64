import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { version } from '../../package.json';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import type { OnProgress } from '../platform/waiting';

/** The tools of one caller. */
export interface Toolset {
  list(): Promise<ToolDescription[]>;
  call(name: string, args: unknown, signal: AbortSignal, onProgress?: OnProgress): Promise<ToolResult>;
}

// Over HTTP each request has a server of its own, and each would build one of these.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** The operations check their own arguments, so the SDK is given no schemas to enforce. */
export function createMcpServer(tools: Toolset): McpServer {
  const mcp = new McpServer({ name: 'tower', version }, { capabilities: { tools: {} }, jsonSchemaValidator });
  mcp.server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: await tools.list() }));
  mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const onProgress = (message: string): void => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++progress, message };
      // The client may have gone, and the call goes on without it.
      sendNotification({ method: 'notifications/progress', params: notice }).catch(() => undefined);
    };
    const { text, isError } = await tools.call(params.name, params.arguments, signal, onProgress);
    return { content: [{ type: 'text', text }], isError };
  });
  return mcp;
}

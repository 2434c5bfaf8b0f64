import { once } from 'node:events';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import type { Exchange } from './exchange';
import { createMcpServer, type Toolset } from './mcp';
import { LOOPBACK } from './record';

/** Serves one MCP request and keeps nothing, so a client need not notice that the host has changed. */
export async function answerMcp(
  { request, response, body, callerLeft }: Exchange,
  tools: Toolset,
): Promise<void> {
  // The answer is always JSON, so a plain client need not say that it could take a stream.
  const headers = new Headers({
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  });
  const protocol = request.headers['mcp-protocol-version'];
  if (typeof protocol === 'string') headers.set('mcp-protocol-version', protocol);

  const server = createMcpServer(tools);
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    if (callerLeft.aborted) return;
    const question = new Request(`http://${LOOPBACK}/mcp`, { method: 'POST', headers });
    const answer = await Promise.race([
      transport.handleRequest(question, { parsedBody: body }),
      once(callerLeft, 'abort').then(() => undefined),
    ]);
    if (answer) {
      response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
    }
  } finally {
    await server.close();
  }
}

import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  isInitializeRequest,
  isJSONRPCNotification,
  isJSONRPCRequest,
  type JSONRPCNotification,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { settlesBeforeAbort } from '../platform/waiting';
import type { Exchange } from './exchange';
import { serveTools, type Toolset } from './mcp';
import { LOOPBACK } from './record';

const SESSION_HEADER = 'mcp-session-id';
const STREAM = 'text/event-stream';
/** The code that JSON-RPC servers commonly give a cancelled request. */
const REQUEST_CANCELLED = -32800;

interface RunningCall {
  key: string;
  cancel(notice: JSONRPCNotification): void;
}

/** `/mcp`. It keeps nothing but the calls that are running, so a client need not notice that the host has changed. */
export class McpRoute {
  private readonly running = new Set<RunningCall>();

  async answer(exchange: Exchange, tools: Toolset): Promise<void> {
    const { request, response, body, callerLeft } = exchange;
    this.passOnCancellations(exchange);
    // The id only tells apart the clients that share a token. It is never checked, so it outlasts the host.
    if (isInitializeRequest(body)) response.setHeader(SESSION_HEADER, randomUUID());

    const progressToken = CallToolRequestSchema.safeParse(body).data?.params._meta?.progressToken;
    const streams = progressToken !== undefined && acceptsStream(request);
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: !streams });
    const server = await serveTools(tools, transport);
    const cancelled = new AbortController();
    const id = isJSONRPCRequest(body) ? body.id : undefined;
    const call: RunningCall = {
      key: keyOf(exchange, id),
      cancel(notice) {
        transport.onmessage?.(notice);
        cancelled.abort();
      },
    };
    if (id !== undefined) this.running.add(call);
    try {
      if (callerLeft.aborted) return;
      const sending = transport
        .handleRequest(asWebRequest(request), { parsedBody: body })
        .then((answer) => send(answer, response));
      if (await settlesBeforeAbort(sending, AbortSignal.any([callerLeft, cancelled.signal]))) await sending;
      else if (cancelled.signal.aborted) endUnanswered(exchange, id);
    } finally {
      this.running.delete(call);
      await server.close();
    }
  }

  private passOnCancellations(exchange: Exchange): void {
    for (const notice of [exchange.body].flat().filter(isJSONRPCNotification)) {
      const id = CancelledNotificationSchema.safeParse(notice).data?.params.requestId;
      const [call, twin] = [...this.running].filter(({ key }) => key === keyOf(exchange, id));
      // Clients that share a token and keep no session can use the same id. Then nobody knows which is meant.
      if (!twin) call?.cancel(notice);
    }
  }
}

/** Each client counts its own requests, so an id alone names no call. */
function keyOf({ caller, request }: Exchange, id: RequestId | undefined): string {
  return JSON.stringify([caller.role, caller.name, request.headers[SESSION_HEADER], id]);
}

function acceptsStream({ headers }: IncomingMessage): boolean {
  return headers.accept?.toLowerCase().includes(STREAM) ?? false;
}

/** The SDK wants every client to accept a stream, which a plain one need not say here. */
function asWebRequest(request: IncomingMessage): Request {
  const headers = new Headers({ accept: `application/json, ${STREAM}`, 'content-type': 'application/json' });
  const protocol = request.headers['mcp-protocol-version'];
  if (typeof protocol === 'string') headers.set('mcp-protocol-version', protocol);
  return new Request(`http://${LOOPBACK}/mcp`, { method: 'POST', headers });
}

async function send(answer: Response, response: ServerResponse): Promise<void> {
  if (response.writableEnded) return;
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
  const isOpen = (): boolean => !response.writableEnded;
  for await (const chunk of answer.body ?? []) if (isOpen()) response.write(chunk);
  response.end();
}

/** A cancelled request is owed no answer. Only a stream can end without one. */
function endUnanswered({ request, response }: Exchange, id: RequestId | undefined): void {
  if (response.headersSent) response.end();
  else if (acceptsStream(request)) response.writeHead(200, { 'content-type': STREAM }).end();
  else {
    const error = { code: REQUEST_CANCELLED, message: 'The request was cancelled.' };
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, error }));
  }
}

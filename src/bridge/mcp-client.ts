import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import type { ToolResult } from '../agents/runtime';
import { CodedError } from '../platform/errors';
import { whenAborted } from '../platform/events';
import type { Waiter } from '../platform/waiting';
import { CANCELLATION } from '../tower/calls/jobs';
import type { McpTool } from '../tower/tools';
import { type Access, lostContact, send } from './request';
import { withGrace } from './silence';

// How `tower mcp` hands requests to the host. The SDK's client would not say whether a failed one had arrived.

const objectSchema = z.looseObject({ type: z.literal('object') });
const listSchema = z.object({
  tools: z.array(z.looseObject({ name: z.string(), description: z.string(), inputSchema: objectSchema })),
});
const resultSchema = z.object({ content: z.tuple([z.object({ text: z.string() })]), isError: z.boolean() });
const messageSchema = z.object({
  params: z.object({ message: z.string() }).optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

/** Undefined where the host has gone. */
export async function listOverMcp(access: Access): Promise<McpTool[] | undefined> {
  return listSchema.optional().parse(await askOverMcp(access, 'tools/list', {}))?.tools;
}

/** Undefined where the host has gone, and certainly did not get the call. */
export async function callOverMcp(
  access: Access,
  name: string,
  args: unknown,
  waiter: Waiter,
): Promise<ToolResult | undefined> {
  const params = { name, arguments: args, _meta: { progressToken: 1 } };
  const result = resultSchema.optional().parse(await askOverMcp(access, 'tools/call', params, waiter));
  return result && { text: result.content[0].text, isError: result.isError };
}

async function askOverMcp(
  access: Access,
  method: string,
  params: object,
  { signal, onProgress }: Waiter = {},
): Promise<unknown> {
  const id = randomUUID();
  const hangUp = new AbortController();
  const leave = async (): Promise<void> => {
    const notice = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } };
    // The host knows a call only while its connection is open, so the cancellation goes first.
    if (signal?.reason === CANCELLATION) {
      const sent = await withGrace(signal, (grace) => send(access, '/mcp', notice, grace)).catch(
        () => undefined,
      );
      sent?.resume();
    }
    hangUp.abort();
  };
  const stopListening = whenAborted(signal, () => void leave());
  try {
    const response = await send(access, '/mcp', { jsonrpc: '2.0', id, method, params }, hangUp.signal);
    return response && (await readResult(response, onProgress));
  } catch (error) {
    throw error instanceof CodedError ? error : lostContact(error, signal);
  } finally {
    stopListening();
  }
}

/** The answer is one line of JSON, or an event stream with one message to a `data:` line. */
async function readResult(response: IncomingMessage, onProgress: Waiter['onProgress']): Promise<unknown> {
  for await (const line of createInterface({ input: response })) {
    const json = line.replace(/^data: /, '');
    if (!json.startsWith('{')) continue;
    const { params, result, error } = messageSchema.parse(JSON.parse(json));
    if (error) throw new CodedError('invalid-argument', `The host refused the request: ${error.message}`);
    if (result !== undefined) return result;
    if (params) onProgress?.(params.message);
  }
  throw new Error('the answer broke off');
}

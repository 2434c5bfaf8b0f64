import { randomUUID } from 'node:crypto';
import { type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import { CodedError, ERROR_CODES, type ErrorCode, hasErrno, messageOf, NEEDS } from '../platform/errors';
import { whenAborted } from '../platform/events';
import { step, type Step } from '../platform/remedy';
import type { Result } from '../tower/calls/operation';
import { REPAIR } from '../tower/model/steps';
import type { HostLink } from '../tower/tower';
import { probe } from './probe';
import { type HostRecord, readRecord } from './record';

/** A host, and the token to show it: the tower's from `findHost`, or an agent's own. */
export type Access = Pick<HostRecord, 'url' | 'token'>;

const errorSchema = z.object({
  code: z.custom<ErrorCode>((code) => typeof code === 'string' && code in ERROR_CODES).catch('tool-internal'),
  message: z.string(),
  steps: z.array(z.custom<Step>()).optional(),
  needs: z.enum(NEEDS).optional().catch(undefined),
});
const eventSchema = z.object({
  progress: z.string().optional(),
  result: z.looseObject({ ok: z.boolean() }).optional(),
  error: errorSchema.optional(),
});
const toolListSchema = z.object({
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string(),
      inputSchema: z.looseObject({ type: z.literal('object') }),
    }),
  ),
});
const toolResultSchema = z.object({ text: z.string(), isError: z.boolean() });

/** The running host, once it has proved that it is one. */
export async function findHost(stateDir: string): Promise<HostRecord | undefined> {
  const record = await readRecord(stateDir);
  return record && (await probe(record)) === 'answering' ? record : undefined;
}

/** `leaving` says that this process is about to exit: it stops listening, and its calls go on in the host. */
export function hostLink(stateDir: string, leaving?: AbortSignal): HostLink {
  return {
    async outdatedHost() {
      const record = await readRecord(stateDir);
      const isOutdated = record && record.stateVersion === undefined && (await probe(record)) !== 'gone';
      return isOutdated ? record.pid : undefined;
    },
    async call(name, args, caller, { signal, onProgress }) {
      const host = await findHost(stateDir);
      if (!host) return undefined;
      const id = randomUUID();
      // Only a click in the host's own window counts as the editor.
      const role = caller.role === 'editor' ? 'terminal' : caller.role;
      const body = {
        id,
        name,
        arguments: args,
        caller: { ...caller, role },
        cancelled: signal?.aborted,
        unworded: true,
        // An agent must not choose the PATH of the checks that judge it.
        environment: caller.role === 'terminal' ? process.env : undefined,
      };
      const response = await send(host, '/call', body, leaving);
      if (!response) return undefined;

      // If the host cannot hear this, the call's own stream breaks too, and reports it.
      const cancel = (): void => void ask(host, '/cancel', { id }).catch(() => undefined);
      const stopListening = whenAborted(signal, cancel);
      try {
        return await follow(response, onProgress);
      } catch (error) {
        throw error instanceof CodedError ? error : lostContact(error, leaving);
      } finally {
        stopListening();
      }
    },
  };
}

/** Undefined where the host has gone. */
export async function listHostTools(access: Access): Promise<ToolDescription[] | undefined> {
  return toolListSchema.optional().parse(await ask(access, '/tools'))?.tools;
}

/** Undefined where the host has gone, and certainly did not get the call. */
export async function callHostTool(
  access: Access,
  name: string,
  args: unknown,
  signal?: AbortSignal,
): Promise<ToolResult | undefined> {
  return toolResultSchema.optional().parse(await ask(access, '/tools', { name, arguments: args }, signal));
}

/** The resolved configuration. Undefined where the host has gone. */
export function readHostConfig(access: Access): Promise<unknown> {
  return ask(access, '/config');
}

async function follow(response: IncomingMessage, onProgress?: (text: string) => void): Promise<Result> {
  for await (const line of createInterface({ input: response })) {
    const { progress, result, error } = eventSchema.parse(JSON.parse(line));
    if (result) return result;
    if (error) throw new CodedError(error.code, error.message, { steps: error.steps, needs: error.needs });
    if (progress !== undefined) onProgress?.(progress);
  }
  throw new Error('the answer broke off');
}

async function ask(access: Access, path: string, body?: object, signal?: AbortSignal): Promise<unknown> {
  const response = await send(access, path, body, signal);
  return response && json(response).catch((error: unknown) => Promise.reject(lostContact(error, signal)));
}

/** Undefined only where the request was certainly not acted on, so that it may be run elsewhere. */
async function send(
  { url, token }: Access,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<IncomingMessage | undefined> {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await new Promise<IncomingMessage | undefined>((resolve, reject) => {
    // On a reused connection, a reset would not tell whether the host had got the request.
    request(url + path, { method: body ? 'POST' : 'GET', headers, agent: false, signal }, resolve)
      .on('error', (error) =>
        hasErrno(error, 'ECONNREFUSED') ? resolve(undefined) : reject(lostContact(error, signal)),
      )
      .end(body && JSON.stringify(body));
  });
  if (!response || response.statusCode === 200) return response;
  const { error } = z.object({ error: errorSchema }).parse(await json(response));
  if (response.statusCode === 503) return undefined;
  throw new CodedError(error.code, error.message);
}

function lostContact(cause: unknown, leaving?: AbortSignal): CodedError {
  if (leaving?.aborted) {
    const message = 'Stopped waiting. The operation goes on in the host; ask again to follow it.';
    return new CodedError('spawn-unavailable', message, { cause });
  }
  return new CodedError(
    'spawn-unavailable',
    `The host went away during the call (${messageOf(cause)}), so it may be done in part or in full.`,
    { cause, steps: [REPAIR, step('Look at the missions before you try again.', 'status')] },
  );
}

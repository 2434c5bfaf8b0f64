import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { CodedError, ERROR_CODES, type ErrorCode, hasErrno, messageOf, NEEDS } from '../platform/errors';
import { step, type Step } from '../platform/remedy';
import { REPAIR } from '../tower/model/steps';
import type { HostRecord } from './record';

/** A host, and the token to show it: the tower's from `findHost`, or an agent's own. */
export type Access = Pick<HostRecord, 'url' | 'token'>;

export const errorSchema = z.object({
  code: z.custom<ErrorCode>((code) => typeof code === 'string' && code in ERROR_CODES).catch('tool-internal'),
  message: z.string(),
  steps: z.array(z.custom<Step>()).optional(),
  needs: z.enum(NEEDS).optional().catch(undefined),
});

export async function ask(
  access: Access,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<unknown> {
  const response = await send(access, path, body, signal);
  return response && json(response).catch((error: unknown) => Promise.reject(lostContact(error, signal)));
}

/** Undefined only where the request was certainly not acted on, so that it may be run elsewhere. */
export async function send(
  { url, token }: Access,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<IncomingMessage | undefined> {
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const response = await new Promise<IncomingMessage | undefined>((resolve, reject) => {
    // On a reused connection, a reset would not tell whether the host had got the request.
    request(url + path, { method: body ? 'POST' : 'GET', headers, agent: false, signal }, resolve)
      .on('error', (error) =>
        hasErrno(error, 'ECONNREFUSED') ? resolve(undefined) : reject(lostContact(error, signal)),
      )
      .end(body && JSON.stringify(body));
  });
  if (!response || response.statusCode === 200 || response.statusCode === 202) return response;
  const { error } = z.object({ error: errorSchema }).parse(await json(response));
  if (response.statusCode === 503) return undefined;
  throw new CodedError(error.code, error.message);
}

export function lostContact(cause: unknown, leaving?: AbortSignal): CodedError {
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

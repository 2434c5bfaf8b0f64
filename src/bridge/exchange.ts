import type { IncomingMessage, ServerResponse } from 'node:http';
import * as z from 'zod';
import type { Caller } from '../tower/model/callers';
import { malformed } from './guards';

/** A request that has passed the guards. */
export interface Exchange {
  caller: Caller;
  body: unknown;
  request: IncomingMessage;
  response: ServerResponse;
  callerLeft: AbortSignal;
}

/** Gives the JSON to answer with, or nothing where it has written the response itself. */
export type Handler = (exchange: Exchange) => object | Promise<object | undefined>;

export function parseBody<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  throw malformed(`The body does not fit this route.\n${z.prettifyError(parsed.error)}`);
}

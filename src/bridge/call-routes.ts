import * as z from 'zod';
import { toCodedError } from '../platform/errors';
import { ROLES } from '../tower/model/callers';
import { TOOL_VOICE } from '../tower/tools';
import type { CallOptions, Tower } from '../tower/tower';
import { type Exchange, parseBody } from './exchange';

const cancelSchema = z.object({ id: z.string() });
const callSchema = cancelSchema.extend({
  name: z.string(),
  arguments: z.unknown().optional(),
  caller: z.object({
    role: z.enum(ROLES).exclude(['editor']),
    name: z.string(),
    missionId: z.string().optional(),
  }),
  /** The caller cancelled while the call was on its way. */
  cancelled: z.boolean().optional(),
  /** The caller words phrases and remedies itself. */
  unworded: z.boolean().optional(),
  /** Checks and set-up start from it, so that they give the same result with a host as without. */
  environment: z.record(z.string(), z.string()).optional(),
});

const MOST_UNATTENDED = 100;

/** `/call` and `/cancel`, by which other processes hand their calls to the host. */
export class CallRoutes {
  private readonly cancellations = new Map<string, AbortController>();
  /**
   * Calls that have not come yet, or whose caller has left. A host that wakes from a freeze reads a call,
   * its cancellation and its caller's departure in any order.
   */
  private readonly unattended = new Map<string, AbortController>();

  constructor(private readonly tower: Tower) {}

  /** Answers with lines of JSON: any number of `{progress}`, then `{result}` or `{error}`. */
  async call({ body, response, callerLeft }: Exchange): Promise<undefined> {
    const {
      id,
      name,
      arguments: args,
      caller,
      cancelled,
      unworded,
      environment,
    } = parseBody(callSchema, body);
    const cancellation = this.unattended.get(id) ?? new AbortController();
    this.unattended.delete(id);
    if (cancelled) cancellation.abort();
    this.cancellations.set(id, cancellation);

    response.writeHead(200, { 'content-type': 'application/x-ndjson' }).flushHeaders();
    const send = (event: object): void => void response.write(jsonLine(event));
    const options: CallOptions = {
      signal: cancellation.signal,
      leaving: callerLeft,
      onProgress: (progress, kind) => send({ progress, ...(kind === 'wait' ? { waiting: true } : kind) }),
      voice: TOOL_VOICE,
      environment,
    };
    try {
      send({ result: await this.tower[unworded ? 'callUnworded' : 'call'](name, args, caller, options) });
    } catch (cause) {
      const error = toCodedError(cause);
      const { code, detail, steps, needs } = error;
      send({ error: unworded ? { code, message: detail, steps, needs } : error });
    } finally {
      this.cancellations.delete(id);
      if (callerLeft.aborted) this.remember(id, cancellation);
      response.end();
    }
    return undefined;
  }

  cancel({ body }: Exchange): object {
    const { id } = parseBody(cancelSchema, body);
    const cancellation = this.cancellations.get(id) ?? this.unattended.get(id);
    (cancellation ?? this.remember(id, new AbortController())).abort();
    return { ok: true, wasRunning: this.cancellations.has(id) };
  }

  private remember(id: string, cancellation: AbortController): AbortController {
    this.unattended.set(id, cancellation);
    for (const old of [...this.unattended.keys()].slice(0, -MOST_UNATTENDED)) this.unattended.delete(old);
    return cancellation;
  }
}

/** JSON leaves U+2028 and U+2029 as they are, and some line readers end a line at them. */
function jsonLine(value: object): string {
  return `${JSON.stringify(value).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

import * as z from 'zod';
import { toCodedError } from '../platform/errors';
import { ROLES } from '../tower/model/callers';
import type { Tower } from '../tower/tower';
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
});

type Request = z.output<typeof callSchema>;

interface RunningCall {
  /** Equal for calls that ask the same for the same caller. */
  key: string;
  cancellation: AbortController;
  progress?: string;
  follower?: { id: string; send(event: object): void; end(): void };
}

/**
 * The calls that other processes have handed to the host. One whose caller vanishes goes on, and whoever
 * asks the same while it runs follows it from there.
 */
export class ForwardedCalls {
  private readonly running = new Set<RunningCall>();

  constructor(private readonly tower: Tower) {}

  /** Answers with lines of JSON: any number of `{progress}`, then `{result}` or `{error}`. */
  async run({ body, response, callerLeft }: Exchange): Promise<undefined> {
    const request = parseBody(callSchema, body);
    const key = JSON.stringify([request.caller, request.name, request.arguments]);
    const orphan = [...this.running].find((call) => call.key === key && !call.follower);
    const call: RunningCall = orphan ?? { key, cancellation: new AbortController() };

    response.writeHead(200, { 'content-type': 'application/x-ndjson' }).flushHeaders();
    call.follower = {
      id: request.id,
      send: (event) => response.write(jsonLine(event)),
      end: () => response.end(),
    };
    callerLeft.addEventListener('abort', () => (call.follower = undefined));
    if (request.cancelled) call.cancellation.abort();
    if (call.progress !== undefined) call.follower.send({ progress: call.progress });
    if (!orphan) await this.carryOut(call, request);
    return undefined;
  }

  cancel({ body }: Exchange): object {
    const { id } = parseBody(cancelSchema, body);
    const call = [...this.running].find(({ follower }) => follower?.id === id);
    call?.cancellation.abort();
    return { ok: true, wasRunning: call !== undefined };
  }

  private async carryOut(call: RunningCall, { name, arguments: args, caller }: Request): Promise<void> {
    const onProgress = (progress: string): void => {
      call.progress = progress;
      call.follower?.send({ progress });
    };
    this.running.add(call);
    try {
      const result = await this.tower.call(name, args, caller, {
        signal: call.cancellation.signal,
        onProgress,
      });
      call.follower?.send({ result });
    } catch (error) {
      const { code, message } = toCodedError(error);
      call.follower?.send({ error: { code, message } });
    } finally {
      this.running.delete(call);
      call.follower?.end();
      call.follower = undefined;
    }
  }
}

/** JSON leaves U+2028 and U+2029 as they are, and some line readers end a line at them. */
function jsonLine(value: object): string {
  return `${JSON.stringify(value).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

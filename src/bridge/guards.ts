import type { IncomingMessage } from 'node:http';
import { CodedError, type ErrorCode, messageOf } from '../platform/errors';
import { LIMITS, nestsTooDeep } from '../platform/limits';
import { decodeText } from '../platform/text';

/** A request that is turned away before anything has run. */
export class HttpError extends CodedError {
  constructor(
    readonly status: number,
    code: ErrorCode,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(code, message);
  }
}

const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** Keeps web pages out, also those whose name has been pointed at this machine. */
export function assertLocal({ headers: { host = '', origin } }: IncomingMessage): void {
  if (!LOOPBACK_HOST.test(host)) {
    throw new HttpError(403, 'not-authorized', 'The Host is not loopback. Use the url in bridge.json.');
  }
  if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`) {
    throw new HttpError(403, 'not-authorized', 'The Origin is foreign. Web pages may not call the bridge.');
  }
}

export function bearerToken({ headers }: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

export async function readJson(request: IncomingMessage): Promise<unknown> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new HttpError(415, 'invalid-argument', 'Send the body with Content-Type: application/json.');
  }
  const body = parseJson(await readBody(request));
  if (nestsTooDeep(body)) {
    throw malformed(`The body is nested deeper than the limit of ${LIMITS.jsonDepth}. Flatten it.`);
  }
  return body;
}

export function malformed(message: string): HttpError {
  return new HttpError(400, 'invalid-argument', message);
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const assertFits = (bytes: number): void => {
    if (bytes > LIMITS.requestBytes) {
      throw new HttpError(413, 'invalid-argument', 'The body is over the limit of 4 MiB. Send less at once.');
    }
  };
  assertFits(Number(request.headers['content-length'] ?? 0));
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    assertFits((size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(decodeText(bytes));
  } catch (error) {
    throw malformed(`The body is not JSON (${messageOf(error)}). Correct it and send it again.`);
  }
}

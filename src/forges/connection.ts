import { LRUCache } from 'lru-cache';
import type * as z from 'zod';
import { steadyTime } from '../platform/clock';
import { whenAborted } from '../platform/events';
import { printable } from '../platform/text';
import { type ForgeAddress, isLoopback } from './address';
import { dateOf, garbled, rateLimited, rejected, saidIn, unreachable, waitAskedBy } from './failures';
import { digest } from './memory';
import type { Token } from './tokens';

export interface Reply {
  /** JSON, or nothing. */
  text: string;
  headers: Headers;
}

export interface Sending {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
}

interface Received extends Reply {
  status: number;
  /** The body was longer than the limit, and `text` is its end. */
  isCut: boolean;
}

const TIMEOUT_MS = 30_000;
const MAX_REPLY_BYTES = 16 * 2 ** 20;
const MAX_LOG_BYTES = 64 * 2 ** 10;
/** Against a list that never ends. */
export const MAX_PAGES = 100;

const replies = new LRUCache<string, Reply>({
  maxSize: 2 * MAX_REPLY_BYTES,
  sizeCalculation: ({ text }) => text.length + 4096,
});
/** By account, the steady time at which a rate limit ends. */
const limitEnds = new LRUCache<string, number>({ max: 50 });

/** Every request to a forge goes through here: its token, deadline, rate limit and ETag. */
export class Connection {
  requests = 0;
  /** Starts a key for what is remembered of this repository. Another token may see other things. */
  readonly key: string;
  private readonly account: string;

  constructor(
    readonly address: ForgeAddress,
    private readonly token: Token,
    private readonly signal: AbortSignal,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {
    this.account = digest(address.api, token.value);
    this.key = `${this.account} ${address.owner}/${address.repo}`;
  }

  /** Fails unless the forge answers with a success. A reply that has not changed comes from memory. */
  async send(url: string, { method = 'GET', headers, body }: Sending = {}): Promise<Reply> {
    const key = `${this.account} ${url}`;
    const known = method === 'GET' ? replies.get(key) : undefined;
    const condition = known && { 'if-none-match': known.headers.get('etag') ?? '' };
    const reply = await this.signed(url, { method, body, headers: { ...headers, ...condition } });
    if (known && reply.status === 304) {
      const renewed = new Headers(known.headers);
      renewed.set('date', new Date(dateOf(reply.headers)).toUTCString());
      // A page that is the same may have got a successor.
      const link = reply.headers.get('link');
      if (link) renewed.set('link', link);
      return { text: known.text, headers: renewed };
    }
    if (reply.status >= 300) throw this.rejection(reply);
    if (reply.isCut) throw garbled(this.address, 'its reply is too large');
    if (reply.text !== '' && typeof jsonIn(reply.text) !== 'object') {
      throw garbled(this.address, 'its reply is not JSON');
    }
    this.token.accepted();
    if (method === 'GET' && reply.headers.has('etag') && !isFullPage(url, reply)) replies.set(key, reply);
    return reply;
  }

  /** The end of a log that the forge redirects to. That request goes without the token. */
  async log(url: string, headers: Sending['headers']): Promise<string | undefined> {
    const pointer = await this.signed(url, { headers });
    const location = pointer.headers.get('location');
    if (pointer.status >= 400) throw this.rejection(pointer);
    if (!location || !URL.canParse(location, url)) return undefined;
    const target = new URL(location, url);
    const api = new URL(this.address.api);
    const isNear = target.origin === api.origin || [target, api].every((each) => isLoopback(each.hostname));
    if (target.protocol !== 'https:' && !isNear) return undefined;
    const log = await this.exchange(target.href, {}, MAX_LOG_BYTES);
    if (log.status !== 200) return undefined;
    // The cut falls inside a line, and maybe inside a secret.
    return printable(log.isCut ? `…${log.text.replace(/^\S*/, '')}` : log.text);
  }

  parse<T>(schema: z.ZodType<T>, data: unknown): T {
    const result = schema.safeParse(data);
    if (result.success) return result.data;
    const field = result.error.issues[0]?.path.join('.');
    throw garbled(this.address, field ? `its reply has no valid \`${field}\`` : 'its reply has another form');
  }

  private async signed(url: string, sending: Sending): Promise<Received> {
    // The address of a next page comes from a reply.
    if (!URL.canParse(url) || !new URL(url).href.startsWith(`${this.address.api}/`)) {
      throw garbled(this.address, 'it points to a page at another address');
    }
    const left = (limitEnds.get(this.account) ?? 0) - steadyTime();
    if (left > 0) throw rateLimited(this.address, Math.ceil(left));

    const headers = {
      ...sending.headers,
      'user-agent': 'tower-scout',
      authorization: `token ${this.token.value}`,
    };
    const reply = await this.exchange(url, { ...sending, headers }, MAX_REPLY_BYTES);
    const isRefused = reply.status === 403 || reply.status === 429;
    const wait = waitAskedBy({ ...reply, said: isRefused ? saidIn(jsonIn(reply.text)) : '' });
    // The last request that the limit allows succeeds, and already says when the next may come.
    if (wait !== undefined) limitEnds.set(this.account, steadyTime() + wait);
    if (wait !== undefined && isRefused) throw rateLimited(this.address, wait);
    return reply;
  }

  private rejection({ status, headers, text }: Received): Error {
    const error = rejected(this.address, this.token.source, { status, headers, said: saidIn(jsonIn(text)) });
    if (error.code === 'forge-sign-in') {
      this.token.refused();
      error.onTolerated = () => this.token.accepted();
    }
    return error;
  }

  private async exchange(url: string, sending: Sending, maxBytes: number): Promise<Received> {
    const stop = new AbortController();
    const late = new Error(`it took longer than ${this.timeoutMs / 1000} s`);
    const deadline = setTimeout(() => stop.abort(late), this.timeoutMs);
    const stopListening = whenAborted(this.signal, () => stop.abort(new Error('the call was cancelled')));
    try {
      this.requests += 1;
      const response = await fetch(url, { ...sending, redirect: 'manual', signal: stop.signal });
      const { text, isCut } = await endOf(response, maxBytes);
      return { status: response.status, headers: response.headers, text: this.withoutToken(text), isCut };
    } catch (error) {
      throw unreachable(this.address, error);
    } finally {
      clearTimeout(deadline);
      stopListening();
    }
  }

  /** A forge may quote the token in an error, and a log or a comment may hold it. No real one is short. */
  private withoutToken(text: string): string {
    return this.token.value.length < 12 ? text : text.replaceAll(this.token.value, '***');
  }
}

/** Undefined for text that is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function endOf({ body }: Response, maxBytes: number): Promise<{ text: string; isCut: boolean }> {
  const chunks: Uint8Array[] = [];
  let [kept, total] = [0, 0];
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    kept += chunk.length;
    total += chunk.length;
    while (kept - (chunks[0]?.length ?? 0) >= maxBytes) kept -= chunks.shift()?.length ?? 0;
  }
  return { text: Buffer.concat(chunks).subarray(-maxBytes).toString(), isCut: total > maxBytes };
}

/** A last page that is full keeps its ETag when the list grows, so a 304 would hide the new page. */
function isFullPage(url: string, { text, headers }: Reply): boolean {
  if (headers.get('link')?.includes('rel="next"')) return false;
  const data = jsonIn(text);
  return Array.isArray(data) && data.length === Number(new URL(url).searchParams.get('per_page') ?? NaN);
}

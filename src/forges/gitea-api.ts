import type * as z from 'zod';
import { type Connection, jsonIn, MAX_PAGES } from './connection';
import { dateOf, garbled, onStatus } from './failures';

/** The most that a server gives by default. It may be set to give fewer. */
const PAGE_SIZE = '50';

type Query = Record<string, string>;

/** Gitea's REST API on a `Connection`. A path is below the repository's. */
export class GiteaApi {
  constructor(private readonly connection: Connection) {}

  async get<T>(
    path: string,
    query: Query,
    schema: z.ZodType<T>,
  ): Promise<{ data: T; at: number; total: number }> {
    const search = new URLSearchParams(query).toString();
    const { text, headers } = await this.connection.send(this.url(search ? `${path}?${search}` : path));
    const total = Number(headers.get('x-total-count') ?? Infinity);
    return { data: this.connection.parse(schema, jsonIn(text)), at: dateOf(headers), total };
  }

  /** Counts the pages itself. Not every list has links, and those name the server's own idea of its address. */
  async *pages<T>(
    path: string,
    query: Query,
    schema: z.ZodType<T[]>,
  ): AsyncGenerator<{ data: T[]; at: number }> {
    let seen = 0;
    for (let page = 1; page <= MAX_PAGES; page += 1) {
      const reply = await this.get(path, { ...query, limit: PAGE_SIZE, page: `${page}` }, schema);
      yield reply;
      seen += reply.data.length;
      if (reply.data.length === 0 || seen >= reply.total) return;
    }
    throw garbled(this.connection.address, 'its list does not end');
  }

  async list<T>(path: string, schema: z.ZodType<T[]>): Promise<T[]> {
    const items: T[] = [];
    for await (const { data } of this.pages(path, {}, schema)) items.push(...data);
    return items;
  }

  async write<T>(
    method: string,
    path: string,
    body: object,
    schema: z.ZodType<T>,
  ): Promise<{ data: T; at: number }> {
    const sending = { method, body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
    const { text, headers } = await this.connection.send(this.url(path), sending);
    return { data: this.connection.parse(schema, jsonIn(text)), at: dateOf(headers) };
  }

  /** False also where the token may not ask. */
  isInTeam(team: number, user: string): Promise<boolean> {
    const url = `${this.connection.address.api}/teams/${team}/members/${encodeURIComponent(user)}`;
    return this.connection.send(url).then(() => true, onStatus([403, 404], false));
  }

  private url(path: string): string {
    const { api, owner, repo } = this.connection.address;
    return `${api}/repos/${owner}/${repo}${path}`;
  }
}

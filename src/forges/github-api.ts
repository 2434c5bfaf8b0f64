import { Octokit } from '@octokit/core';
import { composePaginateRest } from '@octokit/plugin-paginate-rest';
import type * as z from 'zod';
import { type Connection, MAX_PAGES, type Sending } from './connection';
import { dateOf, garbled } from './failures';
import { ForgeError } from './forge';

const HEADERS = { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' };
const REPOSITORY = '/repos/{owner}/{repo}';

type Parameters = Record<string, string | number>;

/** Octokit on a `Connection`. A route is a method and a path below the repository's. */
export class GitHubApi {
  private readonly octokit: Octokit;

  constructor(private readonly connection: Connection) {
    const fetch = async (url: string, { method, headers, body }: Sending): Promise<Response> => {
      const reply = await connection.send(url, { method, body, headers: { ...headers, ...HEADERS } });
      // Octokit would take an empty reply for an empty list.
      if (reply.text === '' || reply.text === 'null') throw garbled(connection.address, 'its reply is empty');
      const response = new Response(reply.text, { headers: reply.headers });
      response.headers.set('content-type', 'application/json');
      // Octokit would warn of it on the console, in the midst of a command's output.
      response.headers.delete('deprecation');
      // Its paging reads the address, which only `fetch` itself can set.
      return Object.defineProperty(response, 'url', { value: url });
    };
    this.octokit = new Octokit({ baseUrl: connection.address.api, request: { fetch } });
  }

  async request<T>(
    route: string,
    parameters: Parameters,
    schema: z.ZodType<T>,
  ): Promise<{ data: T; at: number }> {
    const reply = await this.octokit.request(...this.inRepository(route, parameters)).catch(unwrap);
    return {
      data: this.connection.parse(schema, reply.data),
      at: dateOf(new Headers({ date: reply.headers.date ?? '' })),
    };
  }

  async list<T>(route: string, parameters: Parameters, page: z.ZodType<T[]>): Promise<T[]> {
    const pages: T[][] = [];
    const asked = this.inRepository(route, { ...parameters, per_page: 100 });
    try {
      for await (const { data } of composePaginateRest.iterator(this.octokit, ...asked)) {
        pages.push(this.connection.parse(page, data));
        if (pages.length > MAX_PAGES) throw garbled(this.connection.address, 'its list does not end');
      }
    } catch (error) {
      unwrap(error);
    }
    return pages.flat();
  }

  log(route: string, parameters: Parameters): Promise<string | undefined> {
    const { url } = this.octokit.request.endpoint(...this.inRepository(route, parameters));
    return this.connection.log(url, HEADERS);
  }

  private inRepository(route: string, parameters: Parameters): [string, Parameters] {
    const { owner, repo } = this.connection.address;
    return [route.replace(' ', ` ${REPOSITORY}`), { owner, repo, ...parameters }];
  }
}

/** Octokit wraps whatever its `fetch` throws. */
function unwrap(error: unknown): never {
  throw error instanceof Error && error.cause instanceof ForgeError ? error.cause : error;
}

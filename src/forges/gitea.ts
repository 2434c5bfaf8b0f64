import * as z from 'zod';
import { repositoryAt } from './address';
import type { Connection } from './connection';
import { mergeRefused, onStatus, RejectedError } from './failures';
import type { Branches, Check, Description, Forge, ForgeReview, MergeOrder, PullRequest } from './forge';
import { GiteaApi } from './gitea-api';
import { giteaReviews } from './gitea-reviews';
import {
  changedPulls,
  optionalText,
  pullReply,
  type PullSource,
  readPull,
  type Sighting,
  sighting,
  webAddress,
} from './pulls';

/** Gitea asks git about each one that it lists. */
const RECENT_PULLS = '20';

const giteaPull = pullReply.extend({ comments: z.int().optional(), review_comments: z.int().optional() });
/** One that Gitea fails to load is null. */
const giteaPulls = z.array(giteaPull.nullable());

const statusReply = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: optionalText,
  target_url: optionalText,
});

/** Gitea, and Forgejo, which has the same API. */
export class Gitea implements Forge {
  private readonly api: GiteaApi;
  private readonly pulls: PullSource;

  constructor(private readonly connection: Connection) {
    this.api = new GiteaApi(connection);
    this.pulls = {
      key: connection.key,
      recent: async () => {
        const query = { state: 'all', sort: 'recentupdate', page: '1', limit: RECENT_PULLS };
        const { data, at } = await this.api.get('/pulls', query, giteaPulls);
        return data.flatMap((pull) => (pull ? seen(pull, at) : []));
      },
      one: async (number) => {
        const { data, at } = await this.api.get(`/pulls/${number}`, {}, giteaPull);
        return seen(data, at);
      },
    };
  }

  get requests(): number {
    return this.connection.requests;
  }

  /** `/pulls/{base}/{head}` is of no use here: it gives the first there ever was, though that is closed. */
  async findOpen({ base, head, headRemoteUrl }: Branches): Promise<PullRequest | undefined> {
    const { owner, repo } = repositoryAt(headRemoteUrl);
    const from = `${owner}/${repo}`.toLowerCase();
    for await (const { data, at } of this.api.pages(
      '/pulls',
      { state: 'open', base_branch: base },
      giteaPulls,
    )) {
      const found = data.find(
        (pull) =>
          pull?.base.ref === base &&
          pull.head.ref === head &&
          pull.head.repo?.full_name.toLowerCase() === from,
      );
      if (found) return seen(found, at).pull;
    }
    return undefined;
  }

  async create(branches: Branches, { title, body }: Description): Promise<PullRequest> {
    const { owner } = repositoryAt(branches.headRemoteUrl);
    const isFork = owner.toLowerCase() !== this.connection.address.owner.toLowerCase();
    const proposal = {
      title,
      body,
      base: branches.base,
      head: isFork ? `${owner}:${branches.head}` : branches.head,
    };
    try {
      const { data, at } = await this.api.write('POST', '/pulls', proposal, giteaPull);
      return seen(data, at).pull;
    } catch (error) {
      const open =
        error instanceof RejectedError && error.reply.status === 409 && (await this.findOpen(branches));
      if (open) return open;
      throw error;
    }
  }

  async describe(number: number, { title, body }: Description): Promise<void> {
    await this.api.write('PATCH', `/pulls/${number}`, { title, body }, giteaPull);
  }

  async read(number: number): Promise<PullRequest> {
    return this.withMergedHead(await readPull(this.pulls, number));
  }

  async changedSince(revisions: ReadonlyMap<number, string>): Promise<PullRequest[]> {
    const changed = await changedPulls(this.pulls, revisions);
    return Promise.all(changed.map((pull) => this.withMergedHead(pull)));
  }

  async checks(commit: string): Promise<Check[]> {
    const combined = z
      .object({ statuses: z.array(statusReply).nullish() })
      .transform(({ statuses }) => statuses ?? []);
    const statuses = await this.api.list(`/commits/${encodeURIComponent(commit)}/status`, combined);
    const { origin } = new URL(this.connection.address.web);
    const checks = statuses.map(({ id, context, status, description, target_url: target }): Check => {
      // Gitea's own Actions give a path.
      const url = webAddress.safeParse(target.startsWith('/') ? origin + target : target).data;
      // It numbers each commit's statuses from 1.
      const state = stateOf(status, description);
      return { id: `${commit}-${id}`, name: context, state, summary: description, ...(url && { url }) };
    });
    return checks.sort((a, b) => a.name.localeCompare(b.name));
  }

  /** A status does not name a job whose log the API would give. */
  checkLog(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  reviews(number: number): Promise<ForgeReview[]> {
    return giteaReviews(this.connection, number);
  }

  async merge(number: number, { head, method }: MergeOrder): Promise<void> {
    await this.api
      .write('POST', `/pulls/${number}/merge`, { Do: method, head_commit_id: head }, z.unknown())
      .catch(mergeRefused(number));
  }

  /** After a merge Gitea goes on showing the branch's tip, so a later push would pass for merged. */
  private async withMergedHead(pull: PullRequest): Promise<PullRequest> {
    if (pull.state !== 'merged') return pull;
    const ref = z.object({ object: z.object({ sha: z.string() }) });
    const reply = await this.api
      .get(`/git/refs/pull/${pull.number}/head`, {}, ref.or(z.tuple([ref]).transform(([only]) => only)))
      .catch(onStatus([404], undefined));
    return { ...pull, head: reply?.data.object.sha ?? pull.head };
  }
}

function seen(pull: z.infer<typeof giteaPull>, at: number): Sighting {
  return sighting(pull, at, [pull.comments ?? 0, pull.review_comments ?? 0]);
}

function stateOf(status: string, description: string): Check['state'] {
  if (['success', 'warning', 'skipped'].includes(status)) return 'passed';
  // Gitea's Actions report a cancelled job as a failure, though it says nothing of the code.
  return status === 'pending' || description === 'Has been cancelled' ? 'pending' : 'failed';
}

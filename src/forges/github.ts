import * as z from 'zod';
import { headAndTail, printable } from '../platform/text';
import { repositoryAt } from './address';
import type { Connection } from './connection';
import { mergeRefused, onStatus, RejectedError } from './failures';
import type { Branches, Check, Description, Forge, ForgeReview, MergeOrder, PullRequest } from './forge';
import { GitHubApi } from './github-api';
import { checksOf, collidingSuites, gistOfJob, runReply, statusReply } from './github-checks';
import { workflowsOf } from './github-workflows';
import { changedPulls, pullReply, type PullSource, readPull, sighting, time } from './pulls';
import {
  commonComment,
  commonReview,
  type DatedReview,
  lineComment,
  loneComment,
  withRights,
} from './reviews';

const RECENT_PULLS = 30;
const MAX_OUTPUT_CHARS = 64_000;

const VERDICTS: Partial<Record<string, ForgeReview['state']>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  COMMENTED: 'commented',
};

const reviewReply = commonReview.extend({
  submitted_at: time.nullish(),
});

const commentReply = commonComment.extend({
  pull_request_review_id: z.number().nullable(),
  line: z.int().nullish(),
  original_line: z.int().nullish(),
  commit_id: z.string(),
});

export class GitHub implements Forge {
  private readonly api: GitHubApi;
  private readonly pulls: PullSource;

  constructor(private readonly connection: Connection) {
    this.api = new GitHubApi(connection);
    this.pulls = {
      key: connection.key,
      recent: async () => {
        const query = { state: 'all', sort: 'updated', direction: 'desc', per_page: RECENT_PULLS };
        const { data, at } = await this.api.request('GET /pulls', query, z.array(pullReply));
        return data.map((pull) => sighting(pull, at));
      },
      one: async (number) => {
        const { data, at } = await this.api.request('GET /pulls/{number}', { number }, pullReply);
        return sighting(data, at);
      },
    };
  }

  get requests(): number {
    return this.connection.requests;
  }

  async findOpen({ base, head, headRemoteUrl }: Branches): Promise<PullRequest | undefined> {
    const { owner } = repositoryAt(headRemoteUrl);
    const query = { state: 'open', base, head: `${owner}:${head}` };
    const { data, at } = await this.api.request('GET /pulls', query, z.array(pullReply));
    // GitHub drops a filter that it cannot resolve, and then lists everyone's.
    const found = data.find(
      (pull) =>
        pull.head.ref === head &&
        pull.head.repo?.full_name.toLowerCase().startsWith(`${owner.toLowerCase()}/`),
    );
    return found && sighting(found, at).pull;
  }

  async create(branches: Branches, { title, body }: Description): Promise<PullRequest> {
    const from = repositoryAt(branches.headRemoteUrl);
    const { owner, repo } = this.connection.address;
    // The owner alone does not name a fork within the same organization.
    const sibling = from.owner === owner && from.repo !== repo && { head_repo: from.repo };
    const proposal = { title, body, base: branches.base, head: `${from.owner}:${branches.head}`, ...sibling };
    try {
      const { data, at } = await this.api.request('POST /pulls', proposal, pullReply);
      return sighting(data, at).pull;
    } catch (error) {
      const exists = error instanceof RejectedError && /already exists/i.test(error.reply.said);
      const open = exists && (await this.findOpen(branches));
      if (open) return open;
      throw error;
    }
  }

  async describe(number: number, { title, body }: Description): Promise<void> {
    await this.api.request('PATCH /pulls/{number}', { number, title, body }, pullReply);
  }

  read(number: number): Promise<PullRequest> {
    return readPull(this.pulls, number);
  }

  changedSince(revisions: ReadonlyMap<number, string>): Promise<PullRequest[]> {
    return changedPulls(this.pulls, revisions);
  }

  async checks(commit: string): Promise<Check[]> {
    const combined = z.object({ statuses: z.array(statusReply) }).transform(({ statuses }) => statuses);
    const statuses = await this.api.list('GET /commits/{commit}/status', { commit }, combined);
    const query = { commit, filter: 'latest' };
    const runs = await this.api.list('GET /commits/{commit}/check-runs', query, z.array(runReply));
    const workflows = await workflowsOf(this.api, this.connection.key, commit, collidingSuites(runs));
    return checksOf(statuses, runs, workflows);
  }

  async checkLog(check: Check): Promise<string | undefined> {
    const [, kind, id] = /^(job|run)-(\d+)$/.exec(check.id) ?? [];
    if (!id) return undefined;
    // A log expires, and a token may lack the right to read it.
    const isGone = onStatus([403, 404, 410], undefined);
    const log = kind === 'job' && (await this.api.log('GET /actions/jobs/{id}/logs', { id }).catch(isGone));
    if (log) return gistOfJob(log);
    const run = await this.api.request('GET /check-runs/{id}', { id }, runReply).catch(isGone);
    const { summary = '', text = '' } = run?.data.output ?? {};
    return headAndTail(printable(`${summary}\n\n${text}`).trim(), MAX_OUTPUT_CHARS) || undefined;
  }

  async reviews(number: number): Promise<ForgeReview[]> {
    const reviews = await this.api.list('GET /pulls/{number}/reviews', { number }, z.array(reviewReply));
    const comments = await this.api.list('GET /pulls/{number}/comments', { number }, z.array(commentReply));
    const submitted = new Map<number, DatedReview>();
    for (const { id, user: author, state, body: text, commit_id: commit, submitted_at: at } of reviews) {
      const verdict = VERDICTS[state];
      if (verdict) {
        submitted.set(id, { id: `${id}`, author, state: verdict, commit, text, comments: [], at: at ?? 0 });
      }
    }
    const lone: DatedReview[] = [];
    for (const each of comments) {
      const { user: author, commit_id: commit, created_at: at, pull_request_review_id: reviewId } = each;
      const comment = lineComment(each, each.line ?? each.original_line);
      const review = reviewId === null ? undefined : submitted.get(reviewId);
      if (review?.author === author) review.comments.push(comment);
      else if (review || reviewId === null) lone.push(loneComment(comment, { author, commit, at }));
    }
    const keyOf = (author: string): string => `${this.connection.key} ${author}`;
    return withRights([...submitted.values(), ...lone], keyOf, (author) => this.mayPush(author));
  }

  async merge(number: number, { head, method }: MergeOrder): Promise<void> {
    const order = { number, sha: head, merge_method: method };
    await this.api
      .request('PUT /pulls/{number}/merge', order, z.object({ merged: z.literal(true) }))
      .catch(mergeRefused(number));
  }

  /** GitHub tells this only to those who may push themselves. To the others, only the owner is certain. */
  private async mayPush(username: string): Promise<boolean> {
    if (username.toLowerCase() === this.connection.address.owner.toLowerCase()) return true;
    const reply = await this.api
      .request('GET /collaborators/{username}/permission', { username }, z.object({ permission: z.string() }))
      .catch(onStatus([403, 404], undefined));
    return ['admin', 'write'].includes(reply?.data.permission ?? '');
  }
}

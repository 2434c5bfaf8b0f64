import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { Connection } from './connection';
import { onStatus } from './failures';
import type { ForgeReview } from './forge';
import { GiteaApi } from './gitea-api';
import { digest, recall } from './memory';
import { login, time } from './pulls';
import {
  commonComment,
  commonReview,
  type DatedReview,
  lineComment,
  loneComment,
  withRights,
} from './reviews';

const VERDICTS: Partial<Record<string, ForgeReview['state']>> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes-requested',
  COMMENT: 'commented',
};

const reviewReply = commonReview.extend({
  dismissed: z.boolean(),
  /** It counts toward the approvals that the base requires. */
  official: z.boolean(),
  comments_count: z.int(),
  updated_at: time,
});

const commentReply = commonComment.extend({
  /** The line in the new file, or else 0. */
  position: z.int(),
  original_position: z.int(),
});
type Comments = z.infer<typeof commentReply>[];

const teamReply = z.object({
  id: z.int(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
const WRITING = ['owner', 'admin', 'write'];

/** Gitea has no ETags, and gives comments only review by review. */
const commentsOfReviews = new LRUCache<string, Comments>({
  maxSize: 8 * 2 ** 20,
  sizeCalculation: (comments) => comments.reduce((sum, { body }) => sum + body.length + 256, 256),
});

export async function giteaReviews(connection: Connection, number: number): Promise<ForgeReview[]> {
  const api = new GiteaApi(connection);
  const replies = await api.list(`/pulls/${number}/reviews`, z.array(reviewReply));
  const reviews: DatedReview[] = [];
  for (const reply of replies) {
    const { id, user: author, body: text, commit_id: commit, updated_at: at, comments_count: count } = reply;
    const state = VERDICTS[reply.state];
    if (!state) continue;
    const review: DatedReview = { id: `${id}`, author, state, commit, text, comments: [], at };
    if (!reply.dismissed) reviews.push(review);
    if (count === 0) continue;
    const comments = await recall(commentsOfReviews, digest(connection.key, id, at, count), async () => {
      return (await api.get(`/pulls/${number}/reviews/${id}/comments`, {}, z.array(commentReply))).data;
    });
    for (const each of comments.toSorted((a, b) => a.id - b.id)) {
      const comment = lineComment(each, each.position || each.original_position);
      // Gitea files a reply under the review that it answers, whoever wrote it.
      if (each.user === author && each.created_at <= at) review.comments.push(comment);
      else reviews.push(loneComment(comment, { author: each.user, commit, at: each.created_at }));
    }
  }
  const isOfficial = (author: string): boolean =>
    replies.some((each) => each.user === author && each.official);
  return withRights(
    reviews,
    (author) => `${connection.key} ${author} ${isOfficial(author)}`,
    (author) => mayPush(api, author, isOfficial(author)),
  );
}

/** Gitea tells another's rights only to the repository's administrators. Anyone else must infer them. */
async function mayPush(api: GiteaApi, author: string, isOfficial: boolean): Promise<boolean> {
  const path = `/collaborators/${encodeURIComponent(author)}/permission`;
  const told = await api
    .get(path, {}, z.object({ permission: z.string() }))
    .catch(onStatus([403, 404], undefined));
  if (told) return WRITING.includes(told.data.permission);

  const assignees = await api.get('/assignees', {}, z.array(login));
  if (!assignees.data.includes(author)) return false;
  if (isOfficial) return true;
  // Those are the writers, and in an organization also the teams that only read. A person's repository has none.
  const teams = await api
    .get('/teams', {}, z.array(teamReply))
    .then(({ data }) => data, onStatus([405], []))
    .catch(onStatus([403, 404], undefined));
  if (!teams) return false;
  const writing = teams.filter((team) => WRITING.includes(team.units_map?.['repo.code'] ?? team.permission));
  if (writing.length === teams.length) return true;
  for (const { id } of writing) if (await api.isInTeam(id, author)) return true;
  return false;
}

import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import type { ForgeReview, LineComment } from './forge';
import { recall } from './memory';
import { login, optionalText, time } from './pulls';

/** A review before its author's rights are known. */
export type DatedReview = Omit<ForgeReview, 'canWrite'> & { at: number };

const writers = new LRUCache<string, boolean>({ max: 2000, ttl: 10 * 60_000 });

/** The fields of a review, and of a line comment, that GitHub and Gitea have in common. */
export const commonReview = z.object({
  id: z.number(),
  user: login,
  state: z.string(),
  body: optionalText,
  commit_id: optionalText,
});
export const commonComment = z.object({
  id: z.number(),
  user: login,
  body: z.string(),
  path: z.string(),
  created_at: time,
});

export function lineComment(
  { id, path, body }: z.infer<typeof commonComment>,
  line?: number | null,
): LineComment {
  return { id: `${id}`, file: path, ...(line && { line }), text: body };
}

/** A line comment that is no part of a review by its author counts as a review of its own. */
export function loneComment(
  comment: LineComment,
  by: Pick<DatedReview, 'author' | 'commit' | 'at'>,
): DatedReview {
  return { id: `comment-${comment.id}`, state: 'commented', text: '', comments: [comment], ...by };
}

/** Puts the oldest first, and asks about each author once in a while. */
export async function withRights(
  reviews: DatedReview[],
  keyOf: (author: string) => string,
  mayPush: (author: string) => Promise<boolean>,
): Promise<ForgeReview[]> {
  const result: ForgeReview[] = [];
  for (const { id, author, state, commit, text, comments } of reviews.toSorted((a, b) => a.at - b.at)) {
    const canWrite = author !== '' && (await recall(writers, keyOf(author), () => mayPush(author)));
    result.push({ id, author: author || 'ghost', canWrite, state, commit, text, comments });
  }
  return result;
}

import { LRUCache } from 'lru-cache';
import type { ForgeReview, LineComment } from './forge';
import { recall } from './memory';

/** A review before its author's rights are known. */
export type DatedReview = Omit<ForgeReview, 'canWrite'> & { at: number };

const writers = new LRUCache<string, boolean>({ max: 2000, ttl: 10 * 60_000 });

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

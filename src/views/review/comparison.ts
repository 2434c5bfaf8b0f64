import type { History } from '../../tower/git/history';
import type { Landed, Review } from '../../tower/model/records';

/** A person wants what is new to them, so their own review counts before a later one by an agent. */
export function lastReviewOf(reviews: readonly Review[]): Review | undefined {
  return reviews.findLast(({ byPerson }) => byPerson) ?? reviews.at(-1);
}

/** The reviewed work, laid over the branch's present base. Else a rebase would show others' work as new. */
export async function asReviewed(history: History, reviewed: string, range: Landed): Promise<string> {
  if (await history.contains(reviewed, range.before)) return reviewed;
  return (await history.trialMerge(range.before, reviewed)).tree;
}

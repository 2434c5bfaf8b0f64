import { join } from 'node:path';
import { exists } from '../../platform/files';
import type { History } from '../../tower/git/history';
import type { Landed, Review } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';

/** One file's change. It lacks `before` where the file is new, and `after` where it is deleted. */
export interface Difference {
  path: string;
  uncommitted?: true;
  before?: { commit: string };
  after?: { commit?: string };
}

/** A person wants what is new to them, so their own review counts before a later one by an agent. */
export function lastReviewOf(reviews: readonly Review[]): Review | undefined {
  return reviews.findLast(({ byPerson }) => byPerson) ?? reviews.at(-1);
}

/** The reviewed work, laid over the branch's present base. Else a rebase would show others' work as new. */
export async function asReviewed(history: History, reviewed: string, range: Landed): Promise<string> {
  if (await history.contains(reviewed, range.before)) return reviewed;
  return (await history.trialMerge(range.before, reviewed)).tree;
}

export async function committedDifferences(history: History, range: Landed): Promise<Difference[]> {
  return (await history.changes(range.before, range.after)).map(({ path, status }) => ({
    path,
    before: status === 'added' ? undefined : { commit: range.before },
    after: status === 'deleted' ? undefined : { commit: range.after },
  }));
}

/** These stand apart from the committed ones, so that an edit never hides what an approval would cover. */
export async function uncommittedDifferences(
  history: History,
  { mission: { worktree }, uncommitted }: MissionSummary,
  tip: string,
): Promise<Difference[]> {
  if (!worktree || uncommitted.length === 0) return [];
  const tracked = new Set(await history.files(tip));
  const differences = await Promise.all(
    uncommitted.map(async (path) => ({
      path,
      uncommitted: true as const,
      before: tracked.has(path) ? { commit: tip } : undefined,
      after: (await exists(join(worktree.path, path))) ? {} : undefined,
    })),
  );
  return differences.filter(({ before, after }) => before ?? after);
}

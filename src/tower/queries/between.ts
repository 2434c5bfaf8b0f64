import type { History } from '../git/history';
import type { Landed } from '../model/records';

export interface Between extends Landed {
  /** The two left the base at different commits, and the base's own changes could not be kept out. */
  includesBase: boolean;
}

/**
 * The trees that show how one mission's work differs from another's. The work that left the base earlier is laid
 * over the later start, or else all that the base gained meanwhile would show as a difference.
 */
export async function between(history: History, from: Landed, to: Landed): Promise<Between> {
  const tips = { before: from.after, after: to.after };
  if (from.before === to.before) return { ...tips, includesBase: false };
  const isFromOlder = await history.contains(to.before, from.before);
  const [older, newer] = isFromOlder ? [from, to] : [to, from];
  const moved = await history.applyChange(newer.before, older.before, older.after);
  if (!moved.clean) return { ...tips, includesBase: true };
  return { ...tips, [isFromOlder ? 'before' : 'after']: moved.tree, includesBase: false };
}

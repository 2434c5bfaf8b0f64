import type { MissionSummary } from '../../tower/queries/overview';
import { approvalOf } from '../../tower/rules/approval';
import { covers } from '../../tower/rules/lifecycle';

/** A diff that has opened. */
export interface Showing {
  commit: string;
  /** Set once the person has been shown all the work up to that commit: where it began, and for which base. */
  whole?: { before: string; base: string };
}

type Work = Pick<MissionSummary, 'mission' | 'range' | 'reviews' | 'rebases'>;

/** Whether the person has been shown everything that an approval of this commit would cover. */
export function hasSeenAll(showings: readonly Showing[], work: Work, commit: string): boolean {
  const { mission, range, reviews } = work;
  const wholes = showings.filter(({ commit: shown, whole }) => whole && covers(work, shown, commit));
  // Their own approval vouches for a diff that another window showed, or that this one has forgotten.
  if (wholes.length === 0) return approvalOf(work, reviews, commit)?.isCurrent ?? false;
  // The same commit is other work once it begins elsewhere.
  return wholes.some(
    ({ commit: shown, whole }) =>
      whole?.base === mission.base && (shown !== range?.after || whole.before === range.before),
  );
}

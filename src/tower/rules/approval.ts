import type { Mission, Review } from '../model/records';
import { covers } from './lifecycle';

export interface Approval {
  /** The commit that the person approved. */
  commit: string;
  /** False once the branch has changed by anything but Tower's clean rebases. */
  isCurrent: boolean;
}

export function isApproving({ status, merge }: Pick<Review, 'status' | 'merge'>): boolean {
  return status === 'clean' && merge === 'merge';
}

/** A person's approval, unless they have given another verdict since. No agent's review makes or ends one. */
export function approvalOf(
  mission: Pick<Mission, 'rebases'>,
  reviews: readonly Review[],
  tip: string | undefined,
): Approval | undefined {
  const verdict = reviews.findLast(({ byPerson }) => byPerson);
  if (!verdict || !isApproving(verdict) || tip === undefined) return undefined;
  return { commit: verdict.commit, isCurrent: covers(mission, verdict.commit, tip) };
}

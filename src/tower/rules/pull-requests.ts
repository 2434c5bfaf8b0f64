import type { Config } from '../config/schema';
import type { StoredPullRequest, Trouble } from '../model/pull-request';
import type { Mission } from '../model/records';
import { isOpen } from './lifecycle';

export type WithPullRequest = Mission & { pullRequest: StoredPullRequest };

/** Whether there is anything left to do for the mission's pull request without a person. */
export function isFollowed(mission: Mission): mission is WithPullRequest {
  return isOpen(mission) && mission.pullRequest !== undefined && mission.pullRequest.state !== 'closed';
}

/** The names of the checks that are in this state on the commit which the pull request proposes. */
export function checksOnHead(
  { checks, head }: Pick<StoredPullRequest, 'checks' | 'head'>,
  wanted: StoredPullRequest['checks'][number]['state'],
): string[] {
  return checks.filter(({ commit, state }) => commit === head && state === wanted).map(({ name }) => name);
}

/** Whether Tower lands the mission only when it is named: it has a pull request, or was pushed for one made by hand. */
export function isOutForReview({ pushed, pullRequest }: Mission, config: Pick<Config, 'merge.via'>): boolean {
  return pullRequest !== undefined || (pushed !== undefined && config['merge.via'] === 'local');
}

export function lastingTrouble({ trouble, watchTrouble }: StoredPullRequest): Trouble | undefined {
  return [trouble, watchTrouble].find((each) => each && !each.passes);
}

/** A failed check makes a mission active. These are still failing after it was completed with nothing new to push. */
export function unfixedChecks({ status, ownTip, pullRequest }: Mission): string[] {
  const isLeftAsItWas =
    pullRequest?.state === 'open' && status === 'completed' && ownTip === pullRequest.head;
  return isLeftAsItWas ? checksOnHead(pullRequest, 'failed') : [];
}

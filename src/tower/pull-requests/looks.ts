import type { Forge } from '../../forges/forge';
import { fetchUpstream } from '../remote/fetch';
import { checksOnHead, isFollowed, type WithPullRequest } from '../rules/pull-requests';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { readChecks, readReviews, takeChange } from './news';
import type { Look } from './pace';

export interface ForgeLook extends Look {
  base: string;
  /** Those that show its failure. */
  missions: readonly WithPullRequest[];
  /** Git's own requests, which the forge's client cannot count. */
  gitRequests?: number;
  take(context: Context, forge: Forge): Promise<unknown>;
}

// At the default of ten requests a minute, one unit of `every` is six seconds.
const EVERY = { changes: 3, runningChecks: 4, settledChecks: 20, reviews: 30, base: 50 };
const FETCH_REQUESTS = 4;

/** All that the host keeps asking while these pull requests are open. */
export function looksFor(ledger: Ledger): ForgeLook[] {
  const open = ledger.state.missions
    .filter(isFollowed)
    .filter(({ pullRequest }) => pullRequest.state === 'open');
  const bases = [...new Set(open.map((mission) => ledger.baseOf(mission)))];
  return bases.flatMap((base) => {
    const missions = open.filter((mission) => ledger.baseOf(mission) === base);
    // With several bases, the urgent looks together must still leave room for the others.
    const changes = { ...changesLook(base, missions), every: EVERY.changes * bases.length };
    return [changes, baseLook(base), ...missions.flatMap((mission) => ownLooks(base, mission))];
  });
}

/** One request tells of merges, closes, pushes and most reviews, for all of them. */
function changesLook(base: string, missions: readonly WithPullRequest[]): Omit<ForgeLook, 'every'> {
  return {
    key: `changes ${base}`,
    cost: 1,
    isUrgent: true,
    base,
    missions,
    async take(context, forge) {
      const revisions = new Map(
        missions.map(({ pullRequest }) => [pullRequest.number, pullRequest.revision]),
      );
      for (const now of await forge.changedSince(revisions)) {
        const mission = missions.find(({ pullRequest }) => pullRequest.number === now.number);
        if (mission) await takeChange(context, forge, mission, now);
      }
    },
  };
}

/** A base that has moved may conflict with a pull request. */
function baseLook(base: string): ForgeLook {
  return {
    key: `base ${base}`,
    every: EVERY.base,
    cost: FETCH_REQUESTS,
    gitRequests: FETCH_REQUESTS,
    base,
    missions: [],
    take: (context) => fetchUpstream(context, base),
  };
}

/** A forge does not count a check's result as a change to the pull request, and Gitea not every review. */
function ownLooks(base: string, mission: WithPullRequest): ForgeLook[] {
  const { pullRequest } = mission;
  const hasResults = pullRequest.checks.some(({ commit }) => commit === pullRequest.head);
  const isSettled = hasResults && checksOnHead(pullRequest, 'pending').length === 0;
  const common = { base, missions: [mission] };
  return [
    {
      ...common,
      key: `checks ${mission.id}`,
      cost: 2,
      every: isSettled ? EVERY.settledChecks : EVERY.runningChecks,
      take: (context, forge) => readChecks(context, forge, mission),
    },
    {
      ...common,
      key: `reviews ${mission.id}`,
      // Two, and now and then a question about a reviewer's access.
      cost: 4,
      every: EVERY.reviews,
      take: (context, forge) => readReviews(context, forge, mission),
    },
  ];
}

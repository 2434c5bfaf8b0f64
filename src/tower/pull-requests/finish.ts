import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Blocker } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { pullRequestEnded } from '../gates/objections';
import { baseHolds, reconcile, recordAsMerged } from '../landing/reconcile';
import type { Landed } from '../model/records';
import { fetchPullRequest } from '../remote/fetch';
import { syncBase } from '../remote/sync';
import { isFollowed, type WithPullRequest } from '../rules/pull-requests';
import type { Context } from '../runtime/context';
import { noteTrouble, troubleWith } from './record';

/**
 * After the forge has merged a pull request: syncs the base, and closes the mission. Returns what stands in the way.
 * A mission stays open while it has any work that was not merged.
 */
export async function finish(context: Context, id: string): Promise<Blocker[]> {
  const mission = (await context.store.read()).mission(id);
  if (!isFollowed(mission) || mission.pullRequest.state !== 'merged') return [];
  const obstacles = await syncAndClose(context, mission);
  const lasting = obstacles.filter(({ code }) => code !== 'worker-busy');
  await noteTrouble(context, mission, 'trouble', lasting.length > 0 ? troubleWith(lasting) : undefined);
  return obstacles;
}

async function syncAndClose(context: Context, mission: WithPullRequest): Promise<Blocker[]> {
  const { history, store } = context;
  const { id, pullRequest } = mission;
  const { mergedCommit, cleared } = pullRequest;
  const base = (await store.read()).baseOf(mission);
  if (mergedCommit === undefined || !(await baseHolds(context, mission, mergedCommit))) {
    // The merge has happened, so it does not matter which branch the user is on. Files in the way still do.
    const config = { ...context.config, 'merge.requireCheckout': false };
    const synced = await syncBase({ ...context, config }, base);
    if (!synced.ok) return synced.blockers;
    if (mergedCommit !== undefined && !(await baseHolds(context, mission, mergedCommit))) {
      return [mergedElsewhere(mission, base)];
    }
  }

  const facts = await gatherFacts(context, await store.read(), id);
  const inUse = judge(facts, 'rebase');
  const busy = inUse.filter(({ code }) => code === 'worker-busy');
  if (busy.length > 0) return busy;
  // A worktree or a branch that is gone has no work to lose.
  const unsaved = inUse.filter(({ code }) => code === 'worktree-dirty');
  if (unsaved.length > 0) return unsaved;
  const tip = facts.branch?.tip ?? cleared.tip;
  const merged =
    mergedCommit === undefined ? undefined : await mergedWork(context, mission, base, mergedCommit, tip);
  const closedAt = merged
    ? await recordAsMerged(context, mission, tip, merged)
    : await reconcile(context, mission, (await history.baseTip(base)).commit, tip);
  return closedAt
    ? []
    : [{ code: 'pull-request-closed', ...pullRequestEnded(id, pullRequest, context.config) }];
}

/** What the forge merged, provided that it included the branch's tip. Others may have added to it unseen. */
async function mergedWork(
  context: Context,
  { id, pullRequest: { number, head, cleared } }: WithPullRequest,
  base: string,
  commit: string,
  tip: string,
): Promise<(Landed & { commit: string }) | undefined> {
  const { history } = context;
  if (head !== tip) await fetchPullRequest(context, base, number, `refs/tower/pull-request/${id}`);
  if ((await history.mergeBase(head, tip)) !== tip) return undefined;
  const [parent = commit] = (await history.commitAt(commit))?.parents ?? [];
  const before = head === cleared.tip ? cleared.fork : await history.mergeBase(parent, head);
  return before === undefined ? undefined : { commit, before, after: head };
}

function mergedElsewhere({ id, pullRequest }: WithPullRequest, base: string): Blocker {
  return {
    code: 'pull-request-stalled',
    detail: phrase(
      'Pull request #{0} was merged, but {1} does not hold the result.',
      pullRequest.number,
      base,
    ),
    remedy: [
      step('If it went into another branch, the mission closes once that has reached the base.', 'sync'),
      step('To propose the work again, open a new pull request.', 'pr', { missionId: id, again: true }),
    ],
  };
}

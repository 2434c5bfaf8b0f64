import type { Branches, Forge, PullRequest } from '../../forges/forge';
import type { Text } from '../../platform/phrase';
import type { Refusal } from '../gates/blockers';
import { remoteUrl } from '../git/upstream';
import type { StoredPullRequest } from '../model/pull-request';
import type { Mission } from '../model/records';
import { pushCommit, pushTargetOf } from '../remote/push';
import { type Context, update } from '../runtime/context';
import { type Cleared, confirm } from './clearance';
import { requireUpstream } from './connect';

export interface Published {
  ok: true;
  action: 'opened' | 'updated' | 'unchanged' | 'merged';
  pullRequest: StoredPullRequest;
  warnings?: Text[];
}

export async function findOpen(
  context: Context,
  forge: Forge,
  mission: Mission,
  base: string,
): Promise<PullRequest | undefined> {
  return mission.worktree ? forge.findOpen(await branchesOf(context, mission, base)) : undefined;
}

async function branchesOf(context: Context, mission: Mission, base: string): Promise<Branches> {
  const [upstream, target] = await Promise.all([
    requireUpstream(context, base),
    pushTargetOf(context, mission, base),
  ]);
  const headRemoteUrl = await remoteUrl(context.git, target.remote, 'push');
  return { base: upstream.branch, head: target.branch, headRemoteUrl };
}

/** Pushes work that is cleared, and opens or updates its pull request. The caller holds the mission's lock. */
export async function publish(
  context: Context,
  forge: Forge,
  cleared: Cleared,
  existing?: PullRequest,
): Promise<Published | Refusal> {
  const { facts } = cleared;
  const { mission, base, branch } = facts;
  const late = await confirm(context, cleared);
  if (late) return late;
  const { descriptionOf, hashOf } = await import('./description');
  const pushed = await pushCommit(context, facts, await pushTargetOf(context, mission, base));
  if (!pushed.ok) return pushed;

  // If Tower dies between here and the record, the next call finds the pull request by its branch.
  const description = descriptionOf(mission);
  const { number, url } =
    existing ?? (await forge.create(await branchesOf(context, mission, base), description));
  const kept = mission.pullRequest?.number === number ? mission.pullRequest : undefined;
  // What a person has written on the forge stays.
  const isOurs = !existing || hashOf(existing) === (kept?.described ?? hashOf(description));
  const isReworded = existing !== undefined && isOurs && hashOf(existing) !== hashOf(description);
  if (isReworded) await forge.describe(number, description);

  const action = !kept ? 'opened' : isReworded || existing?.head !== branch.tip ? 'updated' : 'unchanged';
  return update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    const earlier = current.pullRequest?.number === number ? current.pullRequest : undefined;
    // It ended during the push, so the record must not claim that it held this commit.
    if (earlier && earlier.state !== 'open') return { ok: true, action, pullRequest: earlier };
    const pullRequest: StoredPullRequest = {
      ...(earlier ?? { number, url, state: 'open', revision: '', checks: [], reviews: [], passedOn: [] }),
      head: branch.tip,
      cleared: { fork: branch.fork.commit, tip: branch.tip, tree: cleared.tree },
      ...(isOurs && { described: hashOf(description) }),
      trouble: undefined,
    };
    current.pullRequest = pullRequest;
    if (action !== 'unchanged') ledger.log(current, `pull request #${number} ${action}`);
    return { ok: true, action, pullRequest };
  });
}

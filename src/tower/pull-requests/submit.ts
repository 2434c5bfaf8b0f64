import type { Branches, Forge, PullRequest } from '../../forges/forge';
import { CodedError } from '../../platform/errors';
import type { Text } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Refusal, refuse } from '../gates/blockers';
import { pullRequestEnded } from '../gates/objections';
import { remoteUrl } from '../git/upstream';
import { clearDeadLocks } from '../landing/recovery';
import { setAside } from '../landing/set-aside';
import type { Mission, StoredPullRequest } from '../model/records';
import { pushCommit, pushTargetOf } from '../remote/push';
import { assertNoIntent, assertOpen, isOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { againstRemote, clear, type Cleared, confirm } from './clearance';
import { forgeOf, requireUpstream } from './connect';
import { descriptionOf, hashOf } from './description';
import { finish } from './finish';
import { readNews } from './news';
import { hasPullRequest } from './record';
import { takeInTeammates } from './take-in';

export interface Submitted {
  ok: true;
  action: 'opened' | 'updated' | 'unchanged' | 'merged';
  pullRequest: StoredPullRequest;
  warnings?: Text[];
}

export interface SubmitRequest {
  expectedTip?: string;
  /** Opens a new pull request where the last one has ended. */
  again?: boolean;
}

/** One call at a time may open, update or merge a mission's pull request. Take it before the mission's own lock. */
export async function underPullRequestLock<T>(
  context: Context,
  id: string,
  work: (locked: Context, mission: Mission) => Promise<T>,
): Promise<T> {
  await clearDeadLocks(context);
  return underLock(context, `${id}-pull-request`, async (locked) => {
    const mission = (await locked.store.read()).mission(id);
    assertOpen(mission);
    assertNoIntent(mission);
    if (mission.kind === 'build') return work(locked, mission);
    throw new CodedError('invalid-transition', `${id} is a survey, with nothing for a pull request.`, {
      steps: [step('Close it.', 'merge', { missionId: id })],
    });
  });
}

/** Passes the gates, pushes, and opens or updates the mission's pull request. What fails goes back to the worker. */
export function submit(
  context: Context,
  id: string,
  request: SubmitRequest = {},
): Promise<Submitted | Refusal> {
  return underPullRequestLock(context, id, async (locked, mission) => {
    const base = (await locked.store.read()).baseOf(mission);
    const forge = await forgeOf(locked, base);
    // Asking first means that nothing is checked or pushed without a sign-in that works.
    const known = hasPullRequest(mission) ? await readNews(locked, forge, mission) : undefined;
    if (known && known.state !== 'open') {
      const ended = await afterItsEnd(locked, id);
      if (ended.ok || !request.again) return ended;
    }
    const existing = known?.state === 'open' ? known : await findOpen(locked, forge, mission, base);

    const remote = await againstRemote(locked, base);
    const taken = await takeInTeammates(remote, id);
    if (!taken.ok) return taken;
    const cleared = await clear(remote, id, request.expectedTip);
    if (!cleared.ok) return refuse(...(await setAside(remote, id, cleared.blockers)));
    return underLock(remote, id, (held) => publish(held, forge, cleared, existing));
  });
}

/** Closes the mission of a merged pull request if it can. */
export async function afterItsEnd(context: Context, id: string): Promise<Submitted | Refusal> {
  const obstacles = await finish(context, id);
  const mission = (await context.store.read()).mission(id);
  const { pullRequest } = mission;
  if (!pullRequest) return refuse(...obstacles);
  if (!isOpen(mission)) return { ok: true, action: 'merged', pullRequest };
  return obstacles.length > 0
    ? refuse(...obstacles)
    : refuse({ code: 'pull-request-closed', ...pullRequestEnded(id, pullRequest) });
}

async function findOpen(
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

async function publish(
  context: Context,
  forge: Forge,
  cleared: Cleared,
  existing?: PullRequest,
): Promise<Submitted | Refusal> {
  const { facts } = cleared;
  const { mission, base, branch } = facts;
  const late = await confirm(context, cleared);
  if (late) return late;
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

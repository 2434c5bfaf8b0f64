import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { type Refusal, refuse } from '../gates/blockers';
import { pullRequestEnded } from '../gates/objections';
import { rebaseMission } from '../landing/rebase';
import { clearDeadLocks } from '../landing/recovery';
import { setAside } from '../landing/set-aside';
import type { Mission } from '../model/records';
import { assertNoIntent, assertOpen, isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { againstRemote, clear, type Cleared } from './clearance';
import { forgeOf } from './connect';
import { finish } from './finish';
import { readNews } from './news';
import { findOpen, publish, type Published } from './publish';
import { hasPullRequest, reread } from './record';
import { takeInTeammates } from './take-in';

export interface SubmitRequest {
  expectedTip?: string;
  /** Opens a new pull request where the last one has ended. */
  again?: boolean;
  /** Hands a conflict with the base to the worker, where it would otherwise block the mission. */
  resolve?: boolean;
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
): Promise<Published | Refusal> {
  return underPullRequestLock(context, id, async (locked, mission) => {
    const base = (await locked.store.read()).baseOf(mission);
    const forge = await forgeOf(locked, base);
    // Asking first means that nothing is checked or pushed without a sign-in that works.
    const known = hasPullRequest(mission) ? await readNews(locked, forge, mission) : undefined;
    if (known && known.state !== 'open') {
      const ended = await afterItsEnd(locked, id);
      if (ended.ok || !request.again) return ended;
    }
    const isFollowedUp = known?.state === 'open' && hasPullRequest(mission);
    // This too is asked before the checks, for the same reason.
    if (!isFollowedUp) await findOpen(locked, forge, mission, base);

    const remote = await againstRemote(locked, base);
    const cleared = await clearOrSetAside(remote, id, request);
    if (!cleared.ok) return cleared;
    // While the checks ran, someone may have merged, closed, edited or opened it.
    const existing = isFollowedUp
      ? await readNews(locked, forge, await reread(locked, mission))
      : await findOpen(locked, forge, mission, base);
    if (existing && existing.state !== 'open') return afterItsEnd(locked, id);
    const published = await underLock(remote, id, (held) => publish(held, forge, cleared, existing));
    return published.ok && published.pullRequest.state !== 'open' ? afterItsEnd(locked, id) : published;
  });
}

async function clearOrSetAside(
  context: Context,
  id: string,
  request: SubmitRequest,
): Promise<Cleared | Refusal> {
  const taken = await takeInTeammates(context, id);
  if (!taken.ok) return taken;
  const cleared = await clear(context, id, request.expectedTip);
  if (cleared.ok) return cleared;
  if (!cleared.blockers.some(({ code }) => code === 'rebase-conflict')) {
    return refuse(...(await setAside(context, id, cleared.blockers)));
  }
  // A rebase settles a conflict that is only in lockfiles, which the forge could not.
  const rebased = await rebaseMission(context, id, request.resolve);
  if (!rebased.ok) return rebased;
  return rebased.regenerated ? clearOrSetAside(context, id, { resolve: request.resolve }) : cleared;
}

/** Closes the mission of a merged pull request if it can. */
export async function afterItsEnd(context: Context, id: string): Promise<Published | Refusal> {
  const obstacles = await finish(context, id);
  const mission = (await context.store.read()).mission(id);
  const { pullRequest } = mission;
  if (!pullRequest) return refuse(...obstacles);
  if (!isOpen(mission)) return { ok: true, action: 'merged', pullRequest };
  return obstacles.length > 0
    ? refuse(...obstacles)
    : refuse({ code: 'pull-request-closed', ...pullRequestEnded(id, pullRequest, context.config) });
}

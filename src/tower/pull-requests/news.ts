import { isDeepStrictEqual } from 'node:util';
import type { Check, Forge, PullRequest } from '../../forges/forge';
import { messageOf } from '../../platform/errors';
import type { StoredPullRequest } from '../model/pull-request';
import type { WithPullRequest } from '../rules/pull-requests';
import type { Context } from '../runtime/context';
import { notifyAgent } from '../store/mail';
import { setStatus } from '../store/transitions';
import {
  checkFeedback,
  checkKey,
  type Feedback,
  letterTo,
  MOST_ITEMS,
  resultsOf,
  reviewFeedback,
  verdictsOf,
} from './feedback';
import { changePullRequest, noteState, noteTrouble, reread, troubleWith } from './record';
import { takeInTeammates } from './take-in';

// Asks the forge about one pull request, records the answer, and passes on what the worker must deal with.

/** Each costs requests, and the first few failures mostly explain the rest. */
const MOST_LOGS = 3;

export async function readNews(
  context: Context,
  forge: Forge,
  mission: WithPullRequest,
): Promise<PullRequest> {
  const now = await forge.read(mission.pullRequest.number);
  await takeChange(context, forge, mission, now);
  await noteTrouble(context, mission, 'watchTrouble');
  return now;
}

/** The revision is recorded last, so that a look which fails halfway is made again. */
export async function takeChange(
  context: Context,
  forge: Forge,
  mission: WithPullRequest,
  now: PullRequest,
): Promise<void> {
  const record = (revision: string): Promise<void> =>
    changePullRequest(context, mission, (ledger, current) =>
      noteState(ledger, current, { ...now, revision }),
    );
  if (now.state === 'open') {
    await record('');
    await catchUpWithHead(context, await reread(context, mission));
    await readChecks(context, forge, await reread(context, mission));
    await readReviews(context, forge, await reread(context, mission));
  } else if (mission.pullRequest.state === 'open') {
    // Only for the record, which must not hold up the closing of the mission.
    await keepLastVerdicts(context, forge, mission, now).catch((error: unknown) =>
      context.log(messageOf(error)),
    );
  }
  await record(now.revision);
}

/** An approval and the merge often come between the same two looks. */
async function keepLastVerdicts(
  context: Context,
  forge: Forge,
  mission: WithPullRequest,
  { number, head }: PullRequest,
): Promise<void> {
  const checks = resultsOf(await forge.checks(head), head);
  const reviews = verdictsOf(await forge.reviews(number));
  await changePullRequest(context, mission, (_, { pullRequest }) =>
    Object.assign(pullRequest, { checks, reviews }),
  );
}

export async function readChecks(context: Context, forge: Forge, mission: WithPullRequest): Promise<void> {
  const { head: commit, passedOn } = mission.pullRequest;
  const found = await forge.checks(commit);
  const failed = found.filter(
    (check) => check.state === 'failed' && !passedOn.includes(checkKey(check, commit)),
  );
  const feedback: Feedback[] = [];
  const isDue = failed.length > 0 && (await catchUpWithHead(context, mission));
  for (const [index, check] of (isDue ? failed : []).entries()) {
    feedback.push(
      checkFeedback(check, commit, index < MOST_LOGS ? await logOf(context, forge, check) : undefined),
    );
  }
  await passOn(context, mission, { checks: resultsOf(found, commit) }, feedback);
}

/** A log that cannot be had is no reason to keep the failure from the worker. */
function logOf({ log }: Context, forge: Forge, check: Check): Promise<string | undefined> {
  return forge.checkLog(check).catch((error: unknown) => {
    log(messageOf(error));
    return undefined;
  });
}

export async function readReviews(context: Context, forge: Forge, mission: WithPullRequest): Promise<void> {
  const { number, passedOn } = mission.pullRequest;
  const found = await forge.reviews(number);
  const feedback = reviewFeedback(found).filter(({ key }) => !passedOn.includes(key));
  const isDue = feedback.length > 0 && (await catchUpWithHead(context, mission));
  await passOn(context, mission, { reviews: verdictsOf(found) }, isDue ? feedback : []);
}

/**
 * Returns false where a person must decide, as after someone's force-push. The worker then hears nothing,
 * since it can fix only what its worktree holds.
 */
async function catchUpWithHead(context: Context, mission: WithPullRequest): Promise<boolean> {
  if (mission.pullRequest.head === mission.pushed?.commit) return true;
  const taken = await takeInTeammates(context, mission.id);
  if (!taken.ok) await noteTrouble(context, mission, 'trouble', troubleWith(taken.blockers));
  return taken.ok;
}

async function passOn(
  context: Context,
  known: WithPullRequest,
  seen: Partial<Pick<StoredPullRequest, 'checks' | 'reviews'>>,
  feedback: readonly Feedback[],
): Promise<void> {
  if (feedback.length === 0 && isDeepStrictEqual({ ...known.pullRequest, ...seen }, known.pullRequest)) {
    return;
  }
  await changePullRequest(context, known, (ledger, mission) => {
    const { pullRequest } = mission;
    // A fix was pushed meanwhile, so these results are out of date.
    if (pullRequest.head !== known.pullRequest.head) return;
    Object.assign(pullRequest, seen);
    const items = feedback.filter(({ key }) => !pullRequest.passedOn.includes(key)).slice(0, MOST_ITEMS);
    if (items.length === 0 || !ledger.agentFor(mission.id, 'worker')) return;
    pullRequest.passedOn.push(...items.map(({ key }) => key));
    const subject = seen.checks
      ? `A check failed on pull request #${pullRequest.number}`
      : `Pull request #${pullRequest.number} was reviewed`;
    ledger.log(mission, subject);
    if (mission.status === 'completed') setStatus(ledger, mission, 'active');
    // The mission shows which checks failed, but not what the forge's reviewers wrote.
    const author = seen.checks ? undefined : `pull request #${pullRequest.number}`;
    notifyAgent(ledger, mission, 'worker', { subject, body: letterTo(items), author, wake: 'automatic' });
  });
}

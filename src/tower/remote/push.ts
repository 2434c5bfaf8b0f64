import { join } from 'node:path';
import { isForgeToken } from '../../platform/environment';
import { type Refusal, refuse } from '../gates/blockers';
import { type Git, hasSucceeded } from '../git/git';
import { missingObjects } from '../git/objects';
import { withPrePushLacking } from '../git/push-hook';
import { ANY_VALUE, moveRef } from '../git/refs';
import { commitsNotOn, pushBranch, withoutPrompts, withUrlFrom } from '../git/remotes';
import { hooksFolder } from '../git/settings';
import { RemoteSettings, remoteUrl, upstreamName } from '../git/upstream';
import type { Buildable } from '../landing/candidate';
import { isPerson } from '../model/callers';
import { type Context, update } from '../runtime/context';
import { environmentIn } from '../worktrees/environment';
import { gitDirOf, requireWorktree } from '../worktrees/location';
import { saidBy, transferError } from './failures';
import { fetchTip, forTransfer } from './fetch';
import { hasLostLease, refusalOfPush, remoteBranchMoved, unpushedWork } from './push-refusals';
import type { PushTarget } from './push-target';

export { type PushTarget, pushTargetOf } from './push-target';

/** The way to one branch on a remote. */
interface Route {
  git: Git;
  settings: RemoteSettings;
  pushUrl: string;
  /** Fetches the branch from where pushes go, which need not be where fetches come from. */
  look: () => Promise<string | undefined>;
}

/** Git's credential helpers and prompts read these, so a push keeps them though other programs in a worktree do not. */
function isForSignIn(name: string): boolean {
  return /^(VSCODE_GIT_|(GIT|SSH)_ASKPASS)/.test(name) || isForgeToken(name);
}

/** The commit that the remote's branch is at now, with its objects fetched. Undefined where it has no such branch. */
export async function fetchPushed(context: Context, target: PushTarget): Promise<string | undefined> {
  return (await routeTo(withoutPrompts(forTransfer(context)), target)).look();
}

/** Pushes the judged commit, and records that. The caller holds the mission's lock and has judged the gates. */
export async function pushCommit(
  context: Context,
  facts: Buildable,
  target: PushTarget,
): Promise<{ ok: true; output: string } | Refusal> {
  const { mission, branch } = facts;
  await requireWorktree(context, mission);
  context.progress(`${mission.id}: pushing to ${upstreamName(target)}`);
  // Only a person is there to answer an askpass program.
  const isAttended = isPerson(context.caller);
  const route = await routeTo(
    isAttended ? forTransfer(context) : withoutPrompts(forTransfer(context)),
    target,
  );
  const theirs = await route.look();
  if (theirs === branch.tip) {
    await recordPush(context, mission.id, target, theirs);
    return { ok: true, output: 'Everything up-to-date' };
  }
  if (theirs !== undefined && theirs === (await context.history.resolve(intentRef(mission.id)))) {
    await recordPush(context, mission.id, target, theirs, { isTip: false });
  } else if (theirs !== undefined && !(await mayReplace(context, facts, theirs))) {
    return refuse(remoteBranchMoved(facts, target, theirs));
  }
  const carried = await othersWork(context, route, facts, target);
  if (carried.length > 0) return refuse(unpushedWork(facts, target.remote, carried));

  await moveRef(context.git, intentRef(mission.id), { from: ANY_VALUE, to: branch.tip });
  const outcome = await pushBranch(await inWorktree(context, route, facts), {
    ...target,
    commit: branch.tip,
    replacing: theirs,
    checksSubmodules: !/^(no|false|off|0)$/i.test(route.settings.get('push.recursesubmodules') ?? 'no'),
  });
  if (hasSucceeded(outcome)) {
    await recordPush(context, mission.id, target, branch.tip);
    return { ok: true, output: saidBy(outcome) };
  }
  const refusal = refusalOfPush(target, outcome);
  if (!refusal) throw transferError('push', target.remote, outcome);
  await moveRef(context.git, intentRef(mission.id), { from: ANY_VALUE, to: null });
  const now = hasLostLease(outcome) ? await route.look() : undefined;
  return refuse(now === undefined || now === theirs ? refusal : remoteBranchMoved(facts, target, now));
}

async function routeTo(git: Git, target: PushTarget): Promise<Route> {
  const local = git.with({ signal: undefined });
  const [settings, fetchUrl, pushUrl] = await Promise.all([
    RemoteSettings.read(local),
    remoteUrl(local, target.remote, 'fetch'),
    remoteUrl(local, target.remote, 'push'),
  ]);
  const source = pushUrl === fetchUrl ? target.remote : pushUrl;
  return {
    git,
    settings,
    pushUrl,
    look: async () => (await fetchTip(git, settings, target, source))?.commit,
  };
}

/** The pre-push hook sees the mission's files. It is the checkout's hook, because the mission could edit its own. */
async function inWorktree(context: Context, { git, pushUrl }: Route, { mission }: Buildable): Promise<Git> {
  const { id, worktree } = mission;
  const signIn = Object.entries(context.environment).filter(([name]) => isForSignIn(name));
  const inherited = { ...environmentIn(context, id, worktree), ...Object.fromEntries(signIn) };
  const there = git.at(worktree.path, gitDirOf(context, worktree)).with({ inherited });
  const { checkout, stateDir } = context.repository;
  // The hook may well run the mission's tests, which an agent wrote.
  return withPrePushLacking(
    withUrlFrom(there, checkout, pushUrl),
    signIn.map(([name]) => name).filter(isForgeToken),
    { hooks: await hooksFolder(context.git), scratch: join(stateDir, 'push-hooks') },
  );
}

/** Whether the remote's commit is Tower's last push, or is in the branch, itself or as Tower has rebased it. */
async function mayReplace(
  { git, history }: Context,
  { mission, branch }: Buildable,
  theirs: string,
): Promise<boolean> {
  if (theirs === mission.pushed?.commit || (await history.contains(branch.tip, theirs))) return true;
  const lost = await missingObjects(
    git,
    mission.rebases.flatMap(({ from, to }) => [from, to]),
  );
  let kept = branch.tip;
  for (const { from, to } of mission.rebases.toReversed()) {
    if (lost.includes(from) || lost.includes(to) || !(await history.contains(kept, to))) continue;
    if (await history.contains(from, theirs)) return true;
    kept = from;
  }
  return false;
}

/** The commits below the mission's own that the push would publish. */
async function othersWork(
  context: Context,
  { git, settings }: Route,
  { base, branch }: Buildable,
  target: PushTarget,
): Promise<string[]> {
  const upstream = settings.upstreamOf(base) ?? { remote: target.remote, branch: base };
  const known = { remotes: [target.remote, upstream.remote], ref: settings.trackingRef(upstream) };
  const list = (): Promise<string[]> => commitsNotOn(context.git, branch.fork.commit, known);
  if ((await list()).length === 0) return [];
  // They may have reached the remote since the last fetch. One that has no base yet gets the whole history, as from git.
  return (await fetchTip(git, settings, upstream)) ? list() : [];
}

/** Holds a commit from before its push until that is recorded, so that after a crash Tower knows it as its own. */
function intentRef(id: string): string {
  return `refs/tower/pushing/${id}`;
}

async function recordPush(
  context: Context,
  id: string,
  target: PushTarget,
  commit: string,
  { isTip } = { isTip: true },
): Promise<void> {
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    const isNews = mission.pushed?.commit !== commit || mission.pushed.remote !== target.remote;
    mission.pushed = { ...mission.pushed, remote: target.remote, branch: target.branch, commit };
    if (isTip) mission.ownTip = commit;
    if (isNews) ledger.log(mission, `pushed to ${target.remote}`);
  });
  await moveRef(context.git, intentRef(id), { from: ANY_VALUE, to: null });
}

import { basename, join } from 'node:path';
import { toCodedError } from '../platform/errors';
import { exists, readTextIfPresent } from '../platform/files';
import { stillRuns } from '../platform/lock';
import { loadConfig } from './config/layers';
import { type Context, update } from './context';
import type { Tip } from './git/history';
import { dropLandingWorktree, findLandingWorktree, LANDING } from './landing/batch';
import { findInBase, reconcile } from './landing/reconcile';
import { ifFree, namedLock } from './locks';
import type { Mission, Worktree } from './model';
import { allLocks, isHalfReopened, lockBehind } from './recovery';
import { isOpen } from './rules/lifecycle';
import { type Ledger, stateOf } from './store/ledger';
import { isLinked, movedTo, relink } from './worktrees/links';
import { gitDirOf } from './worktrees/site';

export interface Problem {
  code: string;
  detail: string;
  remedy: string;
  missionId?: string;
}

/** A problem, and the repair for it where one loses nothing. It returns what it did. */
type Diagnosis = Problem & { repair?: () => Promise<string> };

const FIX = 'Run `tower doctor --fix`.';

export async function diagnose(context: Context): Promise<Diagnosis[]> {
  const problems: Diagnosis[] = await lockProblems(context);
  const report = (error: unknown): undefined => {
    const { code, message } = toCodedError(error);
    problems.push({
      code,
      detail: message,
      remedy: 'Do what the detail says, then run `tower doctor` again.',
    });
    return undefined;
  };
  await loadConfig(context.repository.stateDir).catch(report);
  const ledger = await context.store.read().catch(report);
  if (ledger?.state.base)
    await missionProblems(context, ledger).then((found) => problems.push(...found), report);
  return problems;
}

async function lockProblems(context: Context): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const lock of await allLocks(context)) {
    const status = await lock.status();
    const { holder } = status ?? {};
    if (!status || (status.alive && (!holder || stillRuns(holder)))) continue;
    const detail = `${basename(lock.path)} is held by process ${holder?.pid ?? 'unknown'}, which is gone.`;
    problems.push(
      status.alive
        ? {
            code: 'git-still-running',
            detail: `${detail} Its child, process ${holder?.child?.pid ?? ''}, still runs.`,
            remedy: `Wait for it, or end it. Then: ${FIX}`,
          }
        : { code: 'stale-lock', detail, remedy: FIX },
    );
  }
  return problems;
}

async function missionProblems(context: Context, ledger: Ledger): Promise<Diagnosis[]> {
  const { missions, roster } = ledger.state;
  const tips = await context.history.tips([
    ledger.base,
    ...missions.flatMap(({ worktree }) => worktree?.branch ?? []),
  ]);
  const baseTip = tips.get(ledger.base);
  const problems: Diagnosis[] = [];
  if (!baseTip) {
    problems.push({
      code: 'base-missing',
      detail: `The base branch ${ledger.base} is gone.`,
      remedy: 'Restore it, or call tower_init with base and reanchor.',
    });
  }
  for (const mission of missions) {
    const { id, intent, worktree } = mission;
    const found: Diagnosis[] = [];
    const isAbandoned = intent
      ? !(await lockBehind(context, id, intent).status())?.alive
      : isHalfReopened(mission);
    if (isAbandoned)
      found.push({
        code: 'interrupted',
        detail: `The ${intent?.kind ?? 'undo'} of ${id} was cut short.`,
        remedy: FIX,
      });
    if (worktree && intent?.kind !== 'remove')
      found.push(...(await worktreeProblems(context, mission, worktree, tips.get(worktree.branch))));
    const tip = worktree && tips.get(worktree.branch);
    if (isOpen(mission) && !intent && baseTip && tip)
      found.push(...(await unrecordedMerge(context, mission, baseTip.commit, tip.commit)));
    problems.push(...found.map((problem) => ({ ...problem, missionId: id })));
  }
  for (const { name, missionId } of roster.filter((agent) => stateOf(agent) !== agent.state)) {
    const remedy =
      'Open the repository in the editor or run `tower serve`, then call tower_adopt with resume.';
    problems.push({ code: 'agent-interrupted', detail: `${name} went with its host.`, remedy, missionId });
  }
  return [...problems, ...(await leftoverLanding(context))];
}

async function worktreeProblems(
  context: Context,
  mission: Mission,
  worktree: Worktree,
  tip?: Tip,
): Promise<Diagnosis[]> {
  const { id } = mission;
  const isThere = await exists(worktree.path);
  const moved = isThere ? undefined : await movedTo(context, worktree);
  const problems: Diagnosis[] = [];
  if (!tip && isOpen(mission)) {
    const repair = (): Promise<string> => restoreBranch(context, mission, worktree);
    problems.push({
      code: 'branch-missing',
      detail: `The branch ${worktree.branch} is gone.`,
      remedy: FIX,
      repair,
    });
  }
  const repair = async (): Promise<string> => {
    const path = moved ?? worktree.path;
    await relink(context, { ...worktree, path });
    await update(context, (ledger) => {
      const current = ledger.mission(id).worktree;
      // The ignored files went with the folder, so the set-up has to run again.
      if (current) Object.assign(current, { path, setup: isThere || moved ? current.setup : 'pending' });
    });
    return `Repaired the worktree of ${id}.`;
  };
  if (!isThere && !moved) {
    if (isOpen(mission))
      problems.push({ code: 'worktree-missing', detail: `${worktree.path} is gone.`, remedy: FIX, repair });
  } else if (moved ?? !(await isLinked(context, worktree))) {
    problems.push({
      code: 'worktree-unlinked',
      detail: `${moved ?? worktree.path} and the repository no longer point at each other.`,
      remedy: FIX,
      repair,
    });
  }
  return problems;
}

/** The worktree's own reflog outlives the branch, and ends at its last commit. */
async function restoreBranch(context: Context, mission: Mission, worktree: Worktree): Promise<string> {
  const reflog = (await readTextIfPresent(join(gitDirOf(context, worktree), 'logs', 'HEAD'))) ?? '';
  const logged = reflog
    .split('\n')
    .map((entry) => entry.split(' ')[1] ?? '')
    .findLast((id) => /[1-9a-f]/.test(id));
  const commit = logged ?? mission.ownTip ?? worktree.baseCommit;
  await context.git.run(['update-ref', `refs/heads/${worktree.branch}`, commit, '']);
  return `Restored ${worktree.branch} at ${commit.slice(0, 8)}.`;
}

async function unrecordedMerge(
  context: Context,
  mission: Mission,
  baseTip: string,
  tip: string,
): Promise<Diagnosis[]> {
  if (!(await findInBase(context, mission, baseTip, tip))) return [];
  const repair = async (): Promise<string> => {
    await reconcile(context, mission, baseTip, tip);
    return `Recorded ${mission.id} as merged.`;
  };
  return [
    { code: 'already-merged', detail: `The base holds all the work of ${mission.id}.`, remedy: FIX, repair },
  ];
}

async function leftoverLanding(context: Context): Promise<Diagnosis[]> {
  const [path, lock] = [await findLandingWorktree(context), namedLock(context, LANDING)];
  if (path === undefined || (await lock.status())?.alive) return [];
  const repair = async (): Promise<string> => {
    await ifFree(context, lock, dropLandingWorktree);
    return `Removed ${path}.`;
  };
  return [{ code: 'interrupted', detail: `A landing left its worktree at ${path}.`, remedy: FIX, repair }];
}

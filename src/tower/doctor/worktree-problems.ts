import { exists } from '../../platform/files';
import type { Tip } from '../git/history';
import { lastLoggedHead } from '../git/reflog';
import { branchRef, moveRef } from '../git/refs';
import type { Mission, Worktree } from '../model/records';
import { REPAIR } from '../model/steps';
import { isOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { freePath } from '../worktrees/create';
import { isLinked, movedTo, relink } from '../worktrees/links';
import { belongsElsewhere, gitDirOf } from '../worktrees/location';
import type { Diagnosis } from './problem';

export async function worktreeProblems(
  context: Context,
  mission: Mission,
  worktree: Worktree,
  tip?: Tip,
): Promise<Diagnosis[]> {
  const repair = (): Promise<string> => restoreBranch(context, mission, worktree);
  const branch = {
    code: 'branch-missing',
    detail: `The branch ${worktree.branch} is gone.`,
    remedy: [REPAIR],
    repair,
  };
  const folder = await folderProblem(context, mission, worktree);
  return [...(!tip && isOpen(mission) ? [branch] : []), ...(folder ? [folder] : [])];
}

async function folderProblem(
  context: Context,
  mission: Mission,
  worktree: Worktree,
): Promise<Diagnosis | undefined> {
  const found = (await exists(worktree.path)) ? worktree.path : await movedTo(context, worktree);
  const problem = (code: string, detail: string, place: () => Promise<string> | string): Diagnosis => ({
    code,
    detail,
    remedy: [REPAIR],
    repair: async () => placeWorktree(context, mission.id, { ...worktree, path: await place() }),
  });
  if (found === undefined) {
    return isOpen(mission)
      ? problem('worktree-missing', `${worktree.path} is gone.`, () => worktree.path)
      : undefined;
  }
  if (await belongsElsewhere(context, { ...worktree, path: found })) {
    const detail = `${found} belongs to the repository that this one was copied from.`;
    return problem('worktree-missing', detail, () => freePath(context, mission.id));
  }
  if (found === worktree.path && (await isLinked(context, worktree))) return undefined;
  return problem(
    'worktree-unlinked',
    `${found} and the repository no longer point at each other.`,
    () => found,
  );
}

async function placeWorktree(context: Context, id: string, worktree: Worktree): Promise<string> {
  // A new folder has none of the ignored files, so its set-up has to run again.
  const setup = (await exists(worktree.path)) ? worktree.setup : 'pending';
  await relink(context, worktree);
  await update(context, (ledger) => {
    ledger.mission(id).worktree = { ...worktree, setup };
  });
  return `Repaired the worktree of ${id}, at ${worktree.path}.`;
}

async function restoreBranch(context: Context, mission: Mission, worktree: Worktree): Promise<string> {
  const logged = await lastLoggedHead(gitDirOf(context, worktree));
  const commit = logged ?? mission.ownTip ?? worktree.baseCommit;
  await moveRef(context.git, branchRef(worktree.branch), { from: null, to: commit });
  return `Restored ${worktree.branch} at ${commit.slice(0, 8)}.`;
}

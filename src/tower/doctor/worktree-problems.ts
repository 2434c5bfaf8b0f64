import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { exists } from '../../platform/files';
import { assertNotLockedOut } from '../git/git-crypt';
import type { Tip } from '../git/history';
import { missingObjects } from '../git/objects';
import { loggedHeads } from '../git/reflog';
import { branchRef, moveRef } from '../git/refs';
import type { Mission, Worktree } from '../model/records';
import { REPAIR } from '../model/steps';
import { isOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { freePath } from '../worktrees/create';
import { isLinked, movedTo, relink } from '../worktrees/links';
import { gitDirOf, gitFolderId, ownerOf, wasMadeHere } from '../worktrees/location';
import { unreadableWorktree } from './git-file-problems';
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
  const { path } = worktree;
  const problem = (code: string, detail: string, place: () => Promise<string> | string): Diagnosis => ({
    code,
    detail,
    remedy: [REPAIR],
    repair: async () => placeWorktree(context, mission.id, { ...worktree, path: await place() }),
  });
  const unlinked = (folder: string): Diagnosis =>
    problem('worktree-unlinked', `${folder} and the repository no longer point at each other.`, () => folder);

  const owner = (await exists(path)) ? await ownerOf(context, worktree) : undefined;
  if (owner === 'this' && (await isLinked(context, worktree))) {
    await assertNotLockedOut(gitDirOf(context, worktree));
    return unreadableWorktree(context, worktree);
  }
  const moved = await movedTo(context, worktree);
  // After a move, an editor that saves to the old path makes a new folder there.
  if (owner === 'this' && (moved === undefined || (await exists(join(path, '.git'))))) return unlinked(path);
  if (moved !== undefined && (await ownerOf(context, { ...worktree, path: moved })) !== 'another') {
    return problem('worktree-unlinked', `The worktree of ${mission.id} has moved to ${moved}.`, () => moved);
  }
  if (owner === 'unknown') {
    const detail = `${path} was made by a repository of which this one is a copy. That one may still need it.`;
    return problem('worktree-unlinked', detail, async () => {
      const own = await freePath(context, mission.id);
      await cp(path, own, { recursive: true, verbatimSymlinks: true });
      return own;
    });
  }
  const theirs = owner ? path : moved;
  if (theirs !== undefined) {
    const detail = `${theirs} belongs to the repository that this one was copied from.`;
    return problem('worktree-missing', detail, () => freePath(context, mission.id));
  }
  if (!isOpen(mission)) return undefined;
  // In a copy, the recorded place is the original's to fill.
  const place = async (): Promise<string> =>
    (await wasMadeHere(context, worktree)) ? path : freePath(context, mission.id);
  return problem('worktree-missing', `${path} is gone.`, place);
}

async function placeWorktree(context: Context, id: string, worktree: Worktree): Promise<string> {
  // A new folder has none of the ignored files, so its set-up has to run again.
  const setup = (await exists(worktree.path)) ? worktree.setup : 'pending';
  const madeBy = await gitFolderId(context);
  await relink(context, worktree);
  await update(context, (ledger) => {
    ledger.mission(id).worktree = { ...worktree, setup, madeBy };
  });
  return `Repaired the worktree of ${id}, at ${worktree.path}.`;
}

async function restoreBranch(context: Context, mission: Mission, worktree: Worktree): Promise<string> {
  const { git, history, store } = context;
  const recorded = [mission.ownTip ?? worktree.baseCommit, worktree.baseCommit];
  const lost = await missingObjects(git, recorded);
  const known =
    recorded.find((commit) => !lost.includes(commit)) ??
    (await history.baseTip((await store.read()).baseOf(mission))).commit;
  const gitDir = gitDirOf(context, worktree);
  const [commit = known] = (await exists(gitDir)) ? await loggedHeads(git.at(gitDir, gitDir), known) : [];
  // Once a damaged ref is set aside, an older value that git had packed shows again.
  const packed = await history.resolve(branchRef(worktree.branch));
  const from = packed !== undefined && (await history.contains(commit, packed)) ? packed : null;
  await moveRef(git, branchRef(worktree.branch), { from, to: commit });
  const loss =
    lost.length > 0 && commit === known ? ` Git no longer has ${lost[0] ?? ''}, where it was.` : '';
  return `Restored ${worktree.branch} at ${commit.slice(0, 8)}.${loss}`;
}

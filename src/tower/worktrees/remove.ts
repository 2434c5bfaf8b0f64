import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, exists, renamePatiently } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { submodulesInIndex } from '../git/files';
import { branchRef, tryDeleteBranch } from '../git/refs';
import { hiddenEdits } from '../git/snapshot';
import { pathsOf, readStatus } from '../git/status';
import type { Mission, Worktree } from '../model/records';
import { REPAIR } from '../model/steps';
import { assertNoIntent } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { editedCopies } from './copies';
import { movedTo } from './links';
import { gitDirOf, gitIn, isPresent } from './location';
import { rescue } from './rescue';

export interface Inventory {
  /** Why the worktree must stay even when forced: it holds what a rescue ref cannot. */
  obstacle?: { reason: string; remedy: Step[] };
  unsaved: string[];
  ignored: string[];
}

/** What removing a worktree would cost. */
export async function takeInventory(context: Context, id: string, worktree: Worktree): Promise<Inventory> {
  const kept = (reason: string, next: Step): Inventory => ({
    obstacle: { reason, remedy: [next] },
    unsaved: [],
    ignored: [],
  });
  const gitDir = gitDirOf(context, worktree);
  if (await exists(join(gitDir, 'locked'))) {
    return kept('It is locked.', step('Run `git worktree unlock` on it first.'));
  }
  if (!(await exists(worktree.path))) {
    return (await movedTo(context, worktree)) ? kept('It has moved.', REPAIR) : { unsaved: [], ignored: [] };
  }
  if (!(await isPresent(context, worktree))) {
    return kept('It is not linked to this repository.', REPAIR);
  }

  const git = gitIn(context, worktree);
  const { entries } = await readStatus(git, 'ignored');
  const edited = [...(await editedCopies(context, worktree, id)), ...(await hiddenEdits(git, gitDir))];
  const submodules = await submodulesInIndex(git);
  const repositories: string[] = [];
  for (const folder of ['.', ...submodules, ...pathsOf(entries).filter((path) => path.endsWith('/'))]) {
    if ((await entryAt(join(worktree.path, folder, '.git')))?.isDirectory()) repositories.push(folder);
  }
  return {
    obstacle:
      repositories.length > 0
        ? {
            reason: `It holds a git repository of its own (${listFirstFew(repositories)}).`,
            remedy: [step('Move that out first.')],
          }
        : undefined,
    unsaved: [...pathsOf(entries.filter(({ file }) => file !== '!')), ...edited],
    ignored: pathsOf(entries.filter(({ file }) => file === '!')),
  };
}

/** Rescues a closed mission's worktree, then removes it. The caller holds the mission's lock. */
export async function removeWorktree(context: Context, id: string, worktree: Worktree): Promise<void> {
  const saved = await rescue(context, id, worktree, 'saved before its worktree was removed');
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    assertNoIntent(mission);
    mission.rescue = saved ?? mission.rescue;
    mission.intent = { kind: 'remove' };
  });
  try {
    // The folder is renamed before it is deleted, so a crash never leaves half a worktree at its path.
    if (await exists(worktree.path)) await renamePatiently(worktree.path, removalPath(worktree));
  } finally {
    await settleRemoval(context, (await context.store.read()).mission(id), worktree);
  }
}

function removalPath({ path }: Worktree): string {
  return `${path}.removing`;
}

export async function settleRemoval(context: Context, mission: Mission, worktree: Worktree): Promise<void> {
  const isGone = !(await exists(worktree.path));
  if (isGone) {
    // This follows no link, and unlike `git worktree prune` it leaves the user's other worktrees alone.
    const erase = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 });
    await erase(removalPath(worktree));
    await underLock(context, 'worktrees', () => erase(gitDirOf(context, worktree)));
    await deleteBranchUnlessUnmerged(context, mission, worktree);
  }
  await update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    delete current.intent;
    if (!isGone) return;
    current.worktree = null;
    ledger.log(current, 'worktree removed');
  });
}

/** Deletes the branch if it has no commits of its own, or exactly those that were merged. */
async function deleteBranchUnlessUnmerged(
  context: Context,
  mission: Mission,
  { branch, baseCommit }: Worktree,
): Promise<void> {
  const tip = await context.history.resolve(branchRef(branch));
  const hasNoUnmergedWork = tip === baseCommit || (mission.status === 'merged' && tip === mission.ownTip);
  if (tip !== undefined && hasNoUnmergedWork) await tryDeleteBranch(context.git, branch);
}

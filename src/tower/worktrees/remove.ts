import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, exists, renamePatiently } from '../../platform/files';
import { SUBMODULE_MODE } from '../git/changes';
import { splitNul } from '../git/git';
import { hiddenEdits } from '../git/snapshot';
import { pathsOf, readStatus } from '../git/status';
import { some } from '../model/blockers';
import type { Mission, Worktree } from '../model/records';
import { assertNoIntent } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { editedCopies } from './copies';
import { movedTo } from './links';
import { gitDirOf, gitIn, isPresent } from './location';
import { rescue } from './rescue';

export interface Inventory {
  /** Why the worktree must stay even when forced: it holds what a rescue ref cannot. */
  obstacle?: string;
  unsaved: string[];
  ignored: string[];
}

/** What removing a worktree would cost. */
export async function takeInventory(context: Context, id: string, worktree: Worktree): Promise<Inventory> {
  const kept = (obstacle: string): Inventory => ({ obstacle, unsaved: [], ignored: [] });
  const gitDir = gitDirOf(context, worktree);
  if (await exists(join(gitDir, 'locked'))) {
    return kept('It is locked. Run `git worktree unlock` on it first.');
  }
  if (!(await exists(worktree.path))) {
    return (await movedTo(context, worktree))
      ? kept('It has moved. Run `tower doctor --fix` first.')
      : { unsaved: [], ignored: [] };
  }
  if (!(await isPresent(context, worktree))) {
    return kept('It is not linked to this repository. Run `tower doctor --fix` first.');
  }

  const git = gitIn(context, worktree);
  const { entries } = await readStatus(git, 'ignored');
  const edited = [...(await editedCopies(context, worktree, id)), ...(await hiddenEdits(git, gitDir))];
  const gitlinks = splitNul(await git.run(['ls-files', '--stage', '-z']))
    .filter((record) => record.startsWith(SUBMODULE_MODE))
    .map((record) => record.slice(record.indexOf('\t') + 1));
  const repositories: string[] = [];
  for (const folder of ['.', ...gitlinks, ...pathsOf(entries).filter((path) => path.endsWith('/'))]) {
    if ((await entryAt(join(worktree.path, folder, '.git')))?.isDirectory()) repositories.push(folder);
  }
  return {
    obstacle:
      repositories.length > 0
        ? `It holds a git repository of its own (${some(repositories)}). Move that out first.`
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
    // One rename decides it, so a crash never leaves half a worktree in place.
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
    await deleteBranchIfSpent(context, mission, worktree);
  }
  await update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    delete current.intent;
    if (!isGone) return;
    current.worktree = null;
    ledger.log(current, 'worktree removed');
  });
}

/** A branch goes only if it holds nothing but what was merged. Git itself refuses one that is checked out. */
async function deleteBranchIfSpent(
  context: Context,
  mission: Mission,
  { branch, baseCommit }: Worktree,
): Promise<void> {
  const tip = await context.history.resolve(`refs/heads/${branch}`);
  const isSpent = tip === baseCommit || (mission.status === 'merged' && tip === mission.ownTip);
  if (tip !== undefined && isSpent) await context.git.attempt(['branch', '--delete', '--force', branch]);
}

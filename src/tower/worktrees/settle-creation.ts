import { join } from 'node:path';
import { exists } from '../../platform/files';
import { readStatus } from '../git/status';
import type { Worktree } from '../model/records';
import { type Context, update } from '../runtime/context';
import { forgetSpare } from '../store/spare-records';
import { layoutOf, listContents } from './contents';
import { type Creation, recordWorktree, rollBack } from './create';
import { mayDrop } from './drop';
import { leaveBehind } from './leftovers';
import { gitNamesFor } from './links';
import { gitDirOf, gitIn, isPresent, type WorktreeLocation } from './location';
import { submodulesOf } from './submodules';

/** Takes back a worktree that was just made, for an agent that then could not start. */
export async function withdrawWorktree(context: Context, id: string, worktree: Worktree): Promise<void> {
  const creation: Creation = {
    kind: 'create',
    path: worktree.path,
    branch: worktree.branch,
    start: worktree.baseCommit,
  };
  await update(context, (ledger) => {
    ledger.mission(id).intent = creation;
  });
  await settleCreation(context, id, creation);
}

/** After a crash: a worktree in which someone has worked is kept, and any other is rolled back. */
export async function settleCreation(context: Context, id: string, creation: Creation): Promise<void> {
  // If the folder was a spare, it has been the mission's since the intent was recorded.
  await forgetSpare(context.repository, id);
  const [gitName] = await gitNamesFor(context, creation.path);
  const location = gitName === undefined ? undefined : { path: creation.path, gitName };
  if (location && (await holdsWork(context, location, creation))) {
    await recordWorktree(context, id, creation, location);
    return;
  }
  const { path } = creation;
  const isCheckedOut = location && (await exists(join(gitDirOf(context, location), 'index')));
  if (!isCheckedOut && (await mayDrop(context, path)) && (await hasStrangeFiles(context, creation))) {
    await leaveBehind(context, path, { path });
  }
  await rollBack(context, id, creation);
}

async function holdsWork(
  context: Context,
  location: WorktreeLocation,
  { start }: Creation,
): Promise<boolean> {
  // Git writes the index last, so without one the checkout never finished.
  if (!(await exists(join(gitDirOf(context, location), 'index'))) || !(await isPresent(context, location))) {
    return false;
  }
  const { head, entries } = await readStatus(gitIn(context, location), 'ignored');
  if (head !== start || entries.some(({ file }) => file !== '!')) return true;
  const layout = layoutOf(entries, await submodulesOf(context, location));
  const { repositories, unreadable } = await listContents(location.path, layout);
  return repositories.length + unreadable.length > 0;
}

/** Whether a checkout that never finished has anything in it but files of its commit. */
export async function hasStrangeFiles(
  context: Context,
  { path, start }: Pick<Creation, 'path' | 'start'>,
): Promise<boolean> {
  const { files, repositories, unreadable } = await listContents(path, layoutOf([], []));
  const tracked = new Set(await context.history.files(start));
  return repositories.length + unreadable.length > 0 || files.some((file) => !tracked.has(file.path));
}

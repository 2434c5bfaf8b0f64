import { join } from 'node:path';
import { exists } from '../../platform/files';
import { readStatus } from '../git/status';
import type { Worktree } from '../model/records';
import { type Context, update } from '../runtime/context';
import { listContents } from './contents';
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
  const [gitName] = await gitNamesFor(context, creation.path);
  const location = gitName === undefined ? undefined : { path: creation.path, gitName };
  if (location && (await holdsWork(context, location, creation))) {
    await recordWorktree(context, id, creation, location);
    return;
  }
  const { path } = creation;
  const isCheckedOut = location && (await exists(join(gitDirOf(context, location), 'index')));
  if (!isCheckedOut && (await mayDrop(context, path)) && (await hasStrangeFiles(context, creation))) {
    await leaveBehind(context, path, { path, mayGo: false });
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
  const ignored = new Set(
    entries.filter(({ file }) => file === '!').map(({ path }) => path.replace(/\/$/, '')),
  );
  if (head !== start || entries.length > ignored.size) return true;
  const submodules = new Set(
    (await submodulesOf(context, location)).map(({ prefix = '' }) => prefix.slice(0, -1)),
  );
  const { repositories, unreadable } = await listContents(location.path, { ignored, submodules });
  return repositories.length + unreadable.length > 0;
}

/** Whether a checkout that never finished has anything in it but files of its commit. */
async function hasStrangeFiles(context: Context, { path, start }: Creation): Promise<boolean> {
  const { files, repositories, unreadable } = await listContents(path, {
    ignored: new Set(),
    submodules: new Set(),
  });
  const tracked = new Set(await context.history.files(start));
  return repositories.length + unreadable.length > 0 || [...files.keys()].some((file) => !tracked.has(file));
}

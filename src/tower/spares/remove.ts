import { exists } from '../../platform/files';
import { render } from '../../platform/phrase';
import { runCommands } from '../checks/commands';
import type { Context } from '../runtime/context';
import { forgetSpare, hasSpare, readSpare, type Spare, spareIds } from '../store/spare-records';
import { forgetCopies } from '../worktrees/copies';
import { pathFor } from '../worktrees/create';
import { dropWorktree, forgetWorktree } from '../worktrees/drop';
import { recordLeftover } from '../worktrees/leftovers';
import { belongsElsewhere, wasMadeHere } from '../worktrees/location';
import { rescue } from '../worktrees/rescue';
import { hasStarted, wantedSpares } from './choice';
import { holdsWork } from './condition';
import { underSpareLock } from './lock';

/** Removes the spares that no mission will use or that `worktrees.spares` has no room for. Returns their paths. */
export async function removeUnwantedSpares(context: Context): Promise<string[]> {
  const { repository, store, config } = context;
  const existing = await spareIds(repository);
  const wanted = wantedSpares(await store.read(), existing, config['worktrees.spares']);
  const removed: string[] = [];
  for (const id of existing.filter((each) => !wanted.includes(each))) {
    const path = await underSpareLock(context, id, (locked) => removeSpare(locked, id));
    if (path !== undefined) removed.push(path);
  }
  return removed;
}

/**
 * Ends a spare, and returns its path if the folder was deleted. A folder in which someone may have worked stays
 * where it is, for doctor to report. The caller holds the spare's lock.
 */
export async function removeSpare(context: Context, id: string): Promise<string | undefined> {
  const { repository, store } = context;
  if (!(await hasSpare(repository, id))) return undefined;
  if (hasStarted(await store.read(), id)) {
    await forgetSpare(repository, id);
    return undefined;
  }
  const spare = await readSpare(repository, id);
  const path = spare?.path ?? (await pathFor(context, id));
  let deleted: string | undefined;
  if (!(await exists(path)) || (spare && (await isOriginals(context, spare)))) {
    await forgetWorktree(context, path);
  } else if (!spare || (await holdsWork(context, spare))) {
    await recordLeftover(context, { path, mayGo: false, spareOf: id });
  } else {
    await tearDown(context, spare);
    deleted = path;
  }
  await forgetCopies(context, id);
  await forgetSpare(repository, id);
  return deleted;
}

/** The records of a copied repository name the spares of its original. */
async function isOriginals(context: Context, spare: Spare): Promise<boolean> {
  return !(await wasMadeHere(context, spare)) && belongsElsewhere(context, spare);
}

async function tearDown(context: Context, spare: Spare): Promise<void> {
  const { id, path, stage, head, left } = spare;
  // A person may have written one of these while the set-up ran.
  if (left.length > 0) {
    await rescue(context, id, { ...spare, baseCommit: head }, 'saved from its spare worktree');
  }
  const commands = stage === 'new' ? [] : context.config['worktrees.teardown'];
  const failure = await runCommands(context, id, spare, 'teardown', commands);
  context.signal.throwIfAborted();
  if (failure) context.log(`The spare worktree ${path} goes all the same. ${render(failure.summary)}`);
  await dropWorktree(context, path);
}

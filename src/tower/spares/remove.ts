import { exists } from '../../platform/files';
import { render } from '../../platform/phrase';
import { runCommands } from '../checks/commands';
import type { Context } from '../runtime/context';
import { forgetSpare, hasSpare, readSpare, type Spare, spareIds, writeSpare } from '../store/spare-records';
import { forgetCopies } from '../worktrees/copies';
import { pathFor } from '../worktrees/create';
import { dropWorktree, forgetWorktree } from '../worktrees/drop';
import { noteUsersHooks, restoreHooks } from '../worktrees/hooks';
import { recordLeftover } from '../worktrees/leftovers';
import { belongsElsewhere, wasMadeHere } from '../worktrees/location';
import { rescue } from '../worktrees/rescue';
import { hasStarted, wantedSpares } from './choice';
import { uncommittedIfUntouched } from './condition';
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
  if (!spare) await leaveAlone(context, id, await pathFor(context, id));
  const deleted = spare && (await deleteIfUntouched(context, spare));
  await forgetCopies(context, id);
  await forgetSpare(repository, id);
  return deleted;
}

async function deleteIfUntouched(context: Context, spare: Spare): Promise<string | undefined> {
  const { id, path, head } = spare;
  // The records of a copied repository name the spares of its original.
  if (!(await wasMadeHere(context, spare)) && (await belongsElsewhere(context, spare))) {
    await forgetWorktree(context, path);
    return undefined;
  }
  if (!spare.isErasing) {
    // What git cannot read may be anybody's, and must not keep the mission from starting elsewhere.
    const uncommitted = await uncommittedIfUntouched(context, spare).catch(() => undefined);
    if (!uncommitted) {
      await leaveAlone(context, id, path);
      return undefined;
    }
    // A person may have written one of these while the commands ran.
    if (uncommitted.length > 0) {
      await rescue(context, id, { ...spare, baseCommit: head }, 'saved from its spare worktree');
    }
    if (spare.stage !== 'new') await undoSetup(context, spare);
    await writeSpare(context.repository, { ...spare, stage: 'removing', isErasing: true });
  }
  await dropWorktree(context, path);
  return path;
}

async function undoSetup(context: Context, spare: Spare): Promise<void> {
  const { id, path, stage } = spare;
  // A set-up that was killed may have left the user's hooks pointing here.
  if (stage === 'pending') await restoreHooks(context, await noteUsersHooks(context, path), path);
  if (!(await exists(path))) return;
  await writeSpare(context.repository, { ...spare, stage: 'removing' });
  const failure = await runCommands(context, id, spare, 'teardown', context.config['worktrees.teardown']);
  context.signal.throwIfAborted();
  if (failure) context.log(`The spare worktree ${path} goes all the same. ${render(failure.summary)}`);
}

async function leaveAlone(context: Context, id: string, path: string): Promise<void> {
  await recordLeftover(context, { path, mayGo: false, spareOf: id });
}

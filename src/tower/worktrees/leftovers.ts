import { erase } from '../../platform/erase';
import { exists, renamePatiently } from '../../platform/files';
import type { Leftover } from '../model/records';
import { type Context, update } from '../runtime/context';
import { wasWrittenAfter } from './contents';
import { gitFolderId } from './location';

/** Gives a folder a name of its own beside the worktree at `path`, and records it so that doctor reports it. */
export async function leaveBehind(
  context: Context,
  folder: string,
  { path, mayGo = false }: { path: string; mayGo?: boolean },
): Promise<Leftover> {
  const stem = `${path}.${mayGo ? 'undeletable' : 'kept'}`;
  let aside = stem;
  for (let number = 2; await exists(aside); number++) aside = `${stem}-${number}`;
  // A record without a folder is dropped later. A folder without a record would never be mentioned.
  const leftover = await recordLeftover(context, { path: aside, mayGo });
  await renamePatiently(folder, aside);
  return leftover;
}

export async function recordLeftover(
  context: Context,
  folder: Pick<Leftover, 'path' | 'mayGo' | 'spareOf'>,
): Promise<Leftover> {
  const leftover = { ...folder, madeBy: await gitFolderId(context), leftAt: Date.now() };
  await update(context, ({ state }) => {
    state.leftovers = [...(state.leftovers ?? []).filter(({ path }) => path !== folder.path), leftover];
  });
  return leftover;
}

/** The leftovers that are still there. A copied repository has none of its original's. */
export async function findLeftovers(context: Context): Promise<Leftover[]> {
  const found: Leftover[] = [];
  for (const leftover of (await context.store.read()).state.leftovers ?? []) {
    const { path, madeBy, mayGo, leftAt = Infinity } = leftover;
    if (madeBy !== (await gitFolderId(context)) || !(await exists(path))) continue;
    found.push({ ...leftover, mayGo: mayGo && !(await wasWrittenAfter(path, leftAt)) });
  }
  return found;
}

/** Tries again to delete the leftovers that hold nobody's work, and returns those that went. */
export async function sweepLeftovers(context: Context): Promise<string[]> {
  const swept: string[] = [];
  for (const { path, mayGo } of await findLeftovers(context)) {
    if (mayGo && (await erase(path)).length === 0) swept.push(path);
  }
  if (swept.length === 0) return swept;
  await update(context, ({ state }) => {
    state.leftovers = state.leftovers?.filter(({ path }) => !swept.includes(path));
  });
  return swept;
}

export function describeLeftover({ path, mayGo, spareOf }: Leftover): string {
  if (spareOf !== undefined) {
    return `${path} was a spare worktree. Someone may have worked in it, so Tower neither uses nor deletes it.`;
  }
  return mayGo
    ? `${path} could not be deleted. It holds no unsaved work.`
    : `${path} holds files that Tower could not save or look into, so it was kept.`;
}

import { chmod, rm, rmdir, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { erase } from '../../platform/erase';
import { exists, renamePatiently } from '../../platform/files';
import { branchRef, tryDeleteBranch } from '../git/refs';
import type { Leftover, Mission, Worktree } from '../model/records';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { changedSince, listContents, type ListedFile, placeIn, stampOf, wasWrittenAfter } from './contents';
import type { Listing } from './inventory';
import { leaveBehind } from './leftovers';
import { gitDirOf, ownerOf } from './location';

export function closingPath({ path }: Worktree): string {
  return `${path}.closing`;
}

export function removalPath({ path }: Worktree): string {
  return `${path}.removing`;
}

/** Finishes a removal that was proved to lose nothing, and takes back any other. After a crash there is no listing. */
export async function settleRemoval(
  context: Context,
  mission: Mission,
  worktree: Worktree,
  listing?: Listing,
): Promise<Leftover[]> {
  const { path } = worktree;
  const isOursAt = async (folder: string): Promise<boolean> =>
    (await exists(folder)) && (await ownerOf(context, worktree, folder)) !== 'another';
  const isClosing = await isOursAt(closingPath(worktree));
  const isRemoving = await isOursAt(removalPath(worktree));
  const leftovers: Leftover[] = [];
  // An editor that saves to the old path makes a new folder there.
  const keepLateSaves = async (): Promise<void> => {
    if (await exists(path)) leftovers.push(await leaveBehind(context, path, { path }));
  };

  if (isClosing || isRemoving) await keepLateSaves();
  if (isClosing) await renamePatiently(closingPath(worktree), path);
  const isGone = !(await exists(path));
  if (isGone) {
    if (isRemoving) leftovers.push(...(await eraseFolder(context, mission, worktree, listing)));
    // Unlike `git worktree prune`, this leaves the user's other worktrees alone.
    await underLock(context, 'worktrees', () =>
      rm(gitDirOf(context, worktree), { recursive: true, force: true, maxRetries: 5 }),
    );
    await deleteBranchUnlessUnmerged(context, mission, worktree);
    await keepLateSaves();
  }
  await update(context, (ledger) => {
    const current = ledger.mission(mission.id);
    delete current.intent;
    if (!isGone) return;
    current.worktree = null;
    ledger.log(current, 'worktree removed');
  });
  return leftovers;
}

async function eraseFolder(
  context: Context,
  { intent }: Mission,
  worktree: Worktree,
  listing?: Listing,
): Promise<Leftover[]> {
  const folder = removalPath(worktree);
  // Earlier releases recorded no time.
  const savedAt = intent?.kind === 'remove' ? intent.savedAt : undefined;
  const hasNewWork = listing
    ? await eraseListed(folder, listing)
    : savedAt !== undefined && (await wasWrittenAfter(folder, savedAt));
  if (!hasNewWork && (await erase(folder)).length === 0) return [];
  return [await leaveBehind(context, folder, { path: worktree.path, mayGo: !hasNewWork })];
}

/**
 * A program whose working folder is in the worktree can write there under any name. So files go one by one, each
 * only while it has the stamp that was saved. Returns whether anything stays that may be work.
 */
async function eraseListed(root: string, { contents, layout }: Listing): Promise<boolean> {
  const eraseFile = async (file: ListedFile): Promise<void> => {
    const place = placeIn(root, file);
    if ((await stampOf(place)) !== file.stamp) return;
    // Its folder may be read-only.
    await unlink(place).catch(() => chmod(join(root, dirname(file.path)), 0o700).then(() => unlink(place)));
  };
  const limit = pLimit(32);
  // The caller tries again what fails here.
  await Promise.allSettled(contents.files.map((file) => limit(eraseFile, file)));
  const links = ['', ...layout.submodules].map((folder) => join(folder, '.git'));
  for (const path of [...layout.ignored, ...links]) await erase(join(root, path));
  for (const folder of contents.folders.toReversed()) {
    await rmdir(placeIn(root, folder)).catch(() => undefined);
  }
  if (!(await exists(root))) return false;

  const rest = await listContents(root, layout);
  return changedSince(contents, rest).length + rest.unsearched.length > 0;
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

import { chmod, rm, rmdir, unlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { erase } from '../../platform/erase';
import { exists, renamePatiently } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { branchRef, tryDeleteBranch } from '../git/refs';
import type { Leftover, Mission, Origin, Worktree } from '../model/records';
import { assertNoIntent } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { changedSince, listContents, stampOf } from './contents';
import { editedCopies } from './copies';
import { cannotBeSaved, type Inventory, type Obstacle } from './inventory';
import { leaveBehind } from './leftovers';
import { gitDirOf, ownerOf } from './location';
import { rescue } from './rescue';

// A worktree goes in four steps, and its folder's name shows how far it got:
//   M1           Its files are stamped, saved under the rescue ref, and looked up there.
//   M1.closing   Nobody can save to its path any more. If a stamp has changed, it is put back.
//   M1.removing  All of it is proved to be saved. It is deleted, but for a file that changes even now.
//   M1.kept or M1.undeletable   Whatever is left.

type Listing = NonNullable<Inventory['folder']>;

export interface Removal {
  /** Set where the worktree stays. */
  obstacle?: Obstacle;
  leftovers: Leftover[];
}

/** Saves a worktree, and gives the obstacle if the rescue ref then lacks any file of the inventory. */
export async function saveWhole(
  context: Context,
  id: string,
  worktree: Worktree,
  { folder }: Inventory,
  why: string,
): Promise<{ origin?: Origin; obstacle?: Obstacle }> {
  const { origin, holds } = await rescue(context, id, worktree, why);
  const unsaved: string[] = [];
  for (const path of [...(folder?.contents.files.keys() ?? []), ...(folder?.editedCopies ?? [])]) {
    if (!holds(path) && (await exists(join(worktree.path, path)))) unsaved.push(path);
  }
  return unsaved.length > 0 ? { obstacle: cannotBeSaved(unsaved) } : { origin };
}

/** Rescues a closed mission's worktree, then removes it. The caller holds the mission's lock. */
export async function removeWorktree(
  context: Context,
  id: string,
  worktree: Worktree,
  inventory: Inventory,
): Promise<Removal> {
  const { folder: listing } = inventory;
  const copies = await stampCopies(context, id, worktree);
  const { origin, obstacle } = await saveWhole(
    context,
    id,
    worktree,
    inventory,
    'saved before its worktree was removed',
  );
  if (obstacle) return { obstacle, leftovers: [] };
  const mission = await update(context, (ledger) => {
    const current = ledger.mission(id);
    assertNoIntent(current);
    current.rescue = origin ?? current.rescue;
    current.intent = { kind: 'remove' };
    return current;
  });

  let late: string[] = [];
  let leftovers: Leftover[];
  try {
    if (listing) {
      const closing = { ...worktree, path: closingPath(worktree) };
      await renamePatiently(worktree.path, closing.path);
      late = [
        ...changedSince(listing.contents, await listContents(closing.path, listing.layout)),
        ...[...(await stampCopies(context, id, closing))]
          .filter(([path, stamp]) => copies.get(path) !== stamp)
          .map(([path]) => path),
      ];
      if (late.length === 0) await renamePatiently(closing.path, removalPath(worktree));
    }
  } finally {
    leftovers = await settleRemoval(context, mission, worktree, listing);
  }
  if ((await context.store.read()).mission(id).worktree === null) return { leftovers };
  const reason = `It is still in use: ${listFirstFew(late.length > 0 ? late : ['.'])} changed meanwhile.`;
  return { obstacle: { reason, remedy: [step('Stop what writes there, then try again.')] }, leftovers };
}

/** Git ignores the copied files, so the listing has no stamps for them. */
async function stampCopies(
  context: Context,
  id: string,
  worktree: Worktree,
): Promise<Map<string, string | undefined>> {
  const stamps = new Map<string, string | undefined>();
  for (const path of await editedCopies(context, worktree, id)) {
    stamps.set(path, await stampOf(join(worktree.path, path)));
  }
  return stamps;
}

function closingPath({ path }: Worktree): string {
  return `${path}.closing`;
}

function removalPath({ path }: Worktree): string {
  return `${path}.removing`;
}

/** Finishes a removal that was proved to lose nothing, and takes back any other. */
export async function settleRemoval(
  context: Context,
  mission: Mission,
  worktree: Worktree,
  listing?: Listing,
): Promise<Leftover[]> {
  const { path } = worktree;
  const [closing, removing] = [closingPath(worktree), removalPath(worktree)];
  const isOursAt = async (folder: string): Promise<boolean> =>
    (await exists(folder)) && (await ownerOf(context, worktree, folder)) !== 'another';
  const [isClosing, isRemoving] = [await isOursAt(closing), await isOursAt(removing)];
  const leftovers: Leftover[] = [];
  // An editor that saves to the old path makes a new folder there.
  if ((isClosing || isRemoving) && (await exists(path))) {
    leftovers.push(await leaveBehind(context, path, { path, mayGo: false }));
  }
  if (isClosing) await renamePatiently(closing, path);

  const isGone = !(await exists(path));
  if (isGone) {
    const left = isRemoving ? await eraseProved(removing, listing) : undefined;
    if (left) leftovers.push(await leaveBehind(context, removing, { path, ...left }));
    // Unlike `git worktree prune`, this leaves the user's other worktrees alone.
    await underLock(context, 'worktrees', () =>
      rm(gitDirOf(context, worktree), { recursive: true, force: true, maxRetries: 5 }),
    );
    await deleteBranchUnlessUnmerged(context, mission, worktree);
    if (await exists(path)) leftovers.push(await leaveBehind(context, path, { path, mayGo: false }));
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

/**
 * A program whose working folder is in the worktree can write there under any name. So files go one by one, each
 * only while it has the stamp that was saved. Undefined where nothing stays.
 */
async function eraseProved(root: string, listing?: Listing): Promise<Pick<Leftover, 'mayGo'> | undefined> {
  if (listing) {
    const { contents, layout } = listing;
    const eraseFile = async ([path, stamp]: [string, string]): Promise<void> => {
      const file = join(root, path);
      if ((await stampOf(file)) !== stamp) return;
      // Its folder may be read-only.
      await unlink(file).catch(() => chmod(dirname(file), 0o700).then(() => unlink(file)));
    };
    const limit = pLimit(32);
    // What fails here is tried again below.
    await Promise.allSettled([...contents.files].map((file) => limit(eraseFile, file)));
    const links = ['', ...layout.submodules].map((folder) => join(folder, '.git'));
    for (const path of [...layout.ignored, ...links]) await erase(join(root, path));
    for (const folder of contents.folders.toReversed()) {
      await rmdir(join(root, folder)).catch(() => undefined);
    }
    if (!(await exists(root))) return undefined;

    const rest = await listContents(root, layout);
    if (changedSince(contents, rest).length + rest.unsearched.length > 0) return { mayGo: false };
  }
  return (await erase(root)).length > 0 ? { mayGo: true } : undefined;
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

import { join } from 'node:path';
import { exists, renamePatiently } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Leftover, Origin, Worktree } from '../model/records';
import { assertNoIntent } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { changedSince, listContents, placeIn, stampOf } from './contents';
import { editedCopies } from './copies';
import { cannotBeSaved, type Inventory, type Obstacle } from './inventory';
import { rescue } from './rescue';
import { lackOfRoom } from './room';
import { closingPath, removalPath, settleRemoval } from './settle-removal';

// A worktree goes in four steps, and its folder's name shows how far it got:
//   M1           Its files are stamped, saved under the rescue ref, and looked up there.
//   M1.closing   Nobody can save to its path any more. If a stamp has changed, it is put back.
//   M1.removing  All of it is proved to be saved. It is deleted, but for a file that changes even now.
//   M1.kept or M1.undeletable   Whatever is left.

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
  inventory: Inventory,
  why: string,
): Promise<{ origin?: Origin; obstacle?: Obstacle }> {
  const { folder } = inventory;
  const obstacle = await lackOfRoom(context, worktree, inventory);
  if (obstacle) return { obstacle };
  const { origin, holds } = await rescue(context, id, worktree, why);
  const unsaved: string[] = [];
  for (const file of folder?.contents.files ?? []) {
    if (!holds(file.path) && (await stampOf(placeIn(worktree.path, file)))) unsaved.push(file.path);
  }
  for (const path of folder?.editedCopies ?? []) {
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
    current.intent = { kind: 'remove', savedAt: Date.now() };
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
  const reason = `It is still in use: ${listFirstFew(late) || 'its folder'} changed meanwhile.`;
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

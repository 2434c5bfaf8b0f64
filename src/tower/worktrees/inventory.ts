import { access, constants } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt, exists, namesIn } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { ignoredAmong } from '../git/files';
import { hiddenEdits } from '../git/snapshot';
import { pathsOf, readStatus, type StatusEntry } from '../git/status';
import { REPAIR } from '../model/steps';
import type { Context } from '../runtime/context';
import { type Contents, type Layout, layoutOf, listContents } from './contents';
import { editedCopies } from './copies';
import { movedTo } from './links';
import { gitDirOf, gitIn, isPresent, type WorktreeLocation } from './location';
import { submodulesOf } from './submodules';

/** Why a worktree must stay even when forced. */
export interface Obstacle {
  reason: string;
  remedy: Step[];
  /** Removing other worktrees may end it. */
  lacksRoom?: boolean;
}

export interface Listing {
  layout: Layout;
  contents: Contents;
  editedCopies: string[];
}

/** What removing a worktree would cost. */
export interface Inventory {
  obstacle?: Obstacle;
  unsaved: string[];
  ignored: string[];
  /** Absent where the folder is gone. */
  folder?: Listing;
}

export async function takeInventory(
  context: Context,
  id: string,
  worktree: WorktreeLocation,
): Promise<Inventory> {
  const nothing = { unsaved: [], ignored: [] };
  const kept = (reason: string, next: Step): Inventory => ({
    ...nothing,
    obstacle: { reason, remedy: [next] },
  });
  if (await exists(join(gitDirOf(context, worktree), 'locked'))) {
    return kept('It is locked.', step('Run `git worktree unlock` on it first.'));
  }
  if (!(await exists(worktree.path))) {
    return (await movedTo(context, worktree)) ? kept('It has moved.', REPAIR) : nothing;
  }
  if (!(await isPresent(context, worktree))) return kept('It is not linked to this repository.', REPAIR);

  const submodules = await submodulesOf(context, worktree);
  for (const { gitDir, prefix = gitDir } of submodules) {
    if ((await namesIn(join(gitDir, 'worktrees'))).length === 0) continue;
    const remedy = step(
      'Remove those with `git worktree remove` first, or with `git worktree prune` if they are gone.',
    );
    return kept(`Its submodule ${prefix} has worktrees of its own.`, remedy);
  }

  const root = { git: gitIn(context, worktree), gitDir: gitDirOf(context, worktree), prefix: '' };
  const copies = await editedCopies(context, worktree, id);
  const [status, hidden]: [StatusEntry[], string[]] = [[], []];
  for (const { git, gitDir, prefix } of [root, ...submodules]) {
    if (prefix === undefined) continue;
    for (const entry of (await readStatus(git, 'ignored')).entries) {
      status.push({ ...entry, path: prefix + entry.path });
    }
    for (const path of await hiddenEdits(git, gitDir)) hidden.push(prefix + path);
  }

  const layout = layoutOf(status, submodules);
  const contents = await listContents(worktree.path, layout);
  const ignored = pathsOf(status.filter(({ file }) => file === '!'));
  const changed = [...new Set([...pathsOf(status.filter(({ file }) => file !== '!')), ...hidden, ...copies])];
  return {
    obstacle: await obstacleIn(context, worktree, contents, changed),
    unsaved: changed,
    ignored,
    folder: { layout, contents, editedCopies: copies },
  };
}

async function obstacleIn(
  context: Context,
  worktree: WorktreeLocation,
  { repositories, unreadable, special }: Contents,
  unsaved: readonly string[],
): Promise<Obstacle | undefined> {
  if (repositories.length > 0) {
    const reason = `It holds a repository of its own (${listFirstFew(repositories)}).`;
    return { reason, remedy: [step('Move that out first, or delete it.')] };
  }
  const ignored = new Set(special.length > 0 ? await ignoredAmong(gitIn(context, worktree), special) : []);
  const unstorable = [...unreadable, ...special.filter((path) => !ignored.has(path))];
  for (const path of unsaved) if (await isForbidden(join(worktree.path, path))) unstorable.push(path);
  return unstorable.length > 0 ? cannotBeSaved(unstorable) : undefined;
}

async function isForbidden(file: string): Promise<boolean> {
  try {
    if ((await entryAt(file))?.isFile()) await access(file, constants.R_OK);
    return false;
  } catch {
    return true;
  }
}

export function cannotBeSaved(paths: readonly string[]): Obstacle {
  return {
    reason: `Git cannot read or store ${listFirstFew([...new Set(paths)])}.`,
    remedy: [step('Make that readable, move it out or delete it. Then try again.')],
  };
}

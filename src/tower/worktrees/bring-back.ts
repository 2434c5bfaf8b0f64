import { writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { entryAt } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { checkOutAsChanges, forceTree } from '../git/files';
import { findFork } from '../git/fork';
import type { Git } from '../git/git';
import { History } from '../git/history';
import { missingObjects } from '../git/objects';
import { detachHead } from '../git/refs';
import { fetchLocalWork } from '../git/remotes';
import { checkOutSparsePaths } from '../git/sparse';
import { pathsOf } from '../git/status';
import { withFilesFrom } from '../git/trees';
import type { Mission, Origin, SavedFiles } from '../model/records';
import { type Context, type Project, update } from '../runtime/context';
import { gitDirOf, gitIn, type WorktreeLocation } from './location';
import { submodulesOf, twinInCheckout } from './submodules';

/** Lays rescued files over a new worktree as uncommitted changes, even those outside a sparse checkout. */
export async function bringBack(
  context: Context,
  location: WorktreeLocation,
  mission: Mission,
): Promise<void> {
  const origin = await withUnmergedFiles(context, mission);
  if (origin?.files === undefined) return;
  const git = gitIn(context, location);
  const changes = await context.history.changes(origin.commit, origin.files);
  const folders = new Set(changes.map(({ path }) => posix.dirname(path)));
  folders.delete('.');
  await checkOutSparsePaths(git, gitDirOf(context, location), [...folders]);
  await layOver(git, origin);
  if (origin.submodules) await bringBackSubmodules(context, location, origin.submodules);
}

/** A mission that undoes a merge starts from what was merged. This adds what was done in the old worktree since. */
async function withUnmergedFiles(
  context: Context,
  { id, origin, undoes }: Mission,
): Promise<Origin | undefined> {
  const { git, history, store } = context;
  const undone = undoes === undefined ? undefined : (await store.read()).findMission(undoes);
  const saved = undone?.landed && undone.rescue;
  if (!origin || saved?.files === undefined) return origin;
  if ((await missingObjects(git, [saved.commit, saved.files])).length > 0) return origin;

  // Neither the tip that landed nor what was pulled from the base afterwards is later work.
  const start = undone?.ownTip ?? saved.commit;
  const { commit: since } = await findFork(context, { baseTip: origin.commit, tip: saved.commit, start });
  const changed = pathsOf(await history.changes(since, saved.files));
  const { tree, conflicts } = await history.applyChange(origin.commit, since, saved.files);
  // Where a file and a folder collide, git names the file `<path>~<side>`.
  const inConflict = new Set(conflicts.flatMap((path) => [path, path.replace(/~\w+$/, '')]));
  const contested = changed.filter((path) => inConflict.has(path));
  const files = await withFilesFrom(git, tree, saved.files, [...conflicts, ...contested]);
  if (conflicts.length > 0) {
    const note = `${listFirstFew(contested.length > 0 ? contested : conflicts)} came back as it was left in the old worktree, without what the base has changed there since.`;
    context.progress(note);
    await update(context, (ledger) => void ledger.mission(id).notes.push(note));
  }

  const touched = (saved.submodules ?? []).filter(
    (each) => each.files !== undefined || changed.includes(each.prefix.slice(0, -1)),
  );
  const submodules = saved.submodules?.filter(({ prefix }) =>
    touched.some((outer) => prefix.startsWith(outer.prefix)),
  );
  return { ...origin, files, unfiltered: saved.unfiltered, submodules };
}

async function bringBackSubmodules(
  project: Project,
  location: WorktreeLocation,
  saved: NonNullable<Origin['submodules']>,
): Promise<void> {
  for (const submodule of await submodulesOf(project, location)) {
    const { git, prefix } = submodule;
    const own = saved.find((each) => each.prefix === prefix);
    if (!own) continue;
    await fetchLocalWork(git, await twinInCheckout(project, location, submodule));
    if ((await missingObjects(git, [own.commit, own.files ?? own.commit])).length > 0) continue;
    await forceTree(git, own.commit);
    await detachHead(git, own.commit);
    await layOver(git, own);
  }
}

async function layOver(git: Git, { files, unfiltered = [] }: SavedFiles): Promise<void> {
  if (files === undefined) return;
  await checkOutAsChanges(git, files);
  const history = new History(git);
  for (const path of unfiltered) {
    const file = join(git.folder, path);
    const bytes = (await entryAt(file))?.isFile() && (await history.content(files, path));
    if (bytes) await writeFile(file, bytes);
  }
}

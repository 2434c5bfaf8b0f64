import { join } from 'node:path';
import { entryAt } from '../../platform/files';
import { ancestry } from '../rules/scope';
import { type Change, EVERY_CHANGE, parseRawChanges, SUBMODULE_MODE } from './changes';
import { fromStdin, type Git, joinNul, splitNul } from './git';
import { indexEntries, setIndexEntries } from './index-entries';

/** Git holds each pathspec against each file. Past this many paths, only its plumbing is quick enough. */
export const MOST_PATHSPECS = 200;

/** Stages these files as they are on disk, deletions included. */
export async function stageFiles(git: Git, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  // Where the disk ignores case, `add` also keeps the index's spelling of a folder, so it is preferred.
  if (paths.length <= MOST_PATHSPECS) {
    await git.run(...fromStdin(['add', '--all', '--sparse'], paths));
    return;
  }

  // Sorted, a deleted file leaves the index before the folder that takes its name arrives.
  const files = paths.map((path) => path.replace(/\/$/, '')).sort();
  const hidden = await behindLinks(git.folder, files);
  const update = (options: string[], list: string[]): Promise<string> =>
    git.run(['update-index', ...options, '-z', '--stdin'], { input: joinNul(list) });
  if (hidden.size > 0) await update(['--force-remove'], [...hidden]);
  await update(
    ['--add', '--remove', '--replace', '--ignore-skip-worktree-entries'],
    files.filter((file) => !hidden.has(file)),
  );
}

/** The files whose folder has become a symbolic link. They are gone, but git refuses to look. */
async function behindLinks(root: string, files: readonly string[]): Promise<Set<string>> {
  const foldersOf = (file: string): string[] => ancestry(file).slice(0, -1);
  const links = new Set<string>();
  for (const folder of new Set(files.flatMap(foldersOf))) {
    if (foldersOf(folder).some((above) => links.has(above))) continue;
    if ((await entryAt(join(root, folder)))?.isSymbolicLink()) links.add(folder);
  }
  return new Set(files.filter((file) => foldersOf(file).some((folder) => links.has(folder))));
}

async function stagedChanges(git: Git, commit: string): Promise<Change[]> {
  return parseRawChanges(await git.run(['diff-index', '--cached', ...EVERY_CHANGE, commit, '--']));
}

/** The paths at which the index differs from a commit. */
export async function stagedPaths(git: Git, commit = 'HEAD'): Promise<string[]> {
  return (await stagedChanges(git, commit)).map(({ path }) => path);
}

/** Puts these files back in the index as a commit or tree has them. */
export async function unstageFiles(git: Git, paths: readonly string[], source = 'HEAD'): Promise<void> {
  if (paths.length === 0) return;
  const wanted = new Set(paths);
  // A file that the source lacks has the mode 0 there, which removes it.
  const inSource = (await stagedChanges(git, source))
    .filter(({ path }) => wanted.has(path))
    .map(({ oldMode, oldObject, path }) => ({ mode: oldMode, object: oldObject, path }));
  await setIndexEntries(git, inSource);
}

/** Replaces the index with HEAD's tree. It touches no file. */
export async function rebuildIndex(git: Git): Promise<void> {
  await git.run(['read-tree', 'HEAD']);
}

/** Git reads in full each file that is as new as its index. Writing the index once more spares later commands that. */
export async function refreshIndex(git: Git): Promise<void> {
  await git.run(['update-index', '-q', '--refresh', '--force-write-index']);
}

/** Writes every file of the index into an empty working tree. */
export async function checkOutIndex(git: Git): Promise<void> {
  await git.run(['checkout-index', '--all', '--index']);
}

/** Makes the files equal a tree. HEAD stays, so the difference shows as unstaged changes. */
export async function checkOutAsChanges(git: Git, tree: string): Promise<void> {
  await git.run(['read-tree', '--reset', '-u', tree]);
  await git.run(['reset', '--quiet']);
}

/** Makes the index and the tracked files equal a tree, even in a sparse checkout. Edits are lost. */
export async function forceTree(git: Git, tree: string): Promise<void> {
  await git.run(['read-tree', '--reset', '-u', '--no-sparse-checkout', '--no-recurse-submodules', tree]);
}

/** Every file and folder that the index lacks, ignored or not. A folder stands for all that is in it. */
export async function untrackedEntries(git: Git): Promise<string[]> {
  const listing = await git.run(['ls-files', '-z', '--others', '--directory']);
  return splitNul(listing).map((path) => path.replace(/\/$/, ''));
}

/** Switches to a branch and keeps uncommitted changes. False where git refuses. */
export async function trySwitchBranch(git: Git, branch: string): Promise<boolean> {
  return (await git.attempt(['checkout', '--quiet', branch, '--'])).exitCode === 0;
}

/** Switches to a branch. Uncommitted changes are lost. */
export async function forceSwitchBranch(git: Git, branch: string): Promise<void> {
  await git.run(['checkout', '--quiet', '--force', branch, '--']);
}

/** Stores the index as a tree. Undefined where it has unmerged entries. */
export async function stagedTree(git: Git): Promise<string | undefined> {
  return (await git.run(['write-tree'], { accept: [0, 128] })).trim() || undefined;
}

/** The folders that the index records as submodules. */
export async function submodulesInIndex(git: Git): Promise<string[]> {
  return (await indexEntries(git)).filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path);
}

/** The untracked files that match these patterns, which are written as in `.gitignore`. */
export async function untrackedFilesMatching(git: Git, patterns: readonly string[]): Promise<string[]> {
  const excludes = patterns.map((pattern) => `--exclude=${pattern}`);
  const listing = await git.run(['ls-files', '-z', '--others', '--ignored', ...excludes]);
  // A nested repository is listed as a folder.
  return splitNul(listing).filter((path) => !path.endsWith('/'));
}

/** Those of the paths that this working tree ignores. They need not exist. */
export async function ignoredAmong(git: Git, paths: readonly string[]): Promise<string[]> {
  // The "./" keeps git from reading a leading colon as pathspec magic.
  const input = joinNul(paths.map((path) => `./${path}`));
  const ignored = await git.run(['check-ignore', '-z', '--stdin'], { input, accept: [0, 1] });
  return splitNul(ignored).map((path) => path.slice('./'.length));
}

import { SUBMODULE_MODE } from './changes';
import { fromStdin, type Git, joinNul, splitNul } from './git';

/** Stages these files as they are on disk, deletions included. */
export async function stageFiles(git: Git, paths: readonly string[]): Promise<void> {
  if (paths.length > 0) await git.run(...fromStdin(['add', '--all', '--sparse'], paths));
}

export async function unstageFiles(git: Git, paths: readonly string[]): Promise<void> {
  if (paths.length > 0) await git.run(...fromStdin(['reset', '--quiet', 'HEAD'], paths));
}

/** Overwrites these files with what the index holds. */
export async function restoreFromIndex(git: Git, paths: readonly string[]): Promise<void> {
  if (paths.length > 0) await git.run(...fromStdin(['restore', '--worktree'], paths));
}

/** Replaces the index with HEAD's tree. It touches no file. */
export async function rebuildIndex(git: Git): Promise<void> {
  await git.run(['read-tree', 'HEAD']);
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
  return splitNul(await git.run(['ls-files', '--stage', '-z']))
    .filter((record) => record.startsWith(SUBMODULE_MODE))
    .map((record) => record.slice(record.indexOf('\t') + 1));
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

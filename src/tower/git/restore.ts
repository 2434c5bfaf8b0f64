import { readFile, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { entryAt } from '../../platform/files';
import { ancestry } from '../rules/scope';
import { type Change, EVERY_CHANGE, parseRawChanges, SUBMODULE_MODE } from './changes';
import { differingOnDisk } from './differences';
import { rebuildIndex, stagedPaths, unstageFiles } from './files';
import { type Git, joinNul } from './git';
import { withScratchIndex } from './snapshot';
import { pathsOf, readStatus } from './status';

/**
 * Takes an unfinished merge out of a working tree, path by path. An index entry or a file goes back to HEAD only
 * while it is the merge's result or a cut-off part of it, so whatever the user changed meanwhile stays.
 */
export async function removeMergeResult(git: Git, result: string, paths: ReadonlySet<string>): Promise<void> {
  const changes = parseRawChanges(await git.run(['diff-tree', ...EVERY_CHANGE, result, 'HEAD', '--']));
  const toHead = changes.filter(({ path }) => paths.has(path));
  const restaged = new Set(await stagedPaths(git, result));
  const { entries } = await readStatus(git, 'tracked');
  const unmerged = new Set(pathsOf(entries.filter(({ index, path }) => index === 'U' && paths.has(path))));

  const files = toHead.filter(({ mode, oldMode }) => mode !== SUBMODULE_MODE && oldMode !== SUBMODULE_MODE);
  // Deleting comes first, which also makes room on a full disk.
  for (const { path, status } of await writtenByGit(git, files)) {
    await (status === 'deleted' ? removeFile(git.folder, path) : rm(join(git.folder, path)));
  }
  await withScratchIndex(git, undefined, async (scratch) => {
    await rebuildIndex(scratch);
    await checkOutMissing(scratch, pathsOf(files.filter(({ status }) => status !== 'deleted')));
  });

  const staged = pathsOf(toHead).filter((path) => !restaged.has(path));
  await unstageFiles(git, [...new Set([...staged, ...unmerged])]);
}

async function writtenByGit(git: Git, toHead: readonly Change[]): Promise<Change[]> {
  const merged = toHead
    .filter(({ status }) => status !== 'added')
    .map(({ oldMode, oldObject, path }) => ({ mode: oldMode, object: oldObject, path }));
  const differing = new Set(await differingOnDisk(git, merged));
  const edited = new Set(pathsOf((await readStatus(git)).entries));
  const written: Change[] = [];
  for (const change of toHead) {
    const isWhole = change.status !== 'added' && !differing.has(change.path);
    if (isWhole || (edited.has(change.path) && (await isCutOff(git, change)))) written.push(change);
  }
  return written;
}

/** Whether a file is the start of one side of a change, as a git that was killed or ran out of space leaves it. */
async function isCutOff(git: Git, { path, mode, object, oldMode, oldObject }: Change): Promise<boolean> {
  const file = join(git.folder, path);
  if ((await obstacleAt(git.folder, path)) !== path || !(await entryAt(file))?.isFile()) return false;
  const start = await readFile(file);
  if (start.length === 0) return true;
  for (const blob of [
    oldMode.startsWith('100') ? oldObject : [],
    mode.startsWith('100') ? object : [],
  ].flat()) {
    const args = ['cat-file', '--filters', `--path=${path}`, blob];
    const { stdout } = await git.answer(args, { maxBytes: start.length + 1 });
    if (stdout.length > start.length && start.equals(stdout.subarray(0, start.length))) return true;
  }
  return false;
}

/** The path itself if anything is there, or else the file or link that stands where one of its folders should. */
export async function obstacleAt(root: string, path: string): Promise<string | undefined> {
  for (const part of ancestry(path)) {
    const entry = await entryAt(join(root, part));
    if (!entry) return undefined;
    if (!entry.isDirectory()) return part;
  }
  return path;
}

/** Writes those of the index's files that have nothing in their way, and returns them. It overwrites nothing. */
export async function checkOutMissing(git: Git, paths: readonly string[]): Promise<string[]> {
  const missing: string[] = [];
  for (const path of paths) if ((await obstacleAt(git.folder, path)) === undefined) missing.push(path);
  const args = ['checkout-index', '--index', '--ignore-skip-worktree-bits', '-z', '--stdin'];
  if (missing.length > 0) await git.run(args, { input: joinNul(missing) });
  return missing;
}

/** Removes a file and, as git does, the folders that this leaves empty. */
export async function removeFile(root: string, path: string): Promise<void> {
  await rm(join(root, path), { force: true });
  for (const folder of ancestry(path).slice(0, -1).reverse()) {
    await rmdir(join(root, folder)).catch(() => undefined);
  }
}

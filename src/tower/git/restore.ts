import { rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { exists } from '../../platform/files';
import { ancestry } from '../rules/scope';
import { type Change, EVERY_CHANGE, parseRawChanges, SUBMODULE_MODE } from './changes';
import { rebuildIndex } from './files';
import { fromStdin, type Git, joinNul, splitNul } from './git';
import { withScratchIndex } from './snapshot';
import { pathsOf, readStatus } from './status';

/**
 * Takes an unfinished merge out of a working tree, path by path. An index entry or a file goes back to
 * HEAD only while it still equals the merge's result, so whatever the user changed meanwhile stays.
 */
export async function removeMergeResult(git: Git, result: string, paths: ReadonlySet<string>): Promise<void> {
  const diff = async (...args: string[]): Promise<Change[]> =>
    parseRawChanges(await git.run([...args, '--']));
  const toHead = (await diff('diff-tree', ...EVERY_CHANGE, result, 'HEAD')).filter(({ path }) =>
    paths.has(path),
  );
  const restaged = new Set(pathsOf(await diff('diff-index', '--cached', ...EVERY_CHANGE, result)));
  const { entries } = await readStatus(git, 'tracked');
  const unmerged = new Set(pathsOf(entries.filter(({ index, path }) => index === 'U' && paths.has(path))));

  await restoreFiles(git, await stillAsMerged(git, toHead));

  const staged = pathsOf(toHead).filter((path) => !restaged.has(path));
  const reset = [...new Set([...staged, ...unmerged])];
  if (reset.length > 0) await git.run(...fromStdin(['reset', '--quiet', '--refresh', 'HEAD'], reset));
}

async function stillAsMerged(git: Git, toHead: readonly Change[]): Promise<Change[]> {
  const files = toHead.filter(({ mode, oldMode }) => mode !== SUBMODULE_MODE && oldMode !== SUBMODULE_MODE);
  // A new index has no file times, so git compares the content, through the repository's filters.
  const edited = await withScratchIndex(git, undefined, async (scratch) => {
    const merged = files.filter(({ status }) => status !== 'added');
    await scratch.run(['update-index', '-z', '--index-info'], {
      input: joinNul(merged.map(({ oldMode, oldObject, path }) => `${oldMode} ${oldObject}\t${path}`)),
    });
    await scratch.run(['update-index', '-q', '--refresh'], { accept: [0, 1] });
    return new Set(splitNul(await scratch.run(['diff-files', '--name-only', '-z'])));
  });
  return files.filter(({ path }) => !edited.has(path));
}

async function restoreFiles(git: Git, toHead: readonly Change[]): Promise<void> {
  const pathsThatAre = (wanted: Change['status']): string[] =>
    pathsOf(toHead.filter(({ status }) => status === wanted));
  for (const path of pathsThatAre('deleted')) await removeFile(git.folder, path);
  const missing: string[] = [];
  for (const path of pathsThatAre('added')) if (!(await exists(join(git.folder, path)))) missing.push(path);
  await withScratchIndex(git, undefined, async (scratch) => {
    await rebuildIndex(scratch);
    await scratch.run(['checkout-index', '--force', '-z', '--stdin'], {
      input: joinNul(pathsThatAre('modified')),
    });
    await scratch.run(['checkout-index', '-z', '--stdin'], { input: joinNul(missing) });
  });
}

/** Removes a file and, as git does, the folders that this leaves empty. */
export async function removeFile(root: string, path: string): Promise<void> {
  await rm(join(root, path), { force: true });
  for (const folder of ancestry(path).slice(0, -1).reverse()) {
    await rmdir(join(root, folder)).catch(() => undefined);
  }
}

import { ancestry } from '../rules/scope';
import { SUBMODULE_MODE } from './changes';
import { type Git, literal, splitNul } from './git';
import { type IndexEntry, REMOVED, setIndexEntries, writeTree } from './index-entries';
import { type Snapshot, withScratchIndex } from './snapshot';

/** Every file of a commit or tree, or only those at or under a path. */
export async function listTree(git: Git, tree: string, only?: string): Promise<IndexEntry[]> {
  const selection = only === undefined ? [tree] : [tree, '--', literal(only)];
  return splitNul(await git.run(['ls-tree', '-r', '-z', '--full-tree', ...selection])).map((record) => {
    const tab = record.indexOf('\t');
    const [mode = '', , object = ''] = record.slice(0, tab).split(' ');
    return { mode, object, path: record.slice(tab + 1) };
  });
}

/** The files that a snapshot has as they were on disk. */
export async function filesHeldBy(git: Git, { files, outdated = [] }: Snapshot): Promise<string[]> {
  const missed = new Set(outdated);
  const entries = await listTree(git, files);
  return entries
    .filter(({ path, mode }) => mode !== SUBMODULE_MODE && !missed.has(path))
    .map(({ path }) => path);
}

/** Windows limits a command line to about this many characters. */
const LONGEST_COMMAND = 30_000;

/** The files and folders that lie on the way to these paths, or beside one that does. It may list more. */
export async function namesAround(git: Git, tree: string, paths: readonly string[]): Promise<string[]> {
  const folders = [...new Set(paths.flatMap((path) => ancestry(path).slice(0, -1)))];
  const wanted = ['.', ...folders.map((folder) => literal(`${folder}/`))];
  const selection = wanted.join('" "').length < LONGEST_COMMAND ? [tree, '--', ...wanted] : ['-r', tree];
  return splitNul(await git.run(['ls-tree', '-t', '-z', '--name-only', '--full-tree', ...selection]));
}

/** A tree with these paths as another has them. One that the other lacks is left out. */
export async function withFilesFrom(
  git: Git,
  tree: string,
  source: string,
  paths: readonly string[],
): Promise<string> {
  const entries = new Map((await listTree(git, source)).map((entry) => [entry.path, entry]));
  const absent = { mode: REMOVED, object: '0'.repeat(tree.length) };
  return withScratchIndex(git, undefined, async (scratch) => {
    await scratch.run(['read-tree', '--no-sparse-checkout', tree]);
    await setIndexEntries(
      scratch,
      paths.map((path) => entries.get(path) ?? { ...absent, path }),
    );
    return writeTree(scratch);
  });
}

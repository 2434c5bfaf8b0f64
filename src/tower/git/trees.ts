import { ancestry } from '../rules/scope';
import { type Git, joinNul, literal, splitNul } from './git';
import { withScratchIndex } from './snapshot';

export interface TreeEntry {
  mode: string;
  object: string;
  path: string;
}

/** Every file of a commit or tree. */
export async function listTree(git: Git, tree: string): Promise<TreeEntry[]> {
  return splitNul(await git.run(['ls-tree', '-r', '-z', '--full-tree', tree])).map((record) => {
    const tab = record.indexOf('\t');
    const [mode = '', , object = ''] = record.slice(0, tab).split(' ');
    return { mode, object, path: record.slice(tab + 1) };
  });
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
  const lines = paths.map((path) => {
    // To git, the mode 0 removes the path.
    const { mode, object } = entries.get(path) ?? { mode: '0', object: '0'.repeat(tree.length) };
    return `${mode} ${object}\t${path}`;
  });
  return withScratchIndex(git, undefined, async (scratch) => {
    await scratch.run(['read-tree', '--no-sparse-checkout', tree]);
    await scratch.run(['update-index', '-z', '--index-info'], { input: joinNul(lines) });
    return (await scratch.run(['write-tree'])).trim();
  });
}

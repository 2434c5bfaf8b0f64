import { type Git, joinNul, splitNul } from './git';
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

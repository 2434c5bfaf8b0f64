import { join } from 'node:path';
import { withScratchFolder } from '../../platform/scratch';
import { entryAt } from '../../platform/files';
import { type Git, joinNul, splitNul } from './git';
import { indexEntries, type IndexEntry, setIndexEntries } from './index-entries';
import { equalsBlob } from './phantoms';

/** What `check-attr` prints for a file that has no filter, or one that is known to give back what it took. */
const LOSSLESS_FILTERS = ['unspecified', 'unset', 'lfs', 'git-crypt'];

/**
 * A filter or a line-ending rule can drop part of a file as git stores it, such as a notebook's outputs.
 * Where checking a file out would not give back what is on disk, this puts the bytes themselves in a scratch index.
 * It returns those paths.
 */
export async function storeExactBytes(scratch: Git, unreadable: ReadonlySet<string>): Promise<string[]> {
  const converted: IndexEntry[] = [];
  for (const entry of await changedOrFiltered(scratch)) {
    const file = join(scratch.folder, entry.path);
    if (unreadable.has(entry.path) || !(await entryAt(file))?.isFile()) continue;
    if (!(await equalsBlob(file, entry.object))) converted.push(entry);
  }
  if (converted.length === 0) return [];

  const paths = converted.map(({ path }) => path);
  const [onDisk, checkedOut] = [await hashFiles(scratch, paths), await hashAsCheckedOut(scratch, paths)];
  const lossy = converted.filter((_, index) => onDisk[index] !== checkedOut[index]);
  const objects = await hashFiles(
    scratch,
    lossy.map(({ path }) => path),
    ['-w'],
  );
  await setIndexEntries(
    scratch,
    lossy.map((entry, index) => ({ ...entry, object: objects[index] ?? '' })),
  );
  return lossy.map(({ path }) => path);
}

async function changedOrFiltered(git: Git): Promise<IndexEntry[]> {
  const [all, comparison] = await Promise.all([
    indexEntries(git),
    git.answer(['diff-index', '--cached', '--name-only', '-z', 'HEAD', '--'], { accept: [0, 128] }),
  ]);
  const files = all.filter(({ mode }) => mode.startsWith('100'));
  const hasHead = comparison.exitCode === 0;
  if (!hasHead) return files;

  const changed = new Set(splitNul(comparison.stdout.toString()));
  const input = joinNul(files.map(({ path }) => path));
  // Each answer has three fields: the path, the attribute and its value.
  const answers = (await git.run(['check-attr', '-z', '--stdin', 'filter'], { input })).split('\0');
  return files.filter(
    ({ path }, index) => changed.has(path) || !LOSSLESS_FILTERS.includes(answers[3 * index + 2] ?? ''),
  );
}

function hashAsCheckedOut(git: Git, paths: readonly string[]): Promise<string[]> {
  return withScratchFolder(async (folder) => {
    await git.run(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], { input: joinNul(paths) });
    return hashFiles(
      git,
      paths.map((path) => join(folder, path)),
    );
  });
}

async function hashFiles(git: Git, paths: readonly string[], options: string[] = []): Promise<string[]> {
  if (paths.length === 0) return [];
  // This command has no `-z`. It reads a path in quotes as C does.
  const input = paths.map((path) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`).join('');
  return (await git.run(['hash-object', ...options, '--no-filters', '--stdin-paths'], { input })).split('\n');
}

import { copyFile, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { exists, unlessMissing } from '../../platform/files';
import { withScratchFolder } from '../../platform/scratch';
import { commitTreeAsTower } from './commits';
import { storeExactBytes } from './exact-bytes';
import { fromStdin, type Git, joinNul, splitNul } from './git';
import { indexEntries, REMOVED, setIndexEntries, writeTree } from './index-entries';
import { moveRef } from './refs';
import { pathsOf, readStatus } from './status';

/** Runs git on an index of its own, which starts as a copy of `from` or else empty. */
export function withScratchIndex<T>(
  git: Git,
  from: string | undefined,
  work: (git: Git) => Promise<T>,
): Promise<T> {
  return withScratchFolder(async (folder) => {
    const index = join(folder, 'index');
    const original = from === undefined ? undefined : await unlessMissing(stat(from));
    if (from !== undefined && original) {
      await copyFile(from, index);
      // Git trusts only entries older than the index, so the copy must not look newer.
      await utimes(index, original.atime, original.mtime);
    }
    return work(git.withEnvironment({ GIT_INDEX_FILE: index }));
  });
}

/**
 * Makes git look again at the files that `skip-worktree` or `assume-unchanged` hide from it, and returns them.
 * Never for the user's index. A file that a sparse checkout leaves out stays hidden.
 */
export async function unhide(scratch: Git): Promise<string[]> {
  const flagged = splitNul(await scratch.run(['ls-files', '-v', '-z'])).filter((record) =>
    /^[Ssh] /.test(record),
  );
  const hidden: string[] = [];
  for (const path of flagged.map((record) => record.slice(2))) {
    if (await exists(join(scratch.folder, path))) hidden.push(path);
  }
  for (const flag of hidden.length > 0 ? ['--no-skip-worktree', '--no-assume-unchanged'] : []) {
    await scratch.run(['update-index', flag, '-z', '--stdin'], { input: joinNul(hidden) });
  }
  return hidden;
}

/** The edited files that `git status` has been told not to see. */
export function hiddenEdits(git: Git, gitDir: string): Promise<string[]> {
  return withScratchIndex(git, join(gitDir, 'index'), async (scratch) => {
    const hidden = new Set(await unhide(scratch));
    const { entries } = hidden.size > 0 ? await readStatus(scratch, 'tracked') : { entries: [] };
    return pathsOf(entries.filter(({ path, file }) => hidden.has(path) && file !== '.'));
  });
}

export interface Snapshot {
  /** The tree of the index. Each side of a conflict is in it as `<path>~<stage>`. */
  staged?: string;
  /** The tree of the files on disk. */
  files: string;
  /** The files that this tree lacks or has with other content, because git could not read or store them. */
  outdated?: string[];
  /** The files that are stored byte for byte, and must be written back without git's filters. */
  unfiltered?: string[];
}

/** Git must look at every file, whatever the user has set up to make it faster. */
const THOROUGH = [
  'core.safecrlf=false',
  'core.fsmonitor=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
];

/** Records a working tree without touching it or its index. `alsoIgnored` names ignored files to include. */
export async function takeSnapshot(
  git: Git,
  gitDir: string,
  alsoIgnored: readonly string[] = [],
): Promise<Snapshot> {
  const staged = await snapshotOfIndex(git, gitDir);
  return withScratchIndex(git.withConfig(THOROUGH), join(gitDir, 'index'), async (scratch) => {
    await unhide(scratch);
    // Exit 1 means that some path could not be added. It is then outdated, or not in the tree.
    const add = ['add', '--sparse', '--ignore-errors'];
    const { exitCode } = await scratch.answer([...add, '--all'], { accept: [0, 1] });
    if (alsoIgnored.length > 0) {
      const [args, options] = fromStdin([...add, '--force'], alsoIgnored);
      await scratch.run(args, { ...options, accept: [0, 1] });
    }
    const differing = await scratch.run(['diff-files', '--name-only', '-z', '--ignore-submodules']);
    // Two names that are not UTF-8 can read alike, so one that is in the tree does not vouch for the other.
    const left =
      exitCode === 0 ? '' : await scratch.run(['ls-files', '-z', '--others', '--exclude-standard']);
    const outdated = splitNul(differing + left);
    const unfiltered = await storeExactBytes(scratch, new Set(outdated));
    return { staged, files: await writeTree(scratch), outdated, unfiltered };
  });
}

/** Undefined where there is no index. */
export async function snapshotOfIndex(git: Git, gitDir: string): Promise<string | undefined> {
  const index = join(gitDir, 'index');
  if (!(await exists(index))) return undefined;
  return withScratchIndex(git, index, async (scratch) => {
    const sides = await indexEntries(scratch, '--unmerged');
    await setIndexEntries(scratch, [
      ...sides.map((side) => ({ ...side, mode: REMOVED })),
      ...sides.map((side) => ({ ...side, path: `${side.path}~${side.stage}` })),
    ]);
    return writeTree(scratch);
  });
}

/** Commits a snapshot under a ref. The commits in `keep` and the ref's old value become its parents, so none is lost. */
export async function saveUnder(
  git: Git,
  ref: string,
  snapshot: Snapshot,
  keep: readonly string[],
  why: string,
): Promise<string> {
  const earlier = (await git.run(['rev-parse', '--quiet', '--verify', ref], { accept: [0, 1] })).trim();
  const { staged, files } = snapshot;
  const index =
    staged && staged !== files
      ? await commitTreeAsTower(git, staged, keep.slice(0, 1), 'Staged changes')
      : '';
  const commit = await commitTreeAsTower(git, files, [...keep, index, earlier].filter(Boolean), why);
  await moveRef(git, ref, { from: earlier || null, to: commit });
  return commit;
}

export function rescueRef(name: string): string {
  return `refs/tower/rescue/${name}`;
}

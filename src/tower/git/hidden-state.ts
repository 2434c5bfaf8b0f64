import { join } from 'node:path';
import { namesIn, readTextIfPresent } from '../../platform/files';
import { commitTreeAsTower } from './commits';
import type { Git } from './git';
import { writeTree } from './index-entries';
import { loggedHeads } from './reflog';
import { withScratchIndex } from './snapshot';

// A worktree's git dir holds work that no branch and no file shows, and that goes when the git dir does.

const OPERATION_HEADS = [
  'MERGE_HEAD',
  'MERGE_AUTOSTASH',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'REBASE_HEAD',
  'BISECT_HEAD',
  'ORIG_HEAD',
];
const WORKTREE_REFS = ['worktree', 'bisect', 'rewritten'].map((name) => `--glob=refs/${name}`);
const OPERATION_FILES = [
  'rebase-merge',
  'rebase-apply',
  'sequencer',
  'MERGE_MSG',
  'SQUASH_MSG',
  'BISECT_LOG',
];

/** Few enough for a command line on Windows. */
const MOST_PARENTS = 200;

/**
 * A commit that holds the hidden state of a git dir, or undefined where it has none beyond the `saved` revisions.
 * Its parents are the commits that only the reflog, an autostash or a worktree's own refs know. Its tree has the
 * patches, plans and messages of an unfinished operation.
 */
export async function commitHiddenState(
  git: Git,
  gitDir: string,
  [head, ...saved]: readonly [head: string, ...string[]],
): Promise<string | undefined> {
  const inGitDir = git.at(gitDir, gitDir);
  const files = (await namesIn(gitDir)).filter((name) => OPERATION_FILES.includes(name));
  const autostashes = await Promise.all(
    files.map(async (name) => (await readTextIfPresent(join(gitDir, name, 'autostash')))?.trim() ?? []),
  );
  const wanted = [...OPERATION_HEADS, ...autostashes.flat(), ...(await loggedHeads(inGitDir, head))];
  let tips = await tipsAmong(inGitDir, WORKTREE_REFS, wanted, [head, ...saved]);
  if (tips.length + files.length === 0) return undefined;

  const tree = await withScratchIndex(inGitDir, undefined, async (scratch) => {
    const plain = scratch.withConfig(['core.autocrlf=false', 'core.safecrlf=false']);
    if (files.length > 0) await plain.run(['add', '--force', '--sparse', '--', ...files]);
    return writeTree(scratch);
  });
  do {
    const commit = await commitTreeAsTower(git, tree, tips.slice(0, MOST_PARENTS), "Git's hidden state");
    tips = [commit, ...tips.slice(MOST_PARENTS)];
  } while (tips.length > 1);
  return tips[0];
}

/** The commits that hold all that a repository has and its remotes lack: branches, tags, stashes and reflogs. */
export function unpushedTips(git: Git): Promise<string[]> {
  return tipsAmong(git, ['--all', '--reflog', '--not', '--remotes'], [], []);
}

/** The fewest commits that hold the wanted revisions, less the excluded ones. One that does not exist is skipped. */
async function tipsAmong(
  git: Git,
  selection: readonly string[],
  wanted: readonly string[],
  excluded: readonly string[],
): Promise<string[]> {
  const revisions = [...wanted.filter(Boolean), ...excluded.map((name) => `^${name}`)];
  const input = revisions.map((name) => `${name}\n`).join('');
  const listing = await git.run(
    ['rev-list', '--ignore-missing', '--parents', '--stdin', ...selection, '--'],
    { input },
  );
  const rows = listing
    .split('\n')
    .filter(Boolean)
    .map((row) => row.split(' '));
  const parents = new Set(rows.flatMap((row) => row.slice(1)));
  return rows.map(([commit = '']) => commit).filter((commit) => !parents.has(commit));
}

import type { Git } from './git';

/** The one merge base of two tips. Undefined where there are several, or where only git can tell. */
export type MergeBases = (a: string, b: string) => string | undefined;

/** The graph takes memory by the square of its commits. */
const MOST_COMMITS = 10_000;

/** Reads the history of these tips back to where their starts meet, and then answers for any pair without git. */
export async function readMergeBases(
  git: Git,
  starts: readonly string[],
  tips: readonly string[],
): Promise<MergeBases> {
  const root = await commonAncestor(git, [...new Set(starts)]);
  if (root === undefined) return () => undefined;
  const input = [...tips, `^${root}`].map((name) => `${name}\n`).join('');
  const args = ['rev-list', '--topo-order', '--parents', `--max-count=${MOST_COMMITS}`, '--stdin'];
  const rows = (await git.run(args, { input })).split('\n').filter(Boolean).reverse();
  if (rows.length === MOST_COMMITS) return () => undefined;

  // Each commit has a bit, which is higher than its parents'. Its ancestry is its own bit with all of theirs.
  const commits = [root];
  const ancestry = new Map([[root, 1n]]);
  for (const row of rows) {
    const [commit = '', ...parents] = row.split(' ');
    const own = 1n << BigInt(commits.push(commit) - 1);
    ancestry.set(
      commit,
      parents.reduce((bits, parent) => bits | (ancestry.get(parent) ?? 0n), own),
    );
  }
  return (a, b) => {
    const common = (ancestry.get(a) ?? 0n) & (ancestry.get(b) ?? 0n);
    const newest = commits[common.toString(2).length - 1] ?? root;
    // Without the root among them, they may share older commits that were not read.
    return common & 1n && ancestry.get(newest) === common ? newest : undefined;
  };
}

/** Windows limits a command line. */
const COMMITS_AT_ONCE = 200;

async function commonAncestor(git: Git, commits: readonly string[]): Promise<string | undefined> {
  if (commits.length < 2) return commits[0];
  const args = ['merge-base', '--octopus', ...commits.slice(0, COMMITS_AT_ONCE)];
  const found = (await git.run(args, { accept: [0, 1, 128] })).trim();
  return found ? commonAncestor(git, [found, ...commits.slice(COMMITS_AT_ONCE)]) : undefined;
}

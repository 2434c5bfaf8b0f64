import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { REPLACE_MISSING_BASE } from '../model/steps';
import { type Blob, readBlobs } from './blobs';
import { type Change, EVERY_CHANGE, parseRawChanges } from './changes';
import { scaffoldCommit } from './commits';
import { type Edit, readEdits } from './edits';
import { type Git, gitError, literal, NOT_UTF8, splitNul } from './git';
import { type Hunk, readHunks } from './hunks';
import type { IndexEntry } from './index-entries';
import { DELETIONS, foldersAmong, type Range, readChangeLists } from './ranges';
import type { ScratchObjects } from './scratch-objects';
import { listTree } from './trees';

export interface Tip {
  commit: string;
  tree: string;
}

export interface Commit extends Tip {
  parents: string[];
  message: string;
}

export interface CommitRange {
  tip: string;
  /** Leaves out this commit and its ancestors. */
  excluding?: string;
  /** At a merge, follows only the branch that was merged into. */
  firstParent?: boolean;
  limit?: number;
  /** Only the commits that change one of these exact paths. */
  paths?: readonly string[];
}

export interface TrialMerge {
  /** The result, with conflict markers where there are conflicts. */
  tree: string;
  clean: boolean;
  conflicts: string[];
}

const MEMO_ENTRIES = 5000;

/** Questions about refs and commits. An answer about given object ids never changes, so those are remembered. */
export class History {
  constructor(
    private readonly git: Git,
    private readonly memo = new Map<string, Promise<unknown>>(),
  ) {}

  /** The same history, with its trial merges stored outside the repository. */
  withScratch(scratch: ScratchObjects): History {
    return new History(this.git.with({ scratch }), this.memo);
  }

  /** The tips of those branches that exist. */
  async tips(branches: readonly string[]): Promise<Map<string, Tip>> {
    const patterns = branches.length > 100 ? ['refs/heads'] : branches.map((name) => `refs/heads/${name}`);
    const listing = await this.git.run([
      'for-each-ref',
      '--format=%(refname:lstrip=2) %(objectname) %(tree)',
      ...patterns,
    ]);
    const rows = listing
      .split('\n')
      .filter(Boolean)
      .map((row) => row.split(' '));
    return new Map(rows.map(([name = '', commit = '', tree = '']) => [name, { commit, tree }]));
  }

  async baseTip(base: string): Promise<Tip> {
    return requireBase(await this.tips([base]), base);
  }

  /** The object that a name stands for, if any. */
  async resolve(name: string): Promise<string | undefined> {
    const id = await this.git.run(['rev-parse', '--quiet', '--verify', '--end-of-options', name], {
      accept: [0, 1],
    });
    return id.trim() || undefined;
  }

  /** The commit that a name stands for. Throws where there is none. */
  async commitAt(name: string): Promise<Commit | undefined> {
    return (await this.commits({ tip: name, limit: 1 }))[0];
  }

  /** Newest first. */
  async commits({ tip, excluding, firstParent, limit, paths = [] }: CommitRange): Promise<Commit[]> {
    const selection = [
      ...(firstParent ? ['--first-parent'] : []),
      ...(limit === undefined ? [] : [`--max-count=${limit}`]),
      excluding === undefined ? tip : `${excluding}..${tip}`,
      // Without this, a file named HEAD would make the range ambiguous.
      '--',
      ...paths.map(literal),
    ];
    const format = ['--no-commit-header', '--encoding=UTF-8', '--format=%H %T %P%n%B%x00'];
    const records = (await this.git.run(['rev-list', ...format, ...selection])).split('\0\n').filter(Boolean);
    return records.map((record) => {
      const [header = '', ...lines] = record.split('\n');
      const [commit = '', tree = '', ...parents] = header.trim().split(' ');
      return { commit, tree, parents, message: lines.join('\n').trim() };
    });
  }

  /** The parents of those commits that exist, from one git process however many they are. */
  async parentsOf(commits: readonly string[]): Promise<Map<string, string[]>> {
    if (commits.length === 0) return new Map();
    const args = ['rev-list', '--no-walk', '--ignore-missing', '--parents', '--stdin'];
    const rows = (await this.git.run(args, { input: `${commits.join('\n')}\n` })).split('\n').filter(Boolean);
    return new Map(rows.map((row) => row.split(' ')).map(([commit = '', ...parents]) => [commit, parents]));
  }

  /** Undefined where the two share no history, or one of them no longer exists. */
  mergeBase(a: string, b: string): Promise<string | undefined> {
    if (a === b) return Promise.resolve(a);
    // A fetch can deepen a shallow history, so "none" is not remembered.
    const key = `base ${a} ${b}`;
    return this.remember(key, async () => {
      const found = (await this.git.run(['merge-base', a, b], { accept: [0, 1, 128] })).trim();
      if (!found) this.memo.delete(key);
      return found || undefined;
    });
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    const outcome = await this.git.answer(['merge-base', '--is-ancestor', ancestor, commit], {
      accept: [0, 1],
    });
    return outcome.exitCode === 0;
  }

  changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return Promise.resolve([]);
    return this.remember(`changes ${from} ${to}`, () => this.compare(from, to));
  }

  /** Fetches the `changes` of many pairs of commits with one git process, so that later calls find them remembered. */
  prepareChanges(pairs: readonly Range[]): void {
    const unknown = pairs.filter(([from, to]) => from !== to && !this.memo.has(`changes ${from} ${to}`));
    if (unknown.length < 2) return;
    const lists = readChangeLists(this.git, unknown);
    for (const range of unknown) {
      const [from, to] = range;
      void this.remember(
        `changes ${from} ${to}`,
        async () => (await lists).get(range) ?? this.compare(from, to),
      );
    }
  }

  /** The folders that the first commit has and the second lacks. */
  async removedFolders(from: string, to: string): Promise<string[]> {
    const args = ['diff-tree', ...EVERY_CHANGE, ...DELETIONS, from, to, '--'];
    return foldersAmong(parseRawChanges(await this.git.run(args)));
  }

  edits(from: string, to: string): Promise<Edit[]> {
    if (from === to) return Promise.resolve([]);
    return this.remember(`edits ${from} ${to}`, () => readEdits(this.git, from, to));
  }

  hunks(oldBlob: string, newBlob: string): Promise<Hunk[]> {
    if (oldBlob === newBlob) return Promise.resolve([]);
    return this.remember(`hunks ${oldBlob} ${newBlob}`, () => readHunks(this.git, oldBlob, newBlob));
  }

  blobs(objects: readonly string[], maxBytes: number): AsyncIterable<Blob> {
    return readBlobs(this.git, objects, maxBytes);
  }

  /** The mode and object that a commit or tree has at each of these paths. */
  async entries(commit: string, paths: readonly string[]): Promise<Map<string, IndexEntry>> {
    const [only] = paths;
    const entries = await listTree(
      this.git,
      commit,
      paths.length === 1 && !only?.includes(NOT_UTF8) ? only : undefined,
    );
    const wanted = new Set(paths);
    return new Map(entries.filter(({ path }) => wanted.has(path)).map((entry) => [entry.path, entry]));
  }

  /** Every path in a commit or tree. */
  async files(commit: string): Promise<string[]> {
    return splitNul(await this.git.run(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]));
  }

  /** A file's bytes at a commit, or undefined where it has no such file. */
  async content(commit: string, path: string): Promise<Buffer | undefined> {
    const object = path.includes(NOT_UTF8)
      ? (await this.entries(commit, [path])).get(path)?.object
      : await this.resolve(`${commit}:${path}`);
    if (object === undefined) return undefined;
    // A submodule's commit is not an object of this repository.
    const outcome = await this.git.answer(['cat-file', 'blob', object], { accept: [0, 128] });
    return outcome.exitCode === 0 ? outcome.stdout : Buffer.from(`${object}\n`);
  }

  /** Merges two commits in the object store alone. No working tree is touched. */
  async trialMerge(ours: string, theirs: string): Promise<TrialMerge> {
    const format = ['--write-tree', '--name-only', '--no-messages', '-z'];
    const args = ['merge-tree', ...format, '--allow-unrelated-histories', ours, theirs];
    const outcome = await (await this.git.forTrial()).answer(args, { accept: [0, 1] });
    const [tree, ...conflicts] = splitNul(outcome.stdout.toString());
    if (!tree) throw gitError(args, outcome);
    return { tree, clean: outcome.exitCode === 0, conflicts: [...new Set(conflicts)] };
  }

  /** The files in which two commits conflict. */
  conflicts(ours: string, theirs: string): Promise<string[]> {
    return this.remember(
      `conflicts ${ours} ${theirs}`,
      async () => (await this.trialMerge(ours, theirs)).conflicts,
    );
  }

  /**
   * Applies the change from one commit to another onto a commit or tree, whatever their histories are.
   * The result is never remembered: no ref holds its tree, so `git gc` may delete it.
   */
  async applyChange(onto: string, from: string, to: string): Promise<TrialMerge> {
    const [ours, theirs] = await Promise.all([
      scaffoldCommit(this.git, onto, [from]),
      scaffoldCommit(this.git, to, [from]),
    ]);
    return this.trialMerge(ours, theirs);
  }

  private async compare(from: string, to: string): Promise<Change[]> {
    return parseRawChanges(await this.git.run(['diff-tree', ...EVERY_CHANGE, from, to, '--']));
  }

  /** Only for an answer that follows from the object ids in its key. */
  remember<T>(key: string, compute: () => Promise<T>): Promise<T> {
    let answer = this.memo.get(key) as Promise<T> | undefined;
    if (!answer) {
      answer = compute();
      answer.catch(() => this.memo.delete(key));
    }
    // A Map keeps the order of insertion, so its first key is the least recently used.
    this.memo.delete(key);
    this.memo.set(key, answer);
    if (this.memo.size > MEMO_ENTRIES) this.memo.delete(this.memo.keys().next().value ?? key);
    return answer;
  }
}

export function requireBase(tips: ReadonlyMap<string, Tip>, base: string): Tip {
  const tip = tips.get(base);
  if (tip) return tip;
  throw new CodedError('repo-invalid', `The base branch ${base} does not exist.`, {
    steps: [...REPLACE_MISSING_BASE, step('A mission can also be given another base.')],
  });
}

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { MergeOrder } from '../../../src/forges/forge';
import { Folder } from '../../support/repository';
import { scratchFolder } from '../../support/scratch';

/** A record with GitHub's own names for its fields. */
type Entry = { id: number } & Record<string, unknown>;

export interface Pull {
  number: number;
  state: 'open' | 'closed' | 'merged';
  title: string;
  body: string;
  base: string;
  /** Who owns the repository that holds the branch. */
  owner: string;
  branch: string;
  head: string;
  updated: string;
  mergedCommit?: string;
  reviews: Entry[];
  comments: (Entry & { path: string; line: number })[];
}

/** What the stand-in for GitHub holds: real bare repositories, and records beside them. */
export class GitHubRepository {
  readonly pulls: Pull[] = [];
  readonly statuses: { commit: string; status: Entry & { context: string; state: string } }[] = [];
  /** Those of Actions. Undefined where the token may not read them. */
  workflowRuns?: { head_sha: string; check_suite_id: number; workflow_id: number }[] = [];
  readonly runs: { run: Entry; log?: string }[] = [];
  readonly protectedBranches = new Set<string>();
  mergeMethods = ['merge', 'squash', 'rebase'];
  private readonly root = scratchFolder('github');
  private readonly bare = new Folder(this.pathOf('team'));
  private aheadMs = 0;
  private lastId = 5_000_000_000;

  constructor() {
    new Folder(this.root).git('init', '--bare', '--initial-branch=main', '--template=', this.bare.path);
  }

  pathOf(owner: string) {
    return join(this.root, owner, 'project.git');
  }

  fork(owner: string) {
    this.bare.git('clone', '--bare', '--template=', '.', this.pathOf(owner));
    return this.pathOf(owner);
  }

  now() {
    return Date.now() + this.aheadMs;
  }

  /** The time of a change. The clock then jumps, so that no test has to wait for a second to pass. */
  stamp() {
    const time = new Date(this.now()).toISOString().replace(/\.\d+/, '');
    this.aheadMs += 2000;
    return time;
  }

  nextId() {
    return (this.lastId += 1);
  }

  pull(number: number) {
    return this.pulls.find((pull) => pull.number === number);
  }

  tips(owner: string) {
    const lines = new Folder(this.pathOf(owner)).git(
      'for-each-ref',
      '--format=%(refname:lstrip=2) %(objectname)',
      'refs/heads',
    );
    return new Map(lines.split('\n').map((line) => line.split(' ') as [string, string]));
  }

  add(pull: Pick<Pull, 'title' | 'body' | 'base' | 'owner' | 'branch' | 'head'>) {
    const added: Pull = {
      ...pull,
      number: this.pulls.length + 1,
      state: 'open',
      updated: this.stamp(),
      reviews: [],
      comments: [],
    };
    this.pulls.push(added);
    return added;
  }

  /** Takes note of what was pushed. As on GitHub, a pull request closes when its branch is deleted. */
  followPushes() {
    for (const owner of ['team', 'dev']) {
      const open = this.pulls.filter((pull) => pull.state === 'open' && pull.owner === owner);
      const tips = open.length > 0 ? this.tips(owner) : undefined;
      for (const pull of open) {
        const tip = tips?.get(pull.branch);
        if (tip === pull.head) continue;
        Object.assign(pull, tip ? { head: tip } : { state: 'closed' }, { updated: this.stamp() });
        if (tip) this.keepHead(pull);
      }
    }
  }

  keepHead({ owner, branch, number }: Pull) {
    this.bare.git('fetch', this.pathOf(owner), `+refs/heads/${branch}:refs/pull/${number}/head`);
  }

  latestStatuses(commit: string) {
    const all = this.statuses.filter((each) => each.commit === commit);
    return [...new Map(all.map(({ status }) => [status.context, status])).values()];
  }

  protect(branch: string) {
    this.protectedBranches.add(branch);
    const refs = [...this.protectedBranches].map((name) => `refs/heads/${name}`).join('|');
    const hook = `#!/bin/sh\ncase "$1" in ${refs}) echo "error: GH006: Protected branch update failed for $1." >&2; exit 1;; esac\n`;
    mkdirSync(join(this.bare.path, 'hooks'), { recursive: true });
    writeFileSync(join(this.bare.path, 'hooks/update'), hook, { mode: 0o755 });
  }

  /** Returns why it was not merged, in GitHub's words. */
  merge(pull: Pull, method: MergeOrder['method']): string | undefined {
    if (pull.state !== 'open') return 'Pull Request is not mergeable';
    if (!this.mergeMethods.includes(method)) {
      return `${{ merge: 'Merge commits', squash: 'Squash merges', rebase: 'Rebase merges' }[method]} are not allowed on this repository.`;
    }
    const hasPassed = this.latestStatuses(pull.head).some(
      ({ context, state }) => context === 'ci' && state === 'success',
    );
    if (this.protectedBranches.has(pull.base) && !hasPassed) return 'Required status check "ci" is expected.';

    const clone = new Folder(scratchFolder('merge'));
    const identity = ['-c', 'user.name=GitHub', '-c', 'user.email=noreply@example.invalid'];
    clone.git('clone', '--shared', '--template=', ...identity, '--branch', pull.base, this.bare.path, '.');
    try {
      if (method === 'rebase') clone.git('rebase', '--force-rebase', pull.base, pull.head);
      else {
        clone.git('merge', ...(method === 'squash' ? ['--squash'] : ['--no-ff', '--no-commit']), pull.head);
        clone.git('commit', '--allow-empty', '--message', `${pull.title} (#${pull.number})`);
      }
    } catch {
      return 'Pull Request is not mergeable';
    }
    this.bare.git('fetch', clone.path, `HEAD:refs/heads/${pull.base}`);
    Object.assign(pull, { state: 'merged', mergedCommit: clone.head(), updated: this.stamp() });
    return undefined;
  }
}

import { join } from 'node:path';
import { Folder } from '../../support/repository';
import { scratchFolder } from '../../support/scratch';
import { type Base, CHECKED_OUT } from './base';
import type { Files } from './history';

/** Both lie where missions work, so that now and then they are in the way of a landing. */
const STAGED = 'a/mine';
const UNSTAGED = 'b/mine';

export const FIRST_FILES = { [STAGED]: 'Committed\n', [UNSTAGED]: 'Committed too\n' };

/** The person who owns the repository. They keep two edits in their checkout, and change the bases by hand. */
export class User {
  /** As they left it. */
  readonly checkoutAtFirst: object;
  /** A detached worktree in which they make commits, so that their edits stay out of those. */
  private readonly desk = new Folder(join(scratchFolder(), 'desk'));

  constructor(private readonly repo: Folder) {
    repo.git('worktree', 'add', '--detach', this.desk.path);
    repo.write({ [STAGED]: 'Staged\n', [UNSTAGED]: 'Not staged\n' });
    repo.git('add', STAGED);
    this.checkoutAtFirst = this.checkout();
  }

  /** The branch, every entry of the index or the files that differs from it, and the two edits. */
  checkout() {
    const status = this.repo.git('status', '--porcelain=v2', '--branch').replace(/^# branch\.oid .*\n/, '');
    return { status, staged: this.repo.read(STAGED), unstaged: this.repo.read(UNSTAGED) };
  }

  commit(base: Base, files: Files) {
    this.change(base, () => this.desk.commit(files, 'Mine'));
  }

  amend(base: Base, files: Files) {
    this.change(base, () => {
      this.desk.write(files);
      this.desk.git('add', '--all');
      this.desk.git('commit', '--amend', '--allow-empty', '--no-edit');
    });
  }

  reset(base: Base, commit: string) {
    this.move(base, commit);
  }

  /** Takes one commit out from under the later ones. At a conflict they give up. */
  rebaseWithout(base: Base, commit: string) {
    this.change(base, () => {
      try {
        this.desk.git('rebase', '--onto', `${commit}^`, commit);
      } catch {
        this.desk.git('rebase', '--abort');
      }
    });
  }

  private change(base: Base, work: () => unknown) {
    this.desk.git('checkout', '--detach', base.tip);
    work();
    this.move(base, this.desk.head());
  }

  private move(base: Base, commit: string) {
    // A checkout carries staged and unstaged edits along, which no kind of reset does.
    if (base.name === CHECKED_OUT) this.repo.git('checkout', '-B', base.name, commit);
    else this.repo.git('branch', '--force', base.name, commit);
    base.moveTo(commit);
  }
}

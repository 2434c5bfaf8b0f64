import { constants, getPriority, setPriority } from 'node:os';
import { messageOf } from '../../platform/errors';
import type { ProcessTree } from '../../platform/process-tree';
import { digest } from '../checks/setup-key';
import { assertTrusted } from '../config/trust';
import { branchRef } from '../git/refs';
import type { Context, Project } from '../runtime/context';
import { RepositoryWatcher } from '../runtime/watcher';
import { spareIds } from '../store/spare-records';
import { wantedSpares } from './choice';
import { prepareSpare } from './prepare';
import { removeUnwantedSpares } from './remove';

/** Has the host keep `worktrees.spares` worktrees ready. It works on one at a time. */
export class SpareKeeper {
  private readonly lifetime = new AbortController();
  private readonly changes: RepositoryWatcher;
  private working?: Promise<void>;
  private hasNews = false;
  /** The settings and the commit with which each spare could not be made. It is not tried with those again. */
  private readonly failures = new Map<string, string>();

  constructor(
    private readonly project: Project,
    private readonly contextWith: (signal: AbortSignal) => Promise<Context>,
  ) {
    this.changes = new RepositoryWatcher(project, () => this.notice());
    this.notice();
  }

  /** Ends a set-up that is under way. The next host runs it again. */
  async stop(): Promise<void> {
    this.changes.dispose();
    this.lifetime.abort();
    await this.working;
  }

  private notice(): void {
    this.hasNews = true;
    this.working ??= this.catchUp();
  }

  private async catchUp(): Promise<void> {
    while (this.hasNews && !this.lifetime.signal.aborted) {
      this.hasNews = false;
      await this.look().catch((error: unknown) => this.complain(error));
    }
    this.working = undefined;
  }

  private async look(): Promise<void> {
    const { repository, store, history } = this.project;
    // Opening a repository that has never had a mission runs nothing in it.
    if ((await store.read()).state.base === null) return;
    // Every call reports a configuration that is broken or waits for trust.
    const context = await this.trustedContext().catch(() => undefined);
    if (!context) return;
    await removeUnwantedSpares(context);

    const ledger = await store.read();
    for (const id of wantedSpares(ledger, await spareIds(repository), context.config['worktrees.spares'])) {
      if (context.signal.aborted) return;
      const commit = await history.resolve(branchRef(ledger.baseOf(ledger.findMission(id) ?? {})));
      // Doctor reports a base that is gone.
      if (commit === undefined) continue;
      const attempt = digest([context.config, commit]);
      if (this.failures.get(id) === attempt) continue;
      const wasBusy = await prepareSpare(context, id, commit).catch((error: unknown) => {
        this.failures.set(id, attempt);
        this.complain(error);
      });
      // The plan or the settings have changed meanwhile, so the next spare is chosen anew.
      if (wasBusy && this.hasNews) return;
    }
  }

  private async trustedContext(): Promise<Context> {
    const context = await this.contextWith(this.lifetime.signal);
    assertTrusted(context.config);
    return { ...context, git: context.git.with({ onSpawn: lowerPriority }) };
  }

  private complain(error: unknown): void {
    if (!this.lifetime.signal.aborted) {
      this.project.log(`Cannot prepare a spare worktree: ${messageOf(error)}`);
    }
  }
}

/** What the process starts inherits its priority. */
function lowerPriority({ pid }: ProcessTree): void {
  try {
    setPriority(pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  } catch {
    // It has ended already.
  }
}

import { type FSWatcher, readdirSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Disposable } from '../../platform/events';
import { LAYER_FILES } from '../config/layers';
import type { Project } from './context';

const SETTLE_MS = 120;

const GIT_FILES = /^(HEAD|index|packed-refs|MERGE_HEAD|rebase-merge|rebase-apply|worktrees|tables\.list)$/;
const isRef = (name: string): boolean => !name.endsWith('.lock');
const isGitFile = (name: string): boolean => GIT_FILES.test(name);
const isStateFile = (name: string): boolean => ['state.json', ...LAYER_FILES].includes(name);

/** Says when the state, the configuration, a branch or an index has changed. It starts no process. */
export class RepositoryWatcher implements Disposable {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly subscription: Disposable;
  private cancelTimer?: () => void;
  private isDisposed = false;

  constructor(
    private readonly project: Project,
    private readonly listener: () => void,
  ) {
    this.subscription = project.store.onChange(() => this.scheduleNotice());
    void this.rewatch();
  }

  dispose(): void {
    this.isDisposed = true;
    this.cancelTimer?.();
    this.subscription.dispose();
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private scheduleNotice(): void {
    this.cancelTimer ??= this.project.clock.after(SETTLE_MS, () => {
      this.cancelTimer = undefined;
      void this.rewatch().then(() => !this.isDisposed && this.listener());
    });
  }

  /** Folders come and go with worktrees and branches, and recursive watching is costly on Linux. */
  private async rewatch(): Promise<void> {
    const { commonDir, stateDir } = this.project.repository;
    const branches = await this.project.store
      .read()
      .then((ledger) => [ledger.base, ...ledger.branchesOf(ledger.openMissions)])
      .catch(() => []);
    if (this.isDisposed) return;
    const heads = join(commonDir, 'refs', 'heads');
    const worktrees = join(commonDir, 'worktrees');
    const wanted = new Map([
      ...[heads, join(heads, 'tower'), ...branches.map((name) => join(heads, dirname(name))), worktrees].map(
        (folder) => [folder, isRef] as const,
      ),
      ...[commonDir, join(commonDir, 'reftable'), ...foldersIn(worktrees)].map(
        (folder) => [folder, isGitFile] as const,
      ),
      [stateDir, isStateFile],
    ]);
    const stale = [...this.watchers];
    this.watchers.clear();
    for (const [folder, matters] of wanted) this.open(folder, matters);
    // A folder that was removed and made again needs a new watcher, so all are renewed, the new before the old go.
    for (const [, watcher] of stale) watcher.close();
  }

  private open(folder: string, matters: (name: string) => boolean): void {
    try {
      const watcher = watch(folder, { persistent: false }, (_event, name) => {
        if (name === null || matters(name)) this.scheduleNotice();
      });
      this.watchers.set(
        folder,
        watcher.on('error', () => this.scheduleNotice()),
      );
    } catch {
      // The folder does not exist yet. Its parent's watcher says when it does.
    }
  }
}

function foldersIn(parent: string): string[] {
  try {
    return readdirSync(parent).map((name) => join(parent, name));
  } catch {
    return [];
  }
}

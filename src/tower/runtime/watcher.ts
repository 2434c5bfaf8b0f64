import { type FSWatcher, mkdirSync, readdirSync, statSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasErrno } from '../../platform/errors';
import type { Disposable } from '../../platform/events';
import { LAYER_FILES } from '../config/layers';
import { TRUST_FILE } from '../config/trust';
import { missionFolder, type Project } from './context';

const SETTLE_MS = 120;
/** For a folder that cannot be watched, as when the system has no watches left. */
const POLL_MS = 5000;

const GIT_FILES = /^(HEAD|index|packed-refs|MERGE_HEAD|rebase-merge|rebase-apply|worktrees|tables\.list)$/;
const isRef = (name: string): boolean => !name.endsWith('.lock');
const isGitFile = (name: string): boolean => GIT_FILES.test(name);
const isStateFile = (name: string): boolean => ['state.json', TRUST_FILE, ...LAYER_FILES].includes(name);

/** Says when the state, the configuration, a branch or an index has changed. It starts no process. */
export class RepositoryWatcher implements Disposable {
  private readonly watchers = new Map<string, { watcher: FSWatcher; identity: string }>();
  private readonly subscription: Disposable;
  private cancelTimer?: () => void;
  private cancelPoll?: () => void;
  private isDisposed = false;

  constructor(
    private readonly project: Project,
    private readonly listener: () => void,
    /** macOS serves all watchers from one stream, and drops events while it restarts that for a new or closed one. */
    private readonly dropsEvents = process.platform === 'darwin',
  ) {
    this.subscription = project.store.onChange(() => this.scheduleNotice());
    void this.rewatch();
  }

  dispose(): void {
    this.isDisposed = true;
    this.cancelTimer?.();
    this.cancelPoll?.();
    this.subscription.dispose();
    for (const { watcher } of this.watchers.values()) watcher.close();
  }

  private scheduleNotice(): void {
    this.cancelTimer ??= this.project.clock.after(SETTLE_MS, () => {
      this.cancelTimer = undefined;
      this.rewatch()
        .then(() => !this.isDisposed && this.listener())
        .catch((error: unknown) => this.project.log(String(error)));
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
    const remotes = join(commonDir, 'refs', 'remotes');
    const wanted = new Map([
      ...[remotes, ...foldersIn(remotes)].map((folder) => [folder, isRef] as const),
      ...[heads, join(heads, 'tower'), ...branches.map((name) => join(heads, dirname(name))), worktrees].map(
        (folder) => [folder, isRef] as const,
      ),
      ...[commonDir, join(commonDir, 'reftable'), ...foldersIn(worktrees)].map(
        (folder) => [folder, isGitFile] as const,
      ),
      [stateDir, isStateFile],
    ]);
    if (this.renew(wanted) && this.dropsEvents) this.scheduleNotice();
  }

  /** Keeps the watchers that still serve, and says whether any was opened or closed. */
  private renew(wanted: Map<string, (name: string) => boolean>): boolean {
    const before = new Map(this.watchers);
    this.watchers.clear();
    let hasOpened = false;
    for (const [folder, matters] of wanted) {
      const identity = identityOf(folder);
      const known = before.get(folder);
      if (known && known.identity === identity) {
        this.watchers.set(folder, known);
        before.delete(folder);
      } else if (identity !== undefined && this.open(folder, identity, matters)) hasOpened = true;
    }
    for (const { watcher } of before.values()) watcher.close();
    return hasOpened || before.size > 0;
  }

  private open(folder: string, identity: string, matters: (name: string) => boolean): boolean {
    try {
      const watcher = watch(folder, { persistent: false }, (_event, name) => {
        if (name === null || matters(name)) this.scheduleNotice();
      });
      const entry = { watcher, identity };
      watcher.on('error', () => {
        entry.identity = 'failed';
        this.scheduleNotice();
      });
      this.watchers.set(folder, entry);
      return true;
    } catch (error) {
      // Where the folder has just gone, its parent's watcher says when it is back.
      if (!hasErrno(error, 'ENOENT')) this.poll();
      return false;
    }
  }

  private poll(): void {
    this.cancelPoll ??= this.project.clock.after(POLL_MS, () => {
      this.cancelPoll = undefined;
      this.scheduleNotice();
    });
  }
}

/** Fires as a mission's transcripts and logs grow. Where the disk is full or read-only, they do not. */
export function watchOutput(project: Project, missionId: string, listener: () => void): Disposable {
  const folder = missionFolder(project, missionId);
  try {
    project.assertInPlace();
    mkdirSync(folder, { recursive: true });
    const watcher = watch(folder, { persistent: false }, listener).on('error', listener);
    return { dispose: () => watcher.close() };
  } catch (error) {
    project.log(String(error));
    return { dispose: () => undefined };
  }
}

/** A folder that was removed and made again needs a new watcher, and may have the old one's number. */
function identityOf(folder: string): string | undefined {
  try {
    const { ino, birthtimeNs, ctimeNs } = statSync(folder, { bigint: true });
    return `${ino} ${birthtimeNs || ctimeNs}`;
  } catch {
    return undefined;
  }
}

function foldersIn(parent: string): string[] {
  try {
    return readdirSync(parent).map((name) => join(parent, name));
  } catch {
    return [];
  }
}

import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Hosting } from '../../bridge/hosting';
import { steadyTime } from '../../platform/clock';
import { CodedError, messageOf, toCodedError } from '../../platform/errors';
import { type Disposable, Emitter, type Log } from '../../platform/events';
import { isWithin } from '../../platform/files';
import type { Place } from '../../platform/pinned-folder';
import { announceWait, settlesBeforeAbort } from '../../platform/waiting';
import { type Caller, EDITOR } from '../../tower/model/callers';
import type { Overview } from '../../tower/queries/overview';
import { type InputOf, loadOperation, type OperationName, type OutputOf } from '../../tower/registry';
import type { CallOptions, Tower } from '../../tower/tower';
import type { Found } from './discovery';
import { isCheckout, settingsOf } from './settings-mirror';
import { showingWaits } from './wait-notice';

const CLOSED_SHOWN = 50;
/** These must run on a disk that is too full for the copy of the settings. */
const FREE_THE_DISK: OperationName[] = ['doctor', 'teardown'];
/** Agents change the state with every step, and each look asks git about every worktree. */
const LEAST_PAUSE_MS = 400;
/** A process that dies in the middle of a git operation changes no file, so nothing else would set off a look. */
const WHILE_BUSY_MS = 3000;

/** A repository of this window: its Tower, its bid to be the host, and the latest look at its missions. */
export class OpenRepository {
  readonly tower: Tower;
  readonly checkout: string;
  readonly name: string;
  /** The workspace folder whose settings apply. A window on a worktree has none. */
  folder?: vscode.Uri;
  /** Undefined before the first look, and while there is a `problem`. */
  overview?: Overview;
  /** The latest overview that there was. It stays through a `problem`. */
  lastOverview?: Overview;
  problem?: CodedError;
  private readonly leaving: AbortController;
  private readonly changed = new Emitter();
  private readonly subscriptions: Disposable[];
  private looking = Promise.resolve();
  private nextLook?: Promise<void>;
  private mirroring = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private busyTimer?: NodeJS.Timeout;
  private pauseUntil = 0;
  private lastLookMs = 0;
  private hasElected = false;
  private place: Place = 'here';

  constructor(
    { tower, leaving, folder }: Found,
    private readonly hosting: Hosting,
    private readonly log: Log,
  ) {
    this.tower = tower;
    this.leaving = leaving;
    this.folder = folder;
    this.checkout = tower.repository.checkout;
    this.name = basename(this.checkout);
    const mirror = (): void => void this.mirrorSettings().catch((error: unknown) => log(messageOf(error)));
    this.subscriptions = [
      tower.watch(() => this.lookSoon()),
      hosting.onDidChange(mirror),
      hosting.onDidChange(() => this.followPlace()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('tower') && mirror()),
      // Git leaves no trace of a plain edit, so these two stand in for watching every worktree.
      vscode.workspace.onDidSaveTextDocument(({ uri }) => this.holds(uri.fsPath) && this.lookSoon()),
      vscode.window.onDidChangeWindowState(
        ({ focused }) => focused && this.hasManualWork() && this.lookSoon(),
      ),
    ];
    mirror();
  }

  /** Whether there is anything to show. */
  get isInUse(): boolean {
    const { overview } = this;
    return !overview || overview.base !== null || overview.findings.length + overview.inbox.length > 0;
  }

  onDidChange(listener: () => void): Disposable {
    return this.changed.on(listener);
  }

  /** Runs an operation under this window's settings, by default as the person at the editor. */
  async run<Name extends OperationName>(
    name: Name,
    args: InputOf<Name>,
    { caller = EDITOR, ...options }: CallOptions & { caller?: Caller } = {},
  ): Promise<OutputOf<Name>> {
    if (!options.onProgress) {
      return showingWaits(options, (waiter) => this.run(name, args, { ...options, ...waiter, caller }));
    }
    await this.awaitElection(options);
    await this.mirrorSettings().catch(async (error: unknown) => {
      // Nothing may be changed under outdated settings, but a read-only repository can still be read.
      if ((await loadOperation(name)).writes && !FREE_THE_DISK.includes(name)) throw error;
    });
    try {
      return await this.tower.run(name, args, caller, options);
    } finally {
      await this.refresh();
    }
  }

  /** Resolves after a look that began no earlier than this call. Calls that wait together share one. */
  refresh(): Promise<void> {
    this.nextLook ??= this.looking.then(() => {
      this.nextLook = undefined;
      return (this.looking = this.look());
    });
    return this.nextLook;
  }

  /** The overview as it is now. It throws what keeps Tower from giving one. */
  async current(): Promise<Overview> {
    await this.refresh();
    if (this.overview) return this.overview;
    throw toCodedError(this.problem);
  }

  async dispose(): Promise<void> {
    clearTimeout(this.timer);
    clearTimeout(this.busyTimer);
    for (const subscription of this.subscriptions) subscription.dispose();
    this.leaving.abort();
    await this.tower.dispose();
    await this.hosting.dispose();
  }

  /** A window that has just opened would find no host for its agents. A failed election is in the log. */
  private async awaitElection(options: CallOptions): Promise<void> {
    if (this.hasElected) return;
    const end = announceWait(options, () => this.hosting.waitingFor ?? 'Waiting for a host to be chosen');
    this.hasElected = await settlesBeforeAbort(this.hosting.elected, options.signal).finally(end);
    if (!this.hasElected) {
      throw new CodedError('spawn-unavailable', 'Cancelled before a host was chosen. Nothing was run.');
    }
  }

  private followPlace(): void {
    const { place } = this.tower.gitFolder;
    if (place === this.place) return;
    this.place = place;
    this.lookSoon();
    this.changed.emit();
  }

  private lookSoon(): void {
    this.timer ??= setTimeout(
      () => {
        this.timer = undefined;
        void this.refresh();
      },
      Math.max(0, this.pauseUntil - steadyTime()),
    );
  }

  private async look(): Promise<void> {
    const before = this.fingerprint();
    const started = steadyTime();
    try {
      this.overview = this.lastOverview = await this.tower.overview(CLOSED_SHOWN);
      this.problem = undefined;
    } catch (error) {
      this.overview = undefined;
      this.problem = toCodedError(error);
    }
    // In a large repository, looking takes at most half of the time. One slow look alone earns no long pause,
    // or what it saw would stay on screen for twice as long as the stall that slowed it.
    const lookMs = steadyTime() - started;
    this.pauseUntil = steadyTime() + Math.max(LEAST_PAUSE_MS, Math.min(lookMs, this.lastLookMs));
    this.lastLookMs = lookMs;
    this.followBusyMissions();
    if (this.fingerprint() === before) return;
    if (this.problem) this.log(`${this.name}: ${this.problem.message}`);
    this.changed.emit();
  }

  private followBusyMissions(): void {
    clearTimeout(this.busyTimer);
    const isBusy = this.overview?.missions.some(
      ({ mission: { busy }, blockers }) =>
        busy && busy !== 'landing' && !blockers.some(({ code }) => code === 'operation-failed'),
    );
    if (isBusy && !this.leaving.signal.aborted) {
      this.busyTimer = setTimeout(() => this.lookSoon(), WHILE_BUSY_MS);
    }
  }

  private fingerprint(): string {
    return JSON.stringify([this.overview, this.problem?.message]);
  }

  /** A window that does not have the checkout itself open leaves the settings to the host. */
  private mirrorSettings(): Promise<void> {
    const mirror = async (): Promise<void> => {
      if (this.hosting.isHost || (await isCheckout(this.checkout, this.folder))) {
        await this.tower.mirrorSettings(await settingsOf(this.checkout, this.folder));
      }
    };
    return (this.mirroring = this.mirroring.then(mirror, mirror));
  }

  private holds(file: string): boolean {
    const worktrees = this.overview?.missions.flatMap(({ mission }) => mission.worktree?.path ?? []) ?? [];
    return (
      worktrees.length > 0 &&
      [this.folder?.fsPath ?? this.checkout, ...worktrees].some((folder) => isWithin(folder, file))
    );
  }

  private hasManualWork(): boolean {
    return (
      this.overview?.missions.some(({ agents }) => agents.some(({ state }) => state === 'manual')) ?? false
    );
  }
}

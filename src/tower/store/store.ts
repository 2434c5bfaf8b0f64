import { type FSWatcher, mkdirSync, watch } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Clock } from '../../platform/clock';
import { CodedError } from '../../platform/errors';
import { type Disposable, Emitter } from '../../platform/events';
import { exists, unlessMissing, writeAtomic } from '../../platform/files';
import { FileLock, type WaitOptions } from '../../platform/lock';
import { assertWritable, type Opened } from '../../platform/stored-format';
import { keepConfigCopy } from '../config/layers';
import { type Activity, activitySchema, type State } from '../model/records';
import { RESTORE_STATE } from '../model/steps';
import { isOpen } from '../rules/lifecycle';
import { Archive } from './archive';
import { emptyState, parseState } from './format';
import { Journal } from './journal';
import { Ledger } from './ledger';
import { TOWER_FORMAT } from './migrations';
import { followPlannedFindings } from './planned-findings';
import { settleMail } from './settled-mail';
import { timeWork } from './work-time';

const ACTIVITY_BYTES = 4 * 1024 * 1024;

interface StateFile {
  bytes: Buffer;
  opened: Opened<State>;
}

/** Once the state is saved, the change has happened. A history or a spare copy that fails must not say otherwise. */
function afterTheChange(error: unknown): void {
  if (!(error instanceof Error && 'errno' in error)) throw error;
}

/** The state on disk. Any process may read it at any time, and may change it under the lock. */
export class Store {
  readonly file: string;
  readonly lastGoodFile: string;
  readonly lock: FileLock;
  readonly archive: Archive;
  private readonly activity: Journal<Activity>;
  private readonly changes = new Emitter();
  private watching?: { watcher?: FSWatcher; listeners: number };
  private lastRead?: StateFile;

  constructor(
    private readonly folder: string,
    private readonly clock: Clock,
    private readonly others?: { outdatedHost(): Promise<number | undefined> },
    /** Throws once the repository was moved or replaced under this process. */
    private readonly assertInPlace: () => void = () => undefined,
  ) {
    this.file = join(folder, 'state.json');
    this.lastGoodFile = join(folder, 'state.last-good.json');
    this.lock = new FileLock(join(folder, 'state.lock'));
    this.archive = new Archive(join(folder, 'archive'));
    this.activity = new Journal(join(folder, 'activity.jsonl'), activitySchema, {
      rotateAtBytes: ACTIVITY_BYTES,
    });
  }

  /** Readers share what this returns, so they must not change it. */
  async read(): Promise<Ledger> {
    return new Ledger((await this.load())?.opened.data ?? emptyState(), this.archive, this.timestamp());
  }

  /** Applies a change whole or, if it throws, not at all. It is synchronous, so the lock is held briefly. */
  update<T>(actor: string, change: (ledger: Ledger) => T, wait?: WaitOptions): Promise<T> {
    return this.exclusively(async () => {
      const stored = await this.load();
      const before = JSON.stringify(stored?.opened.data ?? emptyState());
      const ledger = new Ledger(JSON.parse(before) as State, this.archive, this.timestamp(), actor);
      const result = change(ledger);
      if (JSON.stringify(ledger.state) !== before) {
        // Here, so that they follow a mission whichever operation has changed it.
        settleMail(ledger);
        followPlannedFindings(ledger);
        timeWork(ledger.state, ledger.now);
        await this.assertHostCanFollow(stored);
        if (stored) await TOWER_FORMAT.prepareToWrite(this.file, stored.opened, stored.bytes);
        // The archive must never be ahead of the state for a mission that the state does not hold.
        if (ledger.hasRecalled) await this.save(ledger.state);
        await this.moveToArchive(ledger);
        await this.save(ledger.state);
      }
      await this.activity.append(ledger.activity).catch(afterTheChange);
      return result;
    }, wait);
  }

  /** For work that changes git first and the state afterwards. */
  async assertWritable(): Promise<void> {
    const stored = await this.load();
    if (stored) assertWritable(this.file, stored.opened);
    await this.assertHostCanFollow(stored);
  }

  async exclusively<T>(work: () => Promise<T>, wait?: WaitOptions): Promise<T> {
    this.assertInPlace();
    return this.lock.holdInTurn(work, wait);
  }

  /** Only for the holder of the lock. */
  async save(state: State): Promise<void> {
    const content = JSON.stringify(state);
    await writeAtomic(this.file, content);
    await writeAtomic(this.lastGoodFile, content, { sync: false }).catch(afterTheChange);
    await keepConfigCopy(this.folder).catch(afterTheChange);
    this.changes.emit();
  }

  /** Saves a state that was made elsewhere, less what belongs in the archive. Only for the holder of the lock. */
  async replace(state: State): Promise<void> {
    await this.moveToArchive(new Ledger(state, this.archive, this.timestamp()));
    await this.save(state);
  }

  history(): Promise<Activity[]> {
    return this.activity.latest(ACTIVITY_BYTES);
  }

  /** Calls the listener after a change by this process or any other, now and then more than once. */
  onChange(listener: () => void): Disposable {
    const watching = (this.watching ??= { watcher: this.startWatcher(), listeners: 0 });
    watching.listeners++;
    const subscription = this.changes.on(listener);
    let disposed = false;
    return {
      dispose: () => {
        subscription.dispose();
        if (!disposed && --watching.listeners === 0) {
          watching.watcher?.close();
          this.watching = undefined;
        }
        disposed = true;
      },
    };
  }

  /** The first write in today's format would lock out an older host, and with it every agent that it runs. */
  private async assertHostCanFollow(stored?: StateFile): Promise<void> {
    if (stored && stored.opened.version >= TOWER_FORMAT.version) return;
    const pid = await this.others?.outdatedHost();
    if (pid === undefined) return;
    throw new CodedError(
      'workspace-busy',
      `An older Tower & Scout hosts this repository, as process ${pid}, and could not read what this one stores. ` +
        'Nothing was changed. Update it, then reload its window or restart its `tower serve`.',
    );
  }

  /** Undefined where the disk allows none. Every listener also looks again now and then. */
  private startWatcher(): FSWatcher | undefined {
    this.assertInPlace();
    try {
      mkdirSync(this.folder, { recursive: true });
      const watcher = watch(this.folder, { persistent: false }, (_event, name) => {
        if (name === null || name === 'state.json') this.changes.emit();
      });
      // The folder is gone. The next read says so.
      return watcher.on('error', () => this.changes.emit());
    } catch {
      return undefined;
    }
  }

  /** Undefined where Tower has stored nothing yet. */
  private async load(): Promise<StateFile | undefined> {
    this.assertInPlace();
    const bytes = await unlessMissing(readFile(this.file));
    if (!bytes) return this.whenMissing();
    if (!this.lastRead?.bytes.equals(bytes)) this.lastRead = { bytes, opened: parseState(bytes, this.file) };
    return this.lastRead;
  }

  private async whenMissing(): Promise<StateFile | undefined> {
    if (!(await exists(this.lastGoodFile))) return undefined;
    if (await exists(this.file)) return this.load();
    throw new CodedError('state-corrupt', `${this.file} is missing.`, { steps: RESTORE_STATE });
  }

  /** The archive is written first. After a crash between the two writes, the state's copy is the one that counts. */
  private async moveToArchive(ledger: Ledger): Promise<void> {
    const { state } = ledger;
    const settled = state.missions.filter(
      (mission) => !isOpen(mission) && !mission.worktree && !mission.intent,
    );
    const gone = new Set(settled.map(({ id }) => id));
    const retired = new Set(
      state.roster.filter(({ missionId }) => gone.has(missionId)).map(({ name }) => name),
    );
    const filed = new Set(
      state.messages.filter(
        ({ read, to, missionId }) => read || retired.has(to) || gone.has(missionId ?? ''),
      ),
    );
    for (const { id, status } of settled) {
      await this.archive.save({
        format: state.format,
        oldestWriter: state.oldestWriter,
        ...ledger.record(id),
      });
      state.archived[status === 'merged' ? 'merged' : 'abandoned']++;
    }
    await this.archive.saveMessages([...filed]);
    state.missions = state.missions.filter(({ id }) => !gone.has(id));
    state.roster = state.roster.filter(({ missionId }) => !gone.has(missionId));
    state.reviews = state.reviews.filter(({ missionId }) => !gone.has(missionId));
    state.messages = state.messages.filter((message) => !filed.has(message));
  }

  private timestamp(): string {
    return new Date(this.clock.now()).toISOString();
  }
}

import { join } from 'node:path';
import { CodedError } from '../../platform/errors';
import { exists, writeAtomic } from '../../platform/files';
import { FileLock, type HeldLock } from '../../platform/lock';
import { DEFAULT_CRITERIA } from '../classifier/classifier';
import { Phrases } from '../classifier/phrases';
import { DEFAULT_PROFILE_TEXT, parseProfile } from '../classifier/profile';
import { NOTICES } from '../messages';
import { Baselines } from './baselines';
import { CatchRecords } from './catches';
import { Manifest } from './manifest';
import { Samples } from './samples';
import { stampOf } from './stamp';
import { readUserFile } from './user-file';

export type Release = () => void;

/** The folder in which probes run, with all that Scout stores there. One for each real path. */
export class ProbeFolder {
  readonly manifest: Manifest;
  readonly catches: CatchRecords;
  readonly samples: Samples;
  readonly baselines: Baselines;
  private readonly profilePath: string;
  private readonly runLock: FileLock;
  private held?: { lock: HeldLock; users: number };

  constructor(readonly path: string) {
    this.manifest = new Manifest(path);
    this.catches = new CatchRecords(path);
    this.samples = new Samples(join(path, 'rollout-samples'));
    this.baselines = new Baselines(path);
    this.profilePath = join(path, 'rollout-profile.json');
    this.runLock = new FileLock(join(path, '.rollout-scout.run.lock'));
  }

  /** Shuts other windows out. To them a live probe of ours would look like an orphan. */
  async claim(): Promise<Release> {
    if (!this.held) await this.runLock.removeIfDead();
    return this.claimNow();
  }

  /** For a caller that holds a claim already, and so has no dead holder to remove. */
  claimNow(): Release {
    const held = (this.held ??= { lock: this.takeRunLock(), users: 0 });
    held.users++;
    return () => {
      if (--held.users > 0) return;
      this.held = undefined;
      held.lock.release();
    };
  }

  /** Makes this window's claim last until one more release. Undefined where it has none. */
  extendClaim(): Release | undefined {
    return this.held && this.claimNow();
  }

  async whileClaimed<T>(work: () => Promise<T>): Promise<T> {
    const release = await this.claim();
    return work().finally(release);
  }

  async isBusyElsewhere(): Promise<boolean> {
    const takenByUs = (): boolean => this.held !== undefined;
    return !takenByUs() && (await this.runLock.status())?.alive === true && !takenByUs();
  }

  async setKept(id: string, kept: boolean, wasKept: boolean): Promise<void> {
    // The manifest is asked at once, so that changes reach it in the order in which they were made.
    const isDoomed = await this.manifest.setKept(id, kept, wasKept);
    if (kept && isDoomed && (await this.isBusyElsewhere())) {
      throw new CodedError('invalid-transition', NOTICES.beingDeleted);
    }
  }

  async phrases(): Promise<Phrases> {
    if (!(await exists(this.profilePath))) return DEFAULT_CRITERIA.phrases;
    return new Phrases(parseProfile(await readUserFile(this.profilePath), this.profilePath));
  }

  /** Changes with the files that the self-check reads. */
  stamp(): Promise<string> {
    return stampOf([this.profilePath, ...this.samples.paths]);
  }

  /** The path of the profile, which is written with the default phrases if there is none yet. */
  async editableProfile(): Promise<string> {
    if (!(await exists(this.profilePath))) await writeAtomic(this.profilePath, DEFAULT_PROFILE_TEXT);
    return this.profilePath;
  }

  private takeRunLock(): HeldLock {
    const lock = this.runLock.tryAcquire();
    if (!lock) throw new CodedError('workspace-busy', NOTICES.busyElsewhere);
    return lock;
  }
}

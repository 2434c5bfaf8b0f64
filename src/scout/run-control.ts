import type { LimitFunction } from 'p-limit';
import { CodedError } from '../platform/errors';
import type { Cards } from './cards';
import type { ProbeFolder, Release } from './folder/probe-folder';
import { NOTICES } from './messages';
import type { Planner } from './planner';
import { Run } from './run';
import type { Overrides, Purpose } from './wire';

/** Claims the folder and begins, unless Scout was paused or stopped since the spending was asked for. */
type Begin = (folder: ProbeFolder, spend: (release: Release) => void) => Promise<void>;

/** Every action that begins or ends spending. Beginning waits in the queue; ending never waits. */
export class RunControl {
  run?: Run;
  private stops = 0;
  private closed = false;

  constructor(
    private readonly cards: Cards,
    private readonly queue: LimitFunction,
    private readonly planner: Planner,
  ) {
    cards.placeFreed.on(() => this.run?.pump());
    cards.removed.on((attempt) => this.run?.forget(attempt));
  }

  /** `turnTo` runs before the first launch, so that the folder's earlier catches come first. */
  start(
    purpose: Purpose,
    overrides: Overrides | undefined,
    turnTo: (folder: ProbeFolder) => Promise<void>,
  ): Promise<void> {
    return this.spend(async (begin) => {
      if (this.run?.isRunning) throw new CodedError('invalid-transition', NOTICES.alreadyRunning);
      // A run that was paused at a catch must not go on by itself beside this one.
      this.run?.pause('user');
      const setup = await this.planner.setUp(purpose, overrides, this.run);
      const { folder } = setup.plan;
      await turnTo(folder);
      await begin(folder, (release) => {
        this.run = new Run(setup, this.cards);
        this.run.proceed(release);
      });
    });
  }

  resume(): Promise<void> {
    return this.spend(async (begin) => {
      const { run } = this;
      if (run?.pausedBy === 'cap') throw new CodedError('invalid-transition', NOTICES.capReached);
      if (!run?.pausedBy) throw new CodedError('invalid-transition', NOTICES.notPaused);
      if (!(await this.planner.fitsItsBaseline(run))) {
        run.end();
        throw new CodedError('invalid-transition', NOTICES.baselineOutdated);
      }
      await begin(run.plan.folder, (release) => run.proceed(release));
    });
  }

  followUp(id: string, text: string): Promise<void> {
    return this.spend(async (begin) => {
      const attempt = this.cards.require(id);
      if (attempt.isDeletable) throw new CodedError('invalid-transition', NOTICES.notKept);
      if (!attempt.isLive) await attempt.drained();
      if (attempt.ownsResources) throw new CodedError('workspace-busy', NOTICES.stillAnswering);
      await begin(attempt.plan.folder, (release) => attempt.followUp(text, release));
    });
  }

  pause(): void {
    this.stops++;
    this.run?.pause('user');
    for (const { fade } of this.cards.all) fade.commit();
  }

  forceStop(): void {
    this.stops++;
    this.run?.stop();
    for (const attempt of this.cards.all) attempt.stop();
  }

  close(): void {
    this.closed = true;
    this.forceStop();
  }

  private spend(job: (begin: Begin) => Promise<void>): Promise<void> {
    const { stops } = this;
    const requireWanted = (release?: Release): void => {
      if (!this.closed && stops === this.stops) return;
      release?.();
      throw new CodedError('invalid-transition', NOTICES.overtaken);
    };
    return this.queue(() => {
      requireWanted();
      return job(async (folder, spend) => {
        const release = await folder.claim();
        requireWanted(release);
        spend(release);
      });
    });
  }
}

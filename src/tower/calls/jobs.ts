import { type Clock, steadyTime } from '../../platform/clock';
import { whenAborted } from '../../platform/events';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { OnProgress } from '../../platform/waiting';
import { type Refusal, refuse } from '../gates/blockers';
import type { Operation, Result } from './operation';

interface Job {
  key: string;
  result: Promise<Result>;
  cancellation: AbortController;
  progress?: Parameters<OnProgress>;
  followers: Set<Follower>;
  /** A caller ran out of patience, and may come back for the result. */
  isOwed: boolean;
  endedAt?: number;
}

/** A caller that waits for a job. */
export interface Follower {
  /** Cancels the job. */
  signal?: AbortSignal;
  /** Says that the caller has gone. The job goes on, unless the signal's reason is `CANCELLATION`. */
  leaving?: AbortSignal;
  /** For a caller that polls: after this long it is told `in-progress`, and asks again. */
  patienceMs?: number;
  onProgress?: OnProgress;
}

interface Request extends Pick<Operation, 'long' | 'perishable'> {
  /** Equal for calls in which the same caller asks the same. */
  key: string;
  start: (signal: AbortSignal, onProgress: OnProgress) => Promise<Result>;
}

/** The reason with which a caller that polls says that it wants the job stopped, and is not merely leaving. */
export const CANCELLATION = new DOMException('The caller cancelled the call.', 'AbortError');

const KEEP_RESULT_MS = 300_000;

/**
 * The operations that may outlive their callers, whether those are tools that time out or other processes
 * that exit. Whoever asks the same again follows the job that runs, and starts no second one.
 */
export class Jobs {
  private readonly jobs = new Set<Job>();

  constructor(private readonly clock: Clock) {}

  async follow(request: Request, follower: Follower): Promise<Result> {
    const { signal, leaving, patienceMs } = follower;
    this.forgetOldResults();
    const job = [...this.jobs].findLast((known) => canJoin(known, request, follower)) ?? this.start(request);
    job.followers.add(follower);
    if (job.progress !== undefined) follower.onProgress?.(...job.progress);

    let stopWaiting = (): void => undefined;
    const stopped = new Promise<undefined>((resolve) => (stopWaiting = () => resolve(undefined)));
    // A cancellation may arrive after its caller has left, so it is heard for as long as the job runs.
    void Promise.allSettled([job.result]).then(whenAborted(signal, () => job.cancellation.abort()));
    const cleanUps = [
      whenAborted(leaving, () => {
        if (leaving?.reason === CANCELLATION && job.followers.size === 1) this.cancel(job);
        stopWaiting();
      }),
      ...(patienceMs === undefined ? [] : [this.clock.after(patienceMs, stopWaiting)]),
    ];
    let isAnswered = true;
    try {
      const result = await Promise.race([job.result, stopped]);
      if (result) return result;
      isAnswered = false;
      job.isOwed ||= patienceMs !== undefined;
      return stillRunning(job);
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
      job.followers.delete(follower);
      if (isAnswered) this.jobs.delete(job);
    }
  }

  /** Whoever asks again starts afresh, and is not given the outcome of the cancelled run. */
  private cancel(job: Job): void {
    this.jobs.delete(job);
    job.cancellation.abort();
  }

  private start({ key, start }: Request): Job {
    const state: Omit<Job, 'result'> = {
      key,
      cancellation: new AbortController(),
      followers: new Set(),
      isOwed: false,
    };
    const onProgress: OnProgress = (...progress) => {
      state.progress = progress;
      for (const follower of state.followers) follower.onProgress?.(...progress);
    };
    const job = Object.assign(state, { result: start(state.cancellation.signal, onProgress) });
    void Promise.allSettled([job.result]).then(() => {
      job.endedAt = steadyTime(this.clock);
      if (!job.isOwed) this.jobs.delete(job);
    });
    this.jobs.add(job);
    return job;
  }

  private forgetOldResults(): void {
    for (const job of this.jobs) {
      if (job.endedAt !== undefined && steadyTime(this.clock) - job.endedAt > KEEP_RESULT_MS) {
        this.jobs.delete(job);
      }
    }
  }
}

/** A caller that does not poll takes over only a job that nobody follows, since its Ctrl-C cancels that job. */
function canJoin(job: Job, { key, long, perishable }: Request, { patienceMs }: Follower): boolean {
  if (job.key !== key) return false;
  const polls = patienceMs !== undefined;
  if (job.endedAt !== undefined) return polls && !perishable;
  return job.followers.size === 0 || (polls && (job.isOwed || long === 'shared'));
}

function stillRunning({ progress }: Job): Refusal & { pending: true } {
  const remedy = [step('Call it again with the same arguments for its result.')];
  return {
    ...refuse({ code: 'in-progress', detail: progress?.[0] ?? phrase('Still running.'), remedy }),
    pending: true,
  };
}

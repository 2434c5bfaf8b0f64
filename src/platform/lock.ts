import { randomUUID } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { type Clock, sleep, steadyTime, systemClock } from './clock';
import { CodedError } from './errors';
import { createLockFile, readLockFile, releaseLockFile, removeLockFile, rewriteLockFile } from './lock-file';
import { holderIn, type LockStatus, statusOf, wasTakenElsewhere } from './lock-status';
import { startOfChild, thisProcess } from './process-identity';
import type { ProcessTree } from './process-tree';
import { step } from './remedy';
import { announceWait, settlesBeforeAbort, type Waiter } from './waiting';

export { processRefSchema, stillRuns, thisProcess } from './process-identity';

export interface HeldLock {
  /** Keeps the lock alive for as long as this child runs, should the holder die first. */
  share(child: ProcessTree): void;
  /** Never throws. A file that cannot be removed now is removed as soon as the disk allows. */
  release(): void;
}

export interface WaitOptions extends Waiter {
  /** How long to wait for one living holder. */
  patienceMs?: number;
}

type Work<T> = (lock: HeldLock) => Promise<T> | T;

const PATIENCE_MS = 5000;
const ORPHAN_POLL_MS = 20;
/** Most locks are free again sooner, and asking whether a holder lives can cost a process. */
const ASK_AFTER_MS = 1000;
const SECOND_LOOK_MS = 200;

/** A lock between processes. It is never taken from its holder; `removeIfDead` is a deliberate repair. */
export class FileLock {
  private lastInLine?: Promise<unknown>;

  constructor(
    readonly path: string,
    private readonly clock: Clock = systemClock,
  ) {}

  async hold<T>(work: Work<T>, options: WaitOptions = {}): Promise<T> {
    return holding(this.tryAcquire() ?? (await this.announced(options, () => this.acquire(options))), work);
  }

  /** Like `hold`, but the callers of this object get the lock in the order in which they asked. */
  holdInTurn<T>(work: Work<T>, options: WaitOptions = {}): Promise<T> {
    const ahead = this.lastInLine;
    const done = this.announced(options, async () => {
      if (ahead && !(await settlesBeforeAbort(ahead, options.signal))) throw this.cancellation();
      return this.acquire(options);
    }).then((lock) => holding(lock, work));
    const turn = Promise.allSettled([ahead, done]).then(() => {
      if (this.lastInLine === turn) this.lastInLine = undefined;
    });
    this.lastInLine = turn;
    return done;
  }

  tryAcquire(): HeldLock | undefined {
    const token = randomUUID();
    const at = new Date(this.clock.now()).toISOString();
    const holder = { ...thisProcess(), token, at, path: resolve(this.path) };
    if (!createLockFile(this.path, JSON.stringify(holder))) return undefined;
    return {
      share: (tree) => {
        const child = { ...tree, started: startOfChild(tree.pid) };
        rewriteLockFile(this.path, token, JSON.stringify({ ...holder, child }));
      },
      release: () => releaseLockFile(this.path, token),
    };
  }

  /** Like `tryAcquire`, but a lock that came along with a copied or moved folder is not in the way. */
  async acquireIfFree(): Promise<HeldLock | undefined> {
    const lock = this.tryAcquire();
    if (lock) return lock;
    const file = readLockFile(this.path);
    const holder = file && holderIn(file);
    if (holder && wasTakenElsewhere(this.path, holder)) await this.removeIfDead();
    return this.tryAcquire();
  }

  /** Undefined while the lock is free. */
  status(): Promise<LockStatus | undefined> {
    return Promise.resolve().then(() => {
      const file = readLockFile(this.path);
      return file && statusOf(this.path, file);
    });
  }

  /** Whether the holder is dead and a child of it still runs. */
  async hasOrphan(): Promise<boolean> {
    return (await this.status())?.state === 'orphaned';
  }

  /** Waits for that child to end. After that, `removeIfDead` can clear the lock. */
  waitForOrphan(options: WaitOptions = {}): Promise<void> {
    const deadline = steadyTime(this.clock) + (options.patienceMs ?? PATIENCE_MS);
    return this.announced(options, async () => {
      for (let status = await this.status(); status?.state === 'orphaned'; status = await this.status()) {
        if (steadyTime(this.clock) >= deadline || options.signal?.aborted) throw this.refusal(status);
        await sleep(this.clock, ORPHAN_POLL_MS);
      }
    });
  }

  async removeIfDead(): Promise<boolean> {
    const dead = await this.status();
    if (dead?.alive !== false) return false;
    // After a jump of the clock, a file that is being written looks old.
    if (!dead.holder) await sleep(this.clock, SECOND_LOOK_MS);
    // Two repairers must not both remove it: the second would remove the lock of whoever came next.
    const guard = new FileLock(`${this.path}.repair`, this.clock);
    await guard.removeIfDead();
    return guard.hold(async () => {
      const now = await this.status();
      if (now?.alive !== false || now.holder?.token !== dead.holder?.token) return false;
      removeLockFile(this.path);
      return true;
    });
  }

  /** A sentence, without its full stop, that says who has the lock. Undefined while it is free. */
  async describe(): Promise<string | undefined> {
    const status = await this.status();
    return status && `${basename(this.path)} ${whoHolds(status)}`;
  }

  private async announced<T>(waiter: Waiter, wait: () => Promise<T>): Promise<T> {
    const describe = async (): Promise<string> =>
      `Waiting for a lock: ${(await this.describe()) ?? basename(this.path)}`;
    const end = announceWait(waiter, describe, this.clock);
    try {
      return await wait();
    } finally {
      end();
    }
  }

  private async acquire({ patienceMs = PATIENCE_MS, signal }: WaitOptions): Promise<HeldLock> {
    let waiting: { token?: string; since: number } | undefined;
    for (;;) {
      const lock = await this.acquireIfFree();
      if (lock) return lock;
      const file = readLockFile(this.path);
      // A queue that moves is no reason to give up, so each holder gets the whole patience.
      const token = file && holderIn(file)?.token;
      if (!waiting || waiting.token !== token) waiting = { token, since: steadyTime(this.clock) };
      const waited = steadyTime(this.clock) - waiting.since;
      if (file && (signal?.aborted || waited >= Math.min(patienceMs, ASK_AFTER_MS))) {
        const status = statusOf(this.path, file);
        if (signal?.aborted || waited >= (status.alive ? patienceMs : PATIENCE_MS)) {
          throw this.refusal(status);
        }
      }
      await sleep(this.clock, Math.min(2 + waited / 10, 100) + Math.random() * 8);
    }
  }

  private refusal(status: LockStatus): CodedError {
    const steps = status.alive
      ? [step('Try again when it has finished.'), step('If it seems stuck, look for problems.', 'doctor')]
      : [step('Have Tower remove the lock.', 'doctor', { fix: true })];
    return new CodedError('state-locked', `${basename(this.path)} ${whoHolds(status)}.`, { steps });
  }

  private cancellation(): CodedError {
    return new CodedError(
      'state-locked',
      `The call was cancelled while it waited for ${basename(this.path)}.`,
    );
  }
}

async function holding<T>(lock: HeldLock, work: Work<T>): Promise<T> {
  try {
    return await work(lock);
  } finally {
    lock.release();
  }
}

function whoHolds({ state, holder, alive }: LockStatus): string {
  if (state === 'damaged') return 'is damaged, and names no holder';
  if (!holder) return 'is held by an unknown process';
  const pid = state === 'orphaned' ? holder.child?.pid : holder.pid;
  const held = `is held by process ${pid ?? ''} on ${holder.host}`;
  if (state === 'doubtful') return `${held}, which may still be running`;
  return `${held}, which is ${alive ? 'still' : 'no longer'} running`;
}

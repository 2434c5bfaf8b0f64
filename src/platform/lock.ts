import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname } from 'node:path';
import * as z from 'zod';
import { type Clock, sleep, systemClock } from './clock';
import { CodedError, hasErrno } from './errors';
import { entryAt, readTextIfPresent } from './files';
import { isAlive, type ProcessTree } from './process-tree';
import { step } from './remedy';

export const processRefSchema = z.object({ pid: z.int().positive(), host: z.string() });
export type ProcessRef = z.infer<typeof processRefSchema>;

export function thisProcess(): ProcessRef {
  return { pid: process.pid, host: hostname() };
}

/** A process on another machine cannot be asked, so it counts as running. */
export function stillRuns({ pid, host }: ProcessRef): boolean {
  return host !== hostname() || isAlive(pid);
}

const holderSchema = processRefSchema.extend({
  token: z.string(),
  child: z
    .object({ pid: z.int().positive(), mark: z.string(), expendable: z.boolean().optional() })
    .optional(),
});

export interface LockStatus {
  /** Absent where the holder has not written its name yet, or died before it could. */
  holder?: z.infer<typeof holderSchema>;
  alive: boolean;
}

export interface HeldLock {
  /** Keeps the lock alive for as long as this child runs, should the holder die first. */
  share(child: ProcessTree): void;
  release(): void;
}

interface WaitOptions {
  /** How long to wait for one living holder. */
  patienceMs?: number;
  signal?: AbortSignal;
}

const PATIENCE_MS = 5000;
const ORPHAN_POLL_MS = 20;

/** A lock between processes. It is never taken from its holder; `removeIfDead` is a deliberate repair. */
export class FileLock {
  constructor(
    readonly path: string,
    private readonly clock: Clock = systemClock,
  ) {}

  async hold<T>(work: (lock: HeldLock) => Promise<T> | T, options: WaitOptions = {}): Promise<T> {
    const lock = await this.acquire(options);
    try {
      return await work(lock);
    } finally {
      lock.release();
    }
  }

  tryAcquire(): HeldLock | undefined {
    const holder = { ...thisProcess(), token: randomUUID(), at: new Date(this.clock.now()).toISOString() };
    mkdirSync(dirname(this.path), { recursive: true });
    try {
      writeFileSync(this.path, JSON.stringify(holder), { flag: 'wx' });
    } catch (error) {
      if (hasErrno(error, 'EEXIST')) return undefined;
      throw error;
    }
    return {
      share: (child) => {
        for (let tries = 0; tries < 20; tries++) {
          try {
            writeFileSync(`${this.path}.tmp`, JSON.stringify({ ...holder, child }));
            renameSync(`${this.path}.tmp`, this.path);
            return;
          } catch {
            // Windows refuses the rename while a waiter reads. The child runs already, so this must not throw.
          }
        }
      },
      release: () => rmSync(this.path, { force: true }),
    };
  }

  /** Undefined while the lock is free. */
  async status(): Promise<LockStatus | undefined> {
    const text = await readTextIfPresent(this.path);
    if (text === undefined) return undefined;
    const holder = parseHolder(text);
    if (holder) return { holder, alive: stillRuns(holder) || (!!holder.child && isAlive(holder.child.pid)) };
    const file = await entryAt(this.path);
    return file && { alive: Date.now() - file.mtimeMs < PATIENCE_MS };
  }

  /** Whether the holder is dead and a child of it still runs. */
  async hasOrphan(): Promise<boolean> {
    const status = await this.status();
    return !!status?.holder && status.alive && !stillRuns(status.holder);
  }

  /** Waits for that child to end. After that, `removeIfDead` can clear the lock. */
  async waitForOrphan({ patienceMs = PATIENCE_MS, signal }: WaitOptions = {}): Promise<void> {
    const deadline = this.clock.now() + patienceMs;
    while (await this.hasOrphan()) {
      if (this.clock.now() >= deadline || signal?.aborted) {
        throw this.refusal({ ...(await this.status()), alive: true });
      }
      await sleep(this.clock, ORPHAN_POLL_MS);
    }
  }

  async removeIfDead(): Promise<boolean> {
    const dead = await this.status();
    if (dead?.alive !== false) return false;
    // Two repairers must not both remove it: the second would remove the lock of whoever came next.
    const guard = new FileLock(`${this.path}.repair`, this.clock);
    await guard.removeIfDead();
    return guard.hold(async () => {
      const now = await this.status();
      if (now?.alive !== false || now.holder?.token !== dead.holder?.token) return false;
      rmSync(this.path, { force: true });
      return true;
    });
  }

  private async acquire({ patienceMs = PATIENCE_MS, signal }: WaitOptions): Promise<HeldLock> {
    let waiting: { token?: string; since: number } | undefined;
    for (;;) {
      const lock = this.tryAcquire();
      if (lock) return lock;
      const status = await this.status();
      if (!status) continue;
      // A queue that moves is no reason to give up, so each holder gets the whole patience.
      const token = status.holder?.token;
      if (!waiting || waiting.token !== token) waiting = { token, since: this.clock.now() };
      const waited = this.clock.now() - waiting.since;
      if (waited >= (status.alive ? patienceMs : PATIENCE_MS) || signal?.aborted) throw this.refusal(status);
      await sleep(this.clock, Math.min(2 + waited / 10, 100) + Math.random() * 8);
    }
  }

  private refusal({ holder, alive }: LockStatus): CodedError {
    const who = holder ? `process ${holder.pid} on ${holder.host}` : 'an unknown process';
    const held = `${basename(this.path)} is held by ${who}, which is ${alive ? 'still' : 'no longer'} running.`;
    const steps = alive
      ? [step('Try again when it has finished.'), step('If it seems stuck, look for problems.', 'doctor')]
      : [step('Have Tower remove the lock.', 'doctor', { fix: true })];
    return new CodedError('state-locked', held, { steps });
  }
}

function parseHolder(text: string): LockStatus['holder'] {
  try {
    return holderSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { sleep, steadyTime, systemClock } from '../../platform/clock';
import { CodedError, RUN_DOCTOR } from '../../platform/errors';
import { exists } from '../../platform/files';
import type { FileLock } from '../../platform/lock';
import { freePort } from '../../platform/ports';
import { announceWait } from '../../platform/waiting';
import { type Context, waiterOf } from '../runtime/context';
import { endOrphanedCommand, ifFree, namedLock, underLock } from '../runtime/locks';
import {
  type CheckRecord,
  readCheckRecords,
  removeCheckRecord,
  writeCheckRecord,
} from '../store/check-records';
import { addEmptyWorktree, pathFor } from '../worktrees/create';
import { dropWorktree, forgetWorktree } from '../worktrees/drop';
import { isLinked } from '../worktrees/links';
import { belongsElsewhere, gitDirOf } from '../worktrees/location';
import { portsInUse } from '../worktrees/ports';
import { type CommandFailure, runCommands } from './commands';

const LOOK_AGAIN_MS = 50;

/**
 * Does the work while it alone has one of the check worktrees, and waits for one if all are in use.
 * One whose set-up has this key is preferred. Undefined if the caller cancels before it gets one.
 */
export async function withFreeName<T extends object>(
  context: Context,
  key: string,
  work: (locked: Context, name: string) => Promise<T>,
): Promise<T | undefined> {
  const { config, signal } = context;
  const patienceMs = config['merge.timeoutMs'] + 3 * config['checks.timeoutMs'];
  let waiting = { tokens: '', since: steadyTime(), holders: '' };
  const endNotice = announceWait(waiterOf(context), () => `Waiting for a check worktree: ${waiting.holders}`);
  try {
    while (!signal.aborted) {
      const busy: FileLock[] = [];
      for (const name of await namesByPreference(context, key)) {
        const lock = namedLock(context, name);
        // A check worktree holds nobody's work, so a dead process's claim on it needs no doctor.
        await endOrphanedCommand(lock);
        await lock.removeIfDead();
        const result = await ifFree(context, lock, (locked) => {
          endNotice();
          return work(locked, name);
        });
        if (result) return result;
        busy.push(lock);
      }
      // A queue that moves is no reason to give up.
      const { tokens, holders } = await holdersOf(busy);
      if (tokens !== waiting.tokens) waiting = { tokens, holders, since: steadyTime() };
      if (steadyTime() - waiting.since > patienceMs) {
        throw new CodedError('state-locked', 'No check worktree has become free.', { steps: [RUN_DOCTOR] });
      }
      await sleep(systemClock, LOOK_AGAIN_MS);
    }
    return undefined;
  } finally {
    endNotice();
  }
}

async function holdersOf(locks: readonly FileLock[]): Promise<{ tokens: string; holders: string }> {
  const tokens = await Promise.all(locks.map(async (lock) => (await lock.status())?.holder?.token));
  const holders = await Promise.all(locks.map((lock) => lock.describe()));
  return { tokens: tokens.toSorted().join(), holders: holders.filter(Boolean).toSorted().join('; ') };
}

/** Those that are set up for the key come first, and then the one that has gone unused for longest. */
async function namesByPreference({ repository, config }: Context, key: string): Promise<string[]> {
  const records = new Map((await readCheckRecords(repository)).map((record) => [record.name, record]));
  const rank = (name: string): number => {
    const record = records.get(name);
    return record?.key === key ? -record.usedAt : (record?.usedAt ?? 0);
  };
  const names = Array.from({ length: config['checks.parallel'] }, (_, index) => `check-${index + 1}`);
  return names.sort((a, b) => rank(a) - rank(b));
}

/** The check worktree of this name, made anew unless it is whole and fits the configuration. */
export async function openCheckWorktree(context: Context, name: string, head: string): Promise<CheckRecord> {
  const { repository, config } = context;
  const path = await pathFor(context, name);
  const ports = config['worktrees.ports'];
  const known = (await readCheckRecords(repository)).find((record) => record.name === name);
  if (known?.path === path && known.ports === ports && (await isLinked(context, known))) return known;

  if (known) await removeCheckWorktree(context, known, { force: true });
  await dropWorktree(context, path);
  const location = await addEmptyWorktree(context, { path, start: head });
  // Checks see the whole commit, however sparse the user's checkout is.
  await rm(join(gitDirOf(context, location), 'info', 'sparse-checkout'), { force: true });
  return underLock(context, 'worktrees', async () => {
    const record = {
      name,
      ...location,
      port: await freePort(await portsInUse(context), ports),
      ports,
      usedAt: 0,
    };
    await writeCheckRecord(repository, record);
    return record;
  });
}

export async function tearDown(context: Context, record: CheckRecord): Promise<CommandFailure | undefined> {
  return runCommands(context, record.name, record, 'teardown', context.config['worktrees.teardown']);
}

/** The caller holds its lock. Unless forced, it stays if a teardown command fails, and that failure is returned. */
export async function removeCheckWorktree(
  context: Context,
  record: CheckRecord,
  { force }: { force?: boolean },
): Promise<CommandFailure | undefined> {
  if (await belongsElsewhere(context, record)) await forgetWorktree(context, record.path);
  else {
    const failure = (await exists(record.path)) ? await tearDown(context, record) : undefined;
    if (failure && !force) return failure;
    await dropWorktree(context, record.path);
  }
  await removeCheckRecord(context.repository, record.name);
  return undefined;
}

/** Removes the check worktrees that nobody is using, and returns their paths. */
export async function removeIdleCheckWorktrees(
  context: Context,
  options: { force?: boolean },
): Promise<string[]> {
  const removed: string[] = [];
  for (const record of await readCheckRecords(context.repository)) {
    await ifFree(context, namedLock(context, record.name), async (locked) => {
      if (!(await removeCheckWorktree(locked, record, options))) removed.push(record.path);
    });
  }
  return removed;
}

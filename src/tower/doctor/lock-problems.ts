import { basename, join } from 'node:path';
import { FileLock } from '../../platform/lock';
import type { LockStatus } from '../../platform/lock-status';
import { phrase } from '../../platform/phrase';
import { isSuspended, thisProcess } from '../../platform/process-identity';
import { step } from '../../platform/remedy';
import { allLocks } from '../landing/recovery';
import { REPAIR } from '../model/steps';
import type { Context } from '../runtime/context';
import { gitLockProblems } from './git-lock-problems';
import { hostProblems } from './host-problems';
import type { Diagnosis, Problem } from './problem';

const MINUTE_MS = 60_000;
/** Whoever needs one of these removes it if its holder is dead, so only a living holder can be in the way. */
const SELF_CLEARING = ['election.lock', 'config.json.lock'];

/** Whatever keeps a call waiting: Tower's locks, git's locks, and the host. */
export async function lockProblems(context: Context): Promise<Diagnosis[]> {
  const { config, store, repository } = context;
  const longestWorkMs = config['merge.timeoutMs'] + 2 * config['checks.timeoutMs'];
  const problems: (Problem | undefined)[] = [];
  let isTowerAtWork = false;
  for (const lock of await allLocks(context)) {
    const status = await lock.status();
    if (status) problems.push(problemOf(lock, status, lock === store.lock ? MINUTE_MS : longestWorkMs));
    isTowerAtWork ||= status?.alive ?? false;
  }
  for (const lock of SELF_CLEARING.map((name) => new FileLock(join(repository.stateDir, name)))) {
    const status = await lock.status();
    if (status?.alive) problems.push(problemOf(lock, status, MINUTE_MS));
  }
  const others = await Promise.all([gitLockProblems(context, isTowerAtWork), hostProblems(context)]);
  return [...problems.filter((problem) => problem !== undefined), ...others.flat()];
}

function problemOf({ path }: FileLock, status: LockStatus, longestMs: number): Problem | undefined {
  const { state, holder, since } = status;
  const name = basename(path);
  const held = `${name} is held by process ${holder?.pid ?? 'unknown'}`;
  const heldSince = `${held}${holder ? ` on ${holder.host}` : ''}, since ${since.toISOString()}.`;
  const isRecent = Math.abs(Date.now() - since.getTime()) < longestMs;
  const stale = (detail: string): Problem => ({ code: 'stale-lock', detail, remedy: [REPAIR] });
  switch (state) {
    case 'starting':
      return undefined;
    case 'dead':
      return stale(`${held}, which is gone.`);
    case 'damaged':
      return stale(`${name} is damaged, and names no holder.`);
    case 'copied':
      return stale(`${name} came along when the repository was copied or moved.`);
    case 'orphaned': {
      const detail = `${held}, which is gone. Its child, process ${holder?.child?.pid ?? ''}, still runs.`;
      return { code: 'git-still-running', detail, remedy: [step('Wait for it, or end it.'), REPAIR] };
    }
    case 'doubtful': {
      // A holder in a sandbox of this machine cannot be asked, and gets as long as one that can.
      if (holder?.started !== undefined && holder.host === thisProcess().host && isRecent) return undefined;
      const remedy = [step(phrase('If no Tower is at work there, delete {0}.', path)), REPAIR];
      return { code: 'doubtful-lock', detail: heldSince, remedy };
    }
    case 'held':
      if (holder && isSuspended(holder.pid)) {
        const remedy = [step(phrase('Resume or end process {0}.', holder.pid))];
        return { code: 'lock-holder-frozen', detail: `${held}, which is suspended.`, remedy };
      }
      // The holder certainly runs, and the clock may have jumped, so nobody is told to delete this one.
      if (isRecent) return undefined;
      return { code: 'doubtful-lock', detail: heldSince, remedy: [step('Wait for it, or end it.'), REPAIR] };
  }
}

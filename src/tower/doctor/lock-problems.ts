import { basename } from 'node:path';
import { entryAt } from '../../platform/files';
import { type FileLock, stillRuns, thisProcess } from '../../platform/lock';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { allLocks } from '../landing/recovery';
import { REPAIR } from '../model/steps';
import type { Context } from '../runtime/context';
import type { Problem } from './problem';

const MINUTE_MS = 60_000;

export async function lockProblems(context: Context): Promise<Problem[]> {
  const { config, store } = context;
  const longestWorkMs = config['merge.timeoutMs'] + 2 * config['checks.timeoutMs'];
  const found = await Promise.all(
    (await allLocks(context)).map((lock) => problemOf(lock, lock === store.lock ? MINUTE_MS : longestWorkMs)),
  );
  return found.filter((problem) => problem !== undefined);
}

async function problemOf(lock: FileLock, longestMs: number): Promise<Problem | undefined> {
  const [status, file] = await Promise.all([lock.status(), entryAt(lock.path)]);
  if (!status || !file) return undefined;
  const { holder, alive } = status;
  const held = `${basename(lock.path)} is held by process ${holder?.pid ?? 'unknown'}`;
  if (!alive) return { code: 'stale-lock', detail: `${held}, which is gone.`, remedy: [REPAIR] };
  if (!holder) return undefined;
  if (!stillRuns(holder)) {
    const detail = `${held}, which is gone. Its child, process ${holder.child?.pid ?? ''}, still runs.`;
    return { code: 'git-still-running', detail, remedy: [step('Wait for it, or end it.'), REPAIR] };
  }
  // A machine that was renamed or restarted makes a dead holder look alive, and only a person can tell.
  if (holder.host === thisProcess().host && Date.now() - file.mtimeMs < longestMs) return undefined;
  return {
    code: 'doubtful-lock',
    detail: `${held} on ${holder.host}, since ${file.mtime.toISOString()}.`,
    remedy: [step(phrase('If no Tower is at work there, delete {0}.', lock.path)), REPAIR],
  };
}

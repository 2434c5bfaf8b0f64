import { basename } from 'node:path';
import { entryAt } from '../../platform/files';
import { type FileLock, stillRuns, thisProcess } from '../../platform/lock';
import { allLocks } from '../landing/recovery';
import type { Context } from '../runtime/context';
import { FIX, type Problem } from './problem';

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
  if (!alive) return { code: 'stale-lock', detail: `${held}, which is gone.`, remedy: FIX };
  if (!holder) return undefined;
  if (!stillRuns(holder)) {
    const detail = `${held}, which is gone. Its child, process ${holder.child?.pid ?? ''}, still runs.`;
    return { code: 'git-still-running', detail, remedy: `Wait for it, or end it. Then: ${FIX}` };
  }
  // A machine that was renamed or restarted makes a dead holder look alive, and only a person can tell.
  if (holder.host === thisProcess().host && Date.now() - file.mtimeMs < longestMs) return undefined;
  return {
    code: 'doubtful-lock',
    detail: `${held} on ${holder.host}, since ${file.mtime.toISOString()}.`,
    remedy: `If no Tower is at work there, delete ${lock.path}. Then: ${FIX}`,
  };
}

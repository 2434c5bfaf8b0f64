// Reads and writes a lock's file. It is all synchronous, so that a child is named before anything else happens.
import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { hasErrno } from './errors';

export interface LockFile {
  /** Empty for a folder or a link in the file's place. Undefined where this user may not read it. */
  text?: string;
  stats: Stats;
}

const RETRIES = 15;
const RETRY_MS = 15;
const REMOVE_AGAIN_MS = 500;

/** The files that this process no longer holds and could not remove, each with the test that it is still ours. */
const leftovers = new Map<string, (text: string) => boolean>();

/** False where the file exists. A write that fails leaves no file. */
export function createLockFile(path: string, text: string): boolean {
  removeLeftover(path);
  mkdirSync(dirname(path), { recursive: true });
  let file: number;
  try {
    file = patiently(() => openSync(path, 'wx'));
  } catch (error) {
    if (hasErrno(error, 'EEXIST', 'EISDIR')) return false;
    throw error;
  }
  try {
    try {
      writeFileSync(file, text);
    } finally {
      closeSync(file);
    }
  } catch (error) {
    giveUp(path, (found) => text.startsWith(found));
    throw error;
  }
  return true;
}

/** Undefined where there is none. */
export function readLockFile(path: string): LockFile | undefined {
  let stats: Stats | undefined;
  try {
    stats = patiently(() => lstatSync(path));
    return { stats, text: stats.isFile() ? patiently(() => readFileSync(path, 'utf8')) : '' };
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return undefined;
    if (stats && hasErrno(error, 'EACCES', 'EPERM', 'EBUSY')) return { stats };
    throw error;
  }
}

/** Replaces the text of the lock with this token. It never throws: a failure leaves the old text. */
export function rewriteLockFile(path: string, token: string, text: string): void {
  const temporary = `${path}.tmp`;
  try {
    if (!readLockFile(path)?.text?.includes(token)) return;
    writeFileSync(temporary, text);
    patiently(() => renameSync(temporary, path));
  } catch {
    quietly(() => rmSync(temporary, { force: true }));
  }
}

/** Removes the lock with this token, and never another that is now at its path. It never throws. */
export function releaseLockFile(path: string, token: string): void {
  giveUp(path, (found) => found.includes(token));
}

export function removeLockFile(path: string): void {
  patiently(() => rmSync(path, { force: true, recursive: true }));
}

/** Whether this process has released the lock, though the disk has not let it remove the file yet. */
export function isLeftover(path: string, { text }: LockFile): boolean {
  return text !== undefined && (leftovers.get(path)?.(text) ?? false);
}

/** Other processes see a living holder for as long as the file stays, so its removal is tried until it works. */
function giveUp(path: string, isOurs: (text: string) => boolean): void {
  leftovers.set(path, isOurs);
  const attempt = (): void => {
    quietly(() => removeLeftover(path));
    if (leftovers.get(path) === isOurs) setTimeout(attempt, REMOVE_AGAIN_MS).unref();
  };
  attempt();
}

function removeLeftover(path: string): void {
  if (!leftovers.has(path)) return;
  const file = readLockFile(path);
  if (file && file.text === undefined) return;
  if (file && isLeftover(path, file)) removeLockFile(path);
  leftovers.delete(path);
}

/** Windows refuses for a moment while a scanner or a waiter has the file open, or while it is being deleted. */
function patiently<T>(access: () => T): T {
  const passing = process.platform === 'win32' ? ['EBUSY', 'EPERM', 'EACCES'] : ['EBUSY', 'EPERM'];
  for (let retries = RETRIES; ; retries--) {
    try {
      return access();
    } catch (error) {
      if (retries === 0 || !hasErrno(error, ...passing)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

function quietly(access: () => void): void {
  try {
    access();
  } catch {
    // The work's own result matters more. Whoever needs the file next meets the same failure, and reports it.
  }
}

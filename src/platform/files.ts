import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, mkdir, open, readdir, readFile, realpath, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { sleep, systemClock } from './clock';
import { hasErrno } from './errors';
import { decodeText } from './text';

/** Resolves to undefined where the path does not exist. Every other failure stays a failure. */
export async function unlessMissing<T>(access: Promise<T>): Promise<T | undefined> {
  try {
    return await access;
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export async function readTextIfPresent(path: string): Promise<string | undefined> {
  const bytes = await unlessMissing(readFile(path));
  return bytes && decodeText(bytes);
}

/** The names in a folder. One that does not exist has none. */
export async function namesIn(folder: string): Promise<string[]> {
  return (await unlessMissing(readdir(folder))) ?? [];
}

/** What is at the path itself. A link is not followed. */
export function entryAt(path: string): Promise<Stats | undefined> {
  return unlessMissing(lstat(path));
}

export async function exists(path: string): Promise<boolean> {
  return (await entryAt(path)) !== undefined;
}

/** Whether the path is the folder or lies under it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The path with every link resolved, as far as it exists and can be read. */
export function resolveLinks(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await resolveLinks(dirname(path)), basename(path)),
  );
}

interface WriteOptions {
  mode?: number;
  /** False for a file that can be made again, which need not wait for the disk. */
  sync?: boolean;
}

/** Replaces a file so that a reader, or a crash, finds the old content or the new and never a part. */
export async function writeAtomic(
  path: string,
  content: string | Uint8Array,
  { mode, sync = true }: WriteOptions = {},
): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    const file = await open(temporary, 'wx', mode);
    try {
      await file.writeFile(content);
      if (sync) await file.sync();
    } finally {
      await file.close();
    }
    await renamePatiently(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** Windows refuses a rename while a reader or a virus scanner has the target open. */
export async function renamePatiently(from: string, to: string, retries = 20): Promise<void> {
  try {
    await rename(from, to);
  } catch (error) {
    const passing = process.platform === 'win32' && hasErrno(error, 'EPERM', 'EACCES', 'EBUSY');
    if (!passing || retries === 0) throw error;
    await sleep(systemClock, 50);
    await renamePatiently(from, to, retries - 1);
  }
}

/** The path with a leading `~` as the home folder. */
export function expandHome(path: string, home = homedir()): string {
  return path.replace(/^~(?=$|[\\/])/, () => home);
}

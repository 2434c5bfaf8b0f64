import { readdir, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, resolve } from 'node:path';
import { isWithin } from './files';
import { runProcess } from './process';
import { isAlive } from './process-tree';

export interface GitLockFile {
  path: string;
  /** The user who made it. */
  uid: number;
}

/** Commands that run for long, as an editor's helper or under a pager, and take no lock. */
const TAKES_NO_LOCK = new Set([
  'blame',
  'cat-file',
  'check-attr',
  'check-ignore',
  'credential-cache--daemon',
  'diff',
  'fsmonitor--daemon',
  'grep',
  'log',
  'shortlog',
  'show',
]);
const OPTIONS_WITH_VALUE = new Set(['-C', '-c', '--git-dir', '--work-tree', '--namespace', '--config-env']);
const GIT_PROGRAM = /^git(-.*)?$/;
const LISTING_MS = 10_000;

/**
 * For each lock file of the repository in `folders`, the running processes that may own it. Git does not note its
 * id in a lock, so this errs on the side of too many: outside Linux, it is every git on the machine.
 * It rejects where it cannot tell.
 */
export async function possibleOwners(
  locks: readonly GitLockFile[],
  folders: readonly string[],
): Promise<Map<string, number[]>> {
  if (process.platform !== 'linux') {
    const gits =
      process.platform === 'win32'
        ? gitsInTaskList(await list('tasklist', ['/fo', 'csv', '/nh']))
        : gitsInPs(await list('ps', ['-A', '-ww', '-o', 'pid=,command=']));
    return new Map(locks.map(({ path }) => [path, gits]));
  }
  const owners = new Map(locks.map(({ path }) => [path, [] as number[]]));
  const users = new Set(locks.map(({ uid }) => uid));
  for (const pid of (await readdir('/proc')).map(Number).filter((id) => id > 0 && isAlive(id))) {
    // An editor with git built in is known only by the lock that it has open.
    const paths = (await isGitAtWork(pid, folders, users)) ? owners.keys() : await openFiles(pid);
    for (const path of paths) owners.get(path)?.push(pid);
  }
  return owners;
}

export function gitsInTaskList(listing: string): number[] {
  return [...listing.matchAll(/^"git(?:-[^"]*)?\.exe","(\d+)"/gim)].map(([, pid]) => Number(pid));
}

export function gitsInPs(listing: string): number[] {
  return [...listing.matchAll(/^ *(\d+) (?:\/.*?\/)?(git(?:-\S*)?(?: .*)?)$/gm)]
    .filter(([, , line = '']) => mayLock(line.split(' ')))
    .map(([, pid]) => Number(pid));
}

async function isGitAtWork(pid: number, folders: readonly string[], users: Set<number>): Promise<boolean> {
  const read = (file: string): Promise<string> => readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
  if (!GIT_PROGRAM.test((await read('comm')).trim())) return false;
  const words = (await read('cmdline')).split('\0');
  if (!mayLock(words)) return false;
  const cwd = await readlink(`/proc/${pid}/cwd`).catch(() => undefined);
  // Another user's process hides its folder.
  if (cwd === undefined) return users.has((await stat(`/proc/${pid}`).catch(() => undefined))?.uid ?? -1);
  // A git that works from outside was told where the repository is, by an option or a variable.
  const variables = (await read('environ'))
    .split('\0')
    .filter((entry) => /^GIT_(DIR|COMMON_DIR|INDEX_FILE)=/.test(entry));
  return namesAny(cwd, ['.', ...words, ...variables], folders);
}

/** Whether one of these words, or its value after `=`, is a path in one of the folders. */
async function namesAny(cwd: string, words: string[], folders: readonly string[]): Promise<boolean> {
  const paths = words.map((word) => resolve(cwd, word.replace(/^[\w-]+=/, '')));
  const real = await Promise.all(paths.map((path) => realpath(path).catch(() => path)));
  return real.some((path) => folders.some((folder) => isWithin(folder, path)));
}

function mayLock([program = '', ...words]: readonly string[]): boolean {
  const command = words.find(
    (word, index) => !word.startsWith('-') && !OPTIONS_WITH_VALUE.has(words[index - 1] ?? ''),
  );
  return !TAKES_NO_LOCK.has(/^git-(.+)/.exec(basename(program))?.[1] ?? command ?? '');
}

async function openFiles(pid: number): Promise<string[]> {
  const handles = await readdir(`/proc/${pid}/fd`).catch(() => []);
  return Promise.all(handles.map((handle) => readlink(`/proc/${pid}/fd/${handle}`).catch(() => '')));
}

async function list(command: string, args: string[]): Promise<string> {
  const { exitCode, stdout } = await runProcess({ command, args, cwd: tmpdir(), timeoutMs: LISTING_MS });
  if (exitCode !== 0) throw new Error(`${command} could not list the running processes`);
  return stdout.toString();
}

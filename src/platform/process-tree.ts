import { type ChildProcess, execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { sleep, systemClock } from './clock';
import { COMMAND_VARIABLE } from './confinement';
import { hasErrno } from './errors';
import { locateProgram } from './programs';

/** Children inherit this variable, so it finds even those that left their parent and its group. */
export const TREE_MARK = 'TOWER_PROCESS_TREE';

/** A process that was started as the leader of its own group, with `mark` in its `TREE_MARK` variable. */
export interface ProcessTree {
  pid: number;
  mark: string;
  /** Whether it may be ended at any moment, as a check may and a merge may not. */
  expendable?: boolean;
}

const GRACE_MS = 1000;

async function outputOf(program: string, args: string[]): Promise<string> {
  const options = { maxBuffer: Infinity, windowsHide: true };
  return (await promisify(execFile)(locateProgram(program), args, options)).stdout;
}

export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // Where nothing reaps orphans, as in many containers, a dead process stays listed.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch (error) {
    return hasErrno(error, 'EPERM');
  }
}

/** Ends the tree of a child of this process. After the child's own exit, that is what it left running. */
export async function killChild(child: ChildProcess, tree: ProcessTree): Promise<void> {
  if (process.platform !== 'win32') return killTree(tree);
  // Windows finds a tree only by its root's id, and soon gives the id of an exited process to another.
  if (child.exitCode !== null || child.signalCode !== null) return;
  await killTree(tree);
  // In case taskkill failed. This goes by the child's handle, and so cannot hit another process.
  child.kill();
}

/** Asks the whole tree to end, so that git can drop its lock files, and then makes sure of it. */
export async function killTree(tree: ProcessTree): Promise<void> {
  if (process.platform === 'win32') {
    if (!isAlive(tree.pid)) return;
    // taskkill fails where a process of the tree ends by itself meanwhile.
    await outputOf('taskkill', ['/pid', String(tree.pid), '/t', '/f']).catch(() => undefined);
    return;
  }
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    const members = await membersOf(tree);
    if (members.length === 0) return;
    const spared = signal === 'SIGTERM' ? members.filter(holdsSandbox) : [];
    for (const pid of [-tree.pid, ...members]) if (!spared.includes(Math.abs(pid))) send(pid, signal);
    for (let waited = 0; waited < GRACE_MS && members.some(isAlive); waited += 10) {
      await sleep(systemClock, 10);
    }
  }
}

/** The end of such a process kills all that is in its sandbox at once. It ends by itself when they have. */
function holdsSandbox(pid: number): boolean {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'latin1').includes(`$${COMMAND_VARIABLE}`);
  } catch {
    return false;
  }
}

/** Ends what is left of a tree whose owner died. Its ids may have been reused, so only the mark is trusted. */
export async function killOrphans({ mark }: ProcessTree): Promise<void> {
  if (process.platform === 'win32') return;
  const leaders = (await listProcesses())
    .filter((listed) => isMarked(listed, mark))
    .map(({ group }) => group);
  for (const pid of new Set(leaders)) await killTree({ pid, mark });
}

function isMarked({ environment }: Listed, mark: string): boolean {
  return environment?.includes(`${TREE_MARK}=${mark}`) ?? false;
}

/** Signals a process, unless it has gone. */
export function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (!hasErrno(error, 'ESRCH', 'EPERM')) throw error;
  }
}

interface Listed {
  pid: number;
  parent: number;
  group: number;
  environment?: string;
}

async function membersOf(tree: ProcessTree): Promise<number[]> {
  const all = await listProcesses();
  const roots = all.filter((listed) => listed.group === tree.pid || isMarked(listed, tree.mark));
  const members = new Set(roots.map(({ pid }) => pid));
  for (const member of members) {
    for (const { pid, parent } of all) if (parent === member) members.add(pid);
  }
  return [...members].filter(isAlive);
}

function listProcesses(): Promise<Listed[]> {
  return process.platform === 'linux' ? listFromProc() : listFromPs();
}

async function listFromProc(): Promise<Listed[]> {
  // A process may end, or belong to someone else, while the list is read.
  const read = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  return Promise.all(
    pids.map(async (pid) => {
      const [stat, environment] = await Promise.all([
        read(`/proc/${pid}/stat`),
        read(`/proc/${pid}/environ`),
      ]);
      const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      return { pid: Number(pid), parent: Number(parent), group: Number(group), environment };
    }),
  );
}

async function listFromPs(): Promise<Listed[]> {
  const withEnvironment = process.platform === 'darwin' ? ['-E', '-ww'] : [];
  const stdout = await outputOf('ps', ['-A', ...withEnvironment, '-o', 'pid=,ppid=,pgid=,command=']);
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) (.*)$/gm)].map(
    ([, pid, parent, group, environment]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      environment,
    }),
  );
}

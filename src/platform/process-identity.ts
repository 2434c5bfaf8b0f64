import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { steadyTime } from './clock';
import { isAlive, TREE_MARK } from './process-tree';

export const processRefSchema = z.object({
  pid: z.int().positive(),
  host: z.string(),
  /**
   * Tells the process from a later one with the same id, whatever the clock has done since. On Linux it is the
   * boot, the pid namespace and the tick of the start; elsewhere the time of the start. Early releases omit it.
   */
  started: z.string().optional(),
});
export type ProcessRef = z.infer<typeof processRefSchema>;

/** `unknown`: it is on another machine or outside this container, or its id may have been reused. */
export type Liveness = 'running' | 'gone' | 'unknown';

/** What else is known of a process whose record has no `started`. */
export interface Clues {
  /** A time of day at which it was running. */
  seenAt?: number;
  /** Its `TREE_MARK`, if it is a child of Tower. Without one, it is Tower itself. */
  mark?: string;
}

const IS_LINUX = process.platform === 'linux';
/** The kernel gives the machine's own pid namespace this number. No container can see into it. */
const OUTERMOST_NAMESPACE = 'pid:[4026531836]';
const TICK_MS = 10;
/** Start times are rounded to seconds, and so are some file times. */
const SLACK_MS = 3000;
const REMEMBER_MS = 30_000;

let ownStart: string | undefined;

export function thisProcess(): ProcessRef {
  ownStart ??= IS_LINUX ? startOnLinux(process.pid) : String(Math.round(performance.timeOrigin));
  return { pid: process.pid, host: hostname(), started: ownStart };
}

/** The `started` of a child that this process has just spawned. */
export function startOfChild(pid: number): string | undefined {
  return IS_LINUX ? startOnLinux(pid) : String(Date.now());
}

/** A process that cannot be asked counts as running. */
export function stillRuns(ref: ProcessRef, clues?: Clues): boolean {
  return livenessOf(ref, clues) !== 'gone';
}

/** Whether the very process that was recorded runs, and not merely one with its id. */
export function livenessOf({ pid, host, started }: ProcessRef, clues: Clues = {}): Liveness {
  if (host !== hostname()) return 'unknown';
  if (pid === process.pid && started !== undefined && started === thisProcess().started) return 'running';
  if (IS_LINUX && started?.includes(' ') && thisProcess().started) return livenessOnLinux(pid, started);
  if (!isAlive(pid)) return 'gone';
  if (IS_LINUX || started === undefined) return guessLiveness(pid, clues);
  // These systems note the time of day at the start, so setting the clock later does not change it.
  return startedAfter(pid, Number(started)) ? 'gone' : 'running';
}

/** Whether Ctrl-Z, SIGSTOP or a debugger has stopped it. Only Linux is asked. */
export function isSuspended(pid: number): boolean {
  return IS_LINUX && /^State:\s+T/im.test(readProc(pid, 'status') ?? '');
}

function livenessOnLinux(pid: number, started: string): Liveness {
  const [boot, namespace, tick] = started.split(' ');
  const [ourBoot, ourNamespace] = thisProcess().started?.split(' ') ?? [];
  if (boot !== ourBoot) return 'gone';
  if (namespace === ourNamespace) {
    if (!isAlive(pid)) return 'gone';
    const found = statOf(pid);
    // /proc can be mounted so that it hides other users' processes.
    if (!found) return isAlive(pid) ? 'unknown' : 'gone';
    return found.tick === tick ? 'running' : 'gone';
  }
  // A process in a sandbox knows itself by another id than the one that it has here.
  const isInSandbox = readdirSync('/proc')
    .map(Number)
    .some((id) => id > 0 && statOf(id)?.tick === tick && innermostId(id) === pid && isAlive(id));
  return isInSandbox || namespace === OUTERMOST_NAMESPACE ? 'unknown' : 'gone';
}

/**
 * A process that seems younger than its record has a reused id, unless the clock was set forward in between.
 * So it counts as gone only if it also cannot be what the record names.
 */
function guessLiveness(pid: number, { seenAt, mark }: Clues): Liveness {
  if (seenAt === undefined || !startedAfter(pid, seenAt)) return 'running';
  if (!IS_LINUX) return 'unknown';
  if (mark !== undefined) {
    return readProc(pid, 'environ')?.includes(`${TREE_MARK}=${mark}`) ? 'running' : 'gone';
  }
  // Whatever program Tower runs in, Node has several threads.
  return statOf(pid)?.threads === 1 ? 'gone' : 'unknown';
}

function startedAfter(pid: number, time: number): boolean {
  const start = IS_LINUX
    ? Date.now() - uptime() * 1000 + Number(statOf(pid)?.tick) * TICK_MS
    : rememberedStart(pid);
  return start > time + SLACK_MS;
}

function startOnLinux(pid: number): string | undefined {
  try {
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
    const tick = statOf(pid)?.tick;
    // A sandbox that kept the outer /proc would show other processes under our ids.
    const isOurProc = readlinkSync('/proc/self') === String(process.pid);
    return tick && isOurProc ? `${boot} ${readlinkSync('/proc/self/ns/pid')} ${tick}` : undefined;
  } catch {
    return undefined;
  }
}

function statOf(pid: number): { tick?: string; threads: number } | undefined {
  const stat = readProc(pid, 'stat');
  // The name before these fields may hold spaces and brackets.
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields && { threads: Number(fields[17]), tick: fields[19] };
}

function innermostId(pid: number): number {
  return Number(/^NSpid:.*\t(\d+)$/m.exec(readProc(pid, 'status') ?? '')?.[1]);
}

/** Undefined where the process has ended, or belongs to someone else. */
function readProc(pid: number, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return undefined;
  }
}

const starts = new Map<number, { start: number; askedAt: number }>();

/** Asking costs a process. An outdated answer is too early, which can only make a dead process look alive. */
function rememberedStart(pid: number): number {
  for (const [id, { askedAt }] of starts) if (steadyTime() - askedAt > REMEMBER_MS) starts.delete(id);
  const known = starts.get(pid) ?? { start: askStart(pid), askedAt: steadyTime() };
  starts.set(pid, known);
  return known.start;
}

/** The time of day at which a process started, as `ps` or Windows tells it. NaN where they do not. */
export function askStart(pid: number): number {
  const ask = (program: string, args: string[]): string =>
    execFileSync(program, args, {
      encoding: 'utf8',
      env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' },
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: 5000,
      windowsHide: true,
    }).trim();
  try {
    if (process.platform !== 'win32') {
      const start = ask('/bin/ps', ['-o', 'lstart=', '-p', String(pid)]);
      return start ? Date.parse(`${start} UTC`) : NaN;
    }
    const shell = join(
      process.env.SystemRoot ?? 'C:\\Windows',
      'System32/WindowsPowerShell/v1.0/powershell.exe',
    );
    const script = `(Get-Process -Id ${pid}).StartTime.ToUniversalTime().ToString('o')`;
    return Date.parse(ask(shell, ['-NoProfile', '-NonInteractive', '-Command', script]));
  } catch {
    return NaN;
  }
}

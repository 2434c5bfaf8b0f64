import { basename } from 'node:path';
import { COMMAND_VARIABLE } from '../../platform/confinement';
import { messageOf } from '../../platform/errors';
import { isWithin } from '../../platform/files';
import { listFirstFew } from '../../platform/phrase';
import { answers, portRow } from '../../platform/ports';
import { type PlacedProcess, placedProcesses } from '../../platform/process-places';
import { isAlive } from '../../platform/process-tree';
import { clip, printable } from '../../platform/text';
import type { Mission } from '../model/records';
import type { Project } from '../runtime/context';

/** A process in a worktree or on its ports. Without a `pid`, something answers there that the system hides. */
export interface Running {
  pid?: number;
  command?: string;
  ports: number[];
}

const MOST_COMMAND_CHARS = 60;

/** By mission, what works in its worktree or listens on its ports, whoever started it. Listeners come first. */
export async function lookForRunning(
  { log }: Pick<Project, 'log'>,
  missions: readonly Pick<Mission, 'id' | 'worktree'>[],
): Promise<Map<string, Running[]>> {
  const places = missions.flatMap(({ id, worktree }) =>
    worktree ? { id, path: worktree.path, ports: portRow(worktree.port, worktree.ports) } : [],
  );
  const running = new Map<string, Running[]>();
  if (places.length === 0) return running;
  const processes = await placedProcesses(places.flatMap(({ ports }) => ports)).catch((error: unknown) => {
    log(`The running processes are unknown: ${messageOf(error)}`);
    return [];
  });
  for (const { id, path, ports } of places) {
    const known = processes
      .map((each) => ({ ...each, ports: each.ports.filter((port) => ports.includes(port)) }))
      .filter((each) => each.ports.length > 0 || (each.pid !== process.pid && worksIn(path, each)))
      // Several processes only hold a sandbox, and end with what is in it.
      .filter(({ command }) => !command.includes(`$${COMMAND_VARIABLE}`))
      .map(runningOf);
    const hidden = await answering(ports.filter((port) => !known.some((each) => each.ports.includes(port))));
    const all = [...known, ...(hidden.length > 0 ? [{ ports: hidden }] : [])];
    running.set(
      id,
      all.sort((a, b) => b.ports.length - a.ports.length),
    );
  }
  return running;
}

/** What listens on a worktree's first port, if anything, and whether that works in the worktree. */
export async function holderOfPort(worktree: {
  path: string;
  port: number;
}): Promise<{ holder: Running; isOwn: boolean } | undefined> {
  const { path, port } = worktree;
  if (!(await answers(port))) return undefined;
  const found = (await placedProcesses([port]).catch(() => [])).find(({ ports }) => ports.length > 0);
  return found
    ? { holder: runningOf(found), isOwn: worksIn(path, found) }
    : { holder: { ports: [port] }, isOwn: false };
}

/** Leaves out what has ended since it was found, as when a teardown command stopped it. */
export async function stillThere(found: readonly Running[]): Promise<Running[]> {
  const left: Running[] = [];
  for (const each of found) {
    const isThere = each.pid === undefined ? (await answering(each.ports)).length > 0 : isAlive(each.pid);
    if (isThere) left.push(each);
  }
  return left;
}

export function describeRunning(running: readonly Running[]): string {
  return listFirstFew(
    running.map(({ pid, command, ports }) => {
      const who = pid === undefined ? 'an unknown process' : `process ${pid} (${command})`;
      return ports.length > 0 ? `${who} on port ${ports.join(' and ')}` : who;
    }),
  );
}

/** Windows hides a process's folder, but a program that is installed in a worktree names it in its command line. */
export function worksIn(path: string, { folder, command }: PlacedProcess): boolean {
  if (folder !== undefined) return isWithin(path, folder);
  const plain = (text: string): string => text.toLowerCase().replace(/[\\"]/g, '/');
  return ['/', ' '].some((end) => `${plain(command)} `.includes(plain(path) + end));
}

function runningOf({ pid, command, ports }: PlacedProcess): Running {
  // The folders of a program and of its script would take up all the room.
  const short = command.replace(/(?<=^|\s)\/\S+/g, (path) => basename(path)).replace(/\s+/g, ' ');
  return { pid, command: clip(printable(short), MOST_COMMAND_CHARS), ports };
}

async function answering(ports: readonly number[]): Promise<number[]> {
  const replies = await Promise.all(ports.map(answers));
  return ports.filter((_, index) => replies[index]);
}

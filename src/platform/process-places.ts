import { readdir, readFile, readlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { runProcess } from './process';

/** Where a process works and listens. Another user's process hides both. */
export interface PlacedProcess {
  pid: number;
  command: string;
  /** Windows does not tell it. */
  folder?: string;
  ports: number[];
}

const LISTING_MS = 10_000;
/** The state of a listening socket in /proc/net/tcp. */
const LISTENING = '0A';

/** The running processes, each with those of `ports` on which it listens. It rejects where it cannot tell. */
export async function placedProcesses(ports: readonly number[]): Promise<PlacedProcess[]> {
  if (process.platform === 'linux') return fromProc(ports);
  const all = await (process.platform === 'win32' ? fromWindows() : fromLsof());
  return all.map((each) => ({ ...each, ports: ports.filter((port) => each.ports.includes(port)) }));
}

async function fromProc(ports: readonly number[]): Promise<PlacedProcess[]> {
  // A process may end, or belong to someone else, while the list is read.
  const read = (path: string): Promise<string> => readFile(`/proc/${path}`, 'utf8').catch(() => '');
  const link = (path: string): Promise<string> => readlink(`/proc/${path}`).catch(() => '');
  const sockets = new Map<string, number>();
  for (const row of `${await read('net/tcp')}${await read('net/tcp6')}`.split('\n')) {
    const [, address = '', , state, , , , , , inode] = row.trim().split(/\s+/);
    const port = parseInt(address.split(':')[1] ?? '', 16);
    if (state === LISTENING && ports.includes(port)) sockets.set(`socket:[${inode}]`, port);
  }

  const found: PlacedProcess[] = [];
  for (const pid of (await readdir('/proc')).map(Number).filter((id) => id > 0)) {
    const folder = (await link(`${pid}/cwd`)).replace(/ \(deleted\)$/, '');
    if (!folder) continue;
    const handles = sockets.size > 0 ? await readdir(`/proc/${pid}/fd`).catch(() => []) : [];
    const open = await Promise.all(handles.map((handle) => link(`${pid}/fd/${handle}`)));
    const command = (await read(`${pid}/cmdline`)).replaceAll('\0', ' ').trim();
    found.push({
      pid,
      command,
      folder,
      ports: [...new Set(open.flatMap((file) => sockets.get(file) ?? []))],
    });
  }
  return found;
}

async function fromLsof(): Promise<PlacedProcess[]> {
  // Together these select the files that are a working folder or a listening socket.
  const program = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
  return inLsofListing(await outputOf(program, ['-nPw', '-d', 'cwd', '-iTCP', '-sTCP:LISTEN', '-F', 'pcfn']));
}

export function inLsofListing(listing: string): PlacedProcess[] {
  return listing
    .split(/^p(?=\d+$)/m)
    .slice(1)
    .map((fields) => ({
      pid: parseInt(fields),
      command: /^c(.*)$/m.exec(fields)?.[1] ?? '',
      folder: /^fcwd\nn(.*)$/m.exec(fields)?.[1],
      ports: [...fields.matchAll(/^f\d+\nn.*:(\d+)$/gm)].map(([, port]) => Number(port)),
    }));
}

async function fromWindows(): Promise<PlacedProcess[]> {
  const system = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32');
  const script =
    '[Console]::OutputEncoding = [Text.Encoding]::UTF8; ' +
    'Get-CimInstance Win32_Process | Select-Object ProcessId, Name, CommandLine | ConvertTo-Json';
  const shell = join(system, 'WindowsPowerShell/v1.0/powershell.exe');
  const [processes, connections] = await Promise.all([
    outputOf(shell, ['-NoProfile', '-NonInteractive', '-Command', script]),
    outputOf(join(system, 'netstat.exe'), ['-ano']),
  ]);
  return inWindowsListings(processes, connections);
}

export function inWindowsListings(processes: string, connections: string): PlacedProcess[] {
  // The word for the state is translated, so a listener is told by its having no remote port.
  const listeners = [...connections.matchAll(/^\s*TCP\s+\S+:(\d+)\s+\S+:0\s.*?(\d+)\s*$/gm)];
  return z
    .array(z.object({ ProcessId: z.int(), Name: z.string(), CommandLine: z.string().nullable() }))
    .parse(JSON.parse(processes.trim()))
    .map(({ ProcessId: pid, Name: name, CommandLine: line }) => ({
      pid,
      command: line ?? name,
      ports: listeners.filter(([, , owner]) => Number(owner) === pid).map(([, port]) => Number(port)),
    }));
}

async function outputOf(command: string, args: string[]): Promise<string> {
  const { stdout, stopped } = await runProcess({ command, args, cwd: tmpdir(), timeoutMs: LISTING_MS });
  // lsof exits with 1 also where it merely finds no socket.
  if (stopped || stdout.length === 0) throw new Error(`${command} could not list the running processes`);
  return stdout.toString();
}

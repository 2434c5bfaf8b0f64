import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { CodedError, messageOf, stepsForDisk } from './errors';
import { namesIn } from './files';
import { stillRuns, thisProcess } from './process-identity';

// A scratch folder's name says which process made it. So the next process can remove what a killed one has left.

const NAME = /^tower-scratch-(?<machine>\w+)-(?<pid>\d+)-(?<started>[\w-]*)-\w{6}$/;
const ALL_OF_IT = { recursive: true, force: true };

const inUse = new Set<string>();
let swept: Promise<void> | undefined;

/** A new folder in the system's temp folder. It lasts until `removeScratchFolder`, or until this process ends. */
export async function makeScratchFolder(): Promise<string> {
  await (swept ??= startSweeping());
  const { pid, started = '' } = thisProcess();
  const name = ['tower-scratch', thisMachine(), pid, Buffer.from(started).toString('base64url'), ''];
  const folder = await mkdtemp(join(tmpdir(), name.join('-'))).catch((cause: unknown) => {
    // A full, read-only or forbidden disk has next steps of its own.
    if (stepsForDisk(cause)) throw cause;
    const variable = process.platform === 'win32' ? 'TEMP' : 'TMPDIR';
    throw new CodedError(
      'tool-internal',
      `The temp folder ${tmpdir()} cannot be used (${messageOf(cause)}). Set ${variable} to a writable folder with free space, then start the editor or command again.`,
      { cause },
    );
  });
  inUse.add(folder);
  return folder;
}

export async function removeScratchFolder(folder: string): Promise<void> {
  await rm(folder, ALL_OF_IT);
  inUse.delete(folder);
}

export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await makeScratchFolder();
  try {
    return await work(folder);
  } finally {
    await removeScratchFolder(folder);
  }
}

async function startSweeping(): Promise<void> {
  process.once('exit', () => inUse.forEach((folder) => rmSync(folder, ALL_OF_IT)));
  // The temp folder may be one that cannot be listed, and may hold another user's leftovers.
  for (const name of await namesIn(tmpdir()).catch(() => [])) {
    if (isLeftOver(name)) await rm(join(tmpdir(), name), ALL_OF_IT).catch(() => undefined);
  }
}

function isLeftOver(name: string): boolean {
  const { machine, pid, started = '' } = NAME.exec(name)?.groups ?? {};
  if (machine !== thisMachine()) return false;
  const start = Buffer.from(started, 'base64url').toString() || undefined;
  return !stillRuns({ pid: Number(pid), host: hostname(), started: start });
}

function thisMachine(): string {
  return createHash('sha256').update(hostname()).digest('hex').slice(0, 8);
}

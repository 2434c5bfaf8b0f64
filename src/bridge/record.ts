import { createHash, createHmac } from 'node:crypto';
import { rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { hasErrno } from '../platform/errors';
import { entryAt, readTextIfPresent, writeAtomic } from '../platform/files';
import { folderId } from '../platform/pinned-folder';

export const LOOPBACK = '127.0.0.1';

/** Where the host listens, or where the last one did. */
export interface HostRecord {
  url: string;
  token: string;
  pid: number;
  /** The version of the state's format that the host writes. Hosts that know only version 1 do not say. */
  stateVersion?: number;
  /** Early releases omit these three. This one tells the host from a later process with its id. */
  started?: string;
  /** The folder in which the host wrote the record. */
  stateDir?: string;
  repositoryId?: string;
}

// Whatever the file says, the token never leaves this machine.
const recordSchema = z.object({
  url: z
    .string()
    .regex(/^http:\/\/127\.0\.0\.1:\d+$/)
    .refine((url) => URL.canParse(url)),
  token: z.string().regex(/^[!-~]+$/),
  pid: z.int().positive(),
  stateVersion: z.int().optional(),
  started: z.string().optional(),
  stateDir: z.string().optional(),
  repositoryId: z.string().optional(),
});

export function recordPath(stateDir: string): string {
  return join(stateDir, 'bridge.json');
}

/** Tells a repository from its copies, by whichever path it is reached. It may change when the machine restarts. */
export function repositoryId(stateDir: string): string {
  return createHash('sha256')
    .update(folderId(dirname(stateDir)) ?? '')
    .digest('hex')
    .slice(0, 32);
}

/** The record of this repository, or why there is none. */
export async function inspectRecord(
  stateDir: string,
): Promise<{ record: HostRecord; recordedAt: number } | 'none' | 'foreign' | 'damaged' | 'unreadable'> {
  const path = recordPath(stateDir);
  try {
    const file = await stat(path);
    if (!file.isFile()) return 'damaged';
    const text = await readTextIfPresent(path);
    if (text === undefined) return 'none';
    const record = recordSchema.parse(JSON.parse(text));
    const isOurs =
      record.stateDir === undefined || folderId(dirname(record.stateDir)) === folderId(dirname(stateDir));
    return isOurs ? { record, recordedAt: file.mtimeMs } : 'foreign';
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return 'none';
    return error instanceof SyntaxError || error instanceof z.ZodError || hasErrno(error, 'ELOOP')
      ? 'damaged'
      : 'unreadable';
  }
}

/** A damaged record counts as none: it holds nothing that the next host cannot make again. */
export async function readRecord(stateDir: string): Promise<HostRecord | undefined> {
  const found = await inspectRecord(stateDir);
  return typeof found === 'string' ? undefined : found.record;
}

export async function writeRecord(stateDir: string, record: HostRecord): Promise<void> {
  const path = recordPath(stateDir);
  if ((await entryAt(path))?.isDirectory()) await rm(path, { recursive: true });
  await writeAtomic(path, `${JSON.stringify(record)}\n`, { mode: 0o600 });
}

export const CHALLENGE_HEADER = 'tower-challenge';
export const PROOF_HEADER = 'tower-proof';
export const REPOSITORY_HEADER = 'tower-repository';

/** Shows that a server knows the token without revealing it. The address is in it, so it cannot be relayed. */
export function proofOf({ url, token }: HostRecord, challenge: string): string {
  return createHmac('sha256', token).update(`${url} ${challenge}`).digest('hex');
}

import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent, writeAtomic } from '../platform/files';

export const LOOPBACK = '127.0.0.1';

/** Where the host listens, or where the last one did. */
export interface HostRecord {
  url: string;
  token: string;
  pid: number;
  /** The version of the state's format that the host writes. Hosts that know only version 1 do not say. */
  stateVersion?: number;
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
});

function recordPath(stateDir: string): string {
  return join(stateDir, 'bridge.json');
}

/** A damaged record counts as none: it holds nothing that the next host cannot make again. */
export async function readRecord(stateDir: string): Promise<HostRecord | undefined> {
  const text = await readTextIfPresent(recordPath(stateDir));
  if (text === undefined) return undefined;
  try {
    return recordSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function writeRecord(stateDir: string, record: HostRecord): Promise<void> {
  return writeAtomic(recordPath(stateDir), `${JSON.stringify(record)}\n`, { mode: 0o600 });
}

export const CHALLENGE_HEADER = 'tower-challenge';
export const PROOF_HEADER = 'tower-proof';

/** Shows that a server knows the token without revealing it. The address is in it, so it cannot be relayed. */
export function proofOf({ url, token }: HostRecord, challenge: string): string {
  return createHmac('sha256', token).update(`${url} ${challenge}`).digest('hex');
}

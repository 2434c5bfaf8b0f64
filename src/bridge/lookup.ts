import { basename, dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { HOST_PATIENCE_MS, probe, type ProbeOptions } from './probe';
import { type HostRecord, inspectRecord, repositoryId } from './record';
import { send } from './request';

/** `foreign`: the record came along when the repository was copied or moved, and names the host of another. */
export type Lookup =
  | { presence: 'answering' | 'silent' | 'gone'; record: HostRecord }
  | { presence: 'none' | 'foreign' | 'damaged' | 'unreadable'; record?: undefined };

const refusalSchema = z.object({
  isError: z.literal(true),
  text: z.string().startsWith('[tower:repo-invalid]'),
});

/** Who hosts this repository. Every client and every candidate asks here, so none trusts another repository's host. */
export async function lookUpHost(stateDir: string, options: ProbeOptions = {}): Promise<Lookup> {
  const found = await inspectRecord(stateDir);
  if (typeof found === 'string') return { presence: found };
  const { record, recordedAt } = found;
  const answer = await probe(record, { ...options, recordedAt });
  const { presence } = answer;
  // A host that does not answer cannot say whose it is, but its record does.
  const hosted = presence === 'silent' ? record.repositoryId : answer.repositoryId;
  if (hosted !== undefined) {
    return hosted === repositoryId(stateDir) ? { presence, record } : { presence: 'foreign' };
  }
  if (presence === 'answering') {
    const isForeign = await refusesThisCheckout(record, stateDir, options).catch(() => undefined);
    if (isForeign === undefined) return { presence: 'silent', record };
    if (isForeign) return { presence: 'foreign' };
  }
  return { presence, record };
}

/** An early release does not say what it hosts, but it refuses a call whose `repoRoot` is another repository. */
async function refusesThisCheckout(
  record: HostRecord,
  stateDir: string,
  { signal }: ProbeOptions,
): Promise<boolean> {
  const commonDir = dirname(stateDir);
  if (basename(commonDir) !== '.git') return false;
  const question = { name: 'tower_roster', arguments: { repoRoot: dirname(commonDir) } };
  const limit = AbortSignal.any([AbortSignal.timeout(HOST_PATIENCE_MS), ...(signal ? [signal] : [])]);
  const response = await send(record, '/tools', question, limit);
  return refusalSchema.safeParse(response && (await json(response))).success;
}

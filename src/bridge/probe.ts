import { randomUUID } from 'node:crypto';
import { get, type IncomingHttpHeaders } from 'node:http';
import { hostname } from 'node:os';
import { stillRuns } from '../platform/process-identity';
import { CHALLENGE_HEADER, type HostRecord, PROOF_HEADER, proofOf, REPOSITORY_HEADER } from './record';

/** `silent`: the port takes connections and the process exists, as when a host is frozen or overloaded. */
export interface Answer {
  presence: 'answering' | 'silent' | 'gone';
  /** Which repository it says that it hosts, as `repositoryId` gives it. Early releases do not say. */
  repositoryId?: string;
}

export interface ProbeOptions {
  signal?: AbortSignal;
  patienceMs?: number;
  /** When the record was written. */
  recordedAt?: number;
}

export const HOST_PATIENCE_MS = 10_000;
/** For a caller to whom a silent host is as good as one that answers. */
export const BRIEF_PATIENCE_MS = 1500;
/** A sandbox can hide a living process, so its port still gets a moment. */
const PATIENCE_WITHOUT_PROCESS_MS = 1000;

/** Asks whoever has the recorded port to prove that it is a host. The token is not sent. */
export function probe(
  record: HostRecord,
  { signal, patienceMs = HOST_PATIENCE_MS, recordedAt }: ProbeOptions = {},
): Promise<Answer> {
  const challenge = randomUUID();
  const runs = (): boolean => stillRuns({ ...record, host: hostname() }, { seenAt: recordedAt });
  const judge = (headers: IncomingHttpHeaders): Answer =>
    headers[PROOF_HEADER] === proofOf(record, challenge)
      ? { presence: 'answering', repositoryId: headers[REPOSITORY_HEADER]?.toString() }
      : { presence: 'gone' };
  return new Promise((resolve) => {
    const settle = (answer: Answer): void => {
      clearTimeout(deadline);
      resolve(answer);
      request.destroy();
    };
    const request = get(record.url, { agent: false, signal, headers: { [CHALLENGE_HEADER]: challenge } })
      .on('response', ({ headers }) => settle(judge(headers)))
      .on('error', () => settle({ presence: signal?.aborted ? 'silent' : 'gone' }));
    const giveUp = (): void => settle({ presence: runs() ? 'silent' : 'gone' });
    let deadline = setTimeout(() => {
      deadline = setTimeout(giveUp, runs() ? Math.max(0, patienceMs - PATIENCE_WITHOUT_PROCESS_MS) : 0);
    }, PATIENCE_WITHOUT_PROCESS_MS);
  });
}

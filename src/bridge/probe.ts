import { randomUUID } from 'node:crypto';
import { get } from 'node:http';
import { isAlive } from '../platform/process-tree';
import { CHALLENGE_HEADER, type HostRecord, PROOF_HEADER, proofOf } from './record';

/** `silent`: the port takes connections and the process exists, as when a host is frozen or overloaded. */
export type Presence = 'answering' | 'silent' | 'gone';

const PATIENCE_MS = 10_000;
/** A sandbox can hide a living process, so its port still gets a moment. */
const PATIENCE_WITHOUT_PROCESS_MS = 1000;

/** Asks whoever has the recorded port to prove that it is the host. The token is not sent. */
export function probe(record: HostRecord, signal?: AbortSignal): Promise<Presence> {
  const challenge = randomUUID();
  return new Promise((resolve) => {
    const settle = (presence: Presence): void => {
      clearTimeout(deadline);
      resolve(presence);
      request.destroy();
    };
    const request = get(record.url, { agent: false, signal, headers: { [CHALLENGE_HEADER]: challenge } })
      .on('response', ({ headers }) =>
        settle(headers[PROOF_HEADER] === proofOf(record, challenge) ? 'answering' : 'gone'),
      )
      .on('error', () => settle('gone'));
    const deadline = setTimeout(
      () => settle(isAlive(record.pid) ? 'silent' : 'gone'),
      isAlive(record.pid) ? PATIENCE_MS : PATIENCE_WITHOUT_PROCESS_MS,
    );
  });
}

import { setTimeout as sleep } from 'node:timers/promises';
import { CodedError } from '../platform/errors';
import { whenAborted } from '../platform/events';
import { phrase } from '../platform/phrase';
import { step } from '../platform/remedy';
import { announceWait, type Waiter } from '../platform/waiting';
import { probe } from './probe';
import type { HostRecord } from './record';

const ASK_AGAIN_MS = 500;
/** A host that is merely busy gets this long to take a cancellation and answer the call itself. */
const GRACE_MS = 1500;

export function waitingForHost(pid: number): string {
  return `Waiting for the host, process ${pid}, which does not answer`;
}

/** `outcome` says what became of the call. */
export function silentHost(pid: number, outcome: string): CodedError {
  return new CodedError('spawn-unavailable', `The host, process ${pid}, does not answer. ${outcome}`, {
    steps: [step(phrase('Resume or end process {0}.', pid))],
  });
}

/** Runs a request to the host. Its signal aborts once the caller has cancelled and the host has had a moment. */
export async function withGrace<T>(
  cancelled: AbortSignal | undefined,
  request: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const givenUp = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const stopListening = whenAborted(cancelled, () => (timer = setTimeout(() => givenUp.abort(), GRACE_MS)));
  try {
    return await request(givenUp.signal);
  } finally {
    stopListening();
    clearTimeout(timer);
  }
}

/**
 * Runs a call that may rightly take long, and meanwhile keeps asking whether the host still answers.
 * If it does not, the waiter is told; and if the waiter has cancelled too, the call's signal aborts.
 */
export async function watchingHost<T>(
  host: HostRecord,
  waiter: Waiter,
  call: (abandoned: AbortSignal) => Promise<T>,
): Promise<T> {
  const [over, abandoned] = [new AbortController(), new AbortController()];
  let endNotice: (() => void) | undefined;
  const watch = async (): Promise<void> => {
    while (await sleep(ASK_AGAIN_MS, true, { signal: over.signal }).catch(() => false)) {
      endNotice ??= announceWait(waiter, () => waitingForHost(host.pid));
      const { presence } = await withGrace(waiter.signal, (signal) =>
        probe(host, { signal: AbortSignal.any([signal, over.signal]) }),
      );
      if (presence === 'silent' && waiter.signal?.aborted) abandoned.abort();
      if (presence === 'silent') continue;
      endNotice();
      endNotice = undefined;
    }
  };
  const watching = watch();
  try {
    return await call(abandoned.signal);
  } finally {
    over.abort();
    await watching;
    endNotice?.();
  }
}

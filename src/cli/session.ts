import { constants } from 'node:os';
import { openForge } from '../forges/open';
import type { Log } from '../platform/events';
import type { Caller } from '../tower/model/callers';
import type { HostLink, Tower } from '../tower/tower';
import { Screen } from './terminal/screen';

export const EXIT = { done: 0, refused: 1, error: 2 } as const;

/** One command's use of the repository's Tower. */
export interface Session {
  tower: Tower;
  /** Ctrl-C: the person wants the operation stopped, wherever it runs. */
  cancelled: AbortSignal;
  /** This process is ending. What it runs itself stops at a safe point, and what the host runs goes on. */
  leaving: AbortSignal;
  leave(): void;
}

export const log: Log = (line) => new Screen(process.stderr).line(line);

export async function withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
  const { Tower } = await import('../tower/tower');
  const [cancellation, departure] = [new AbortController(), new AbortController()];
  const tower = await Tower.open(process.cwd(), {
    log,
    openForge,
    hostLink(stateDir) {
      // Most commands never need the host, and start sooner without its client.
      const link = async (): Promise<HostLink> =>
        (await import('../bridge/client')).hostLink(stateDir, departure.signal);
      return {
        call: async (...call) => (await link()).call(...call),
        trouble: async (waiter) => (await link()).trouble(waiter),
        isHostForeign: async () => (await link()).isHostForeign(),
        outdatedHost: async () => (await link()).outdatedHost(),
      };
    },
  });
  const leave = (): void => {
    departure.abort();
    void tower.dispose();
  };

  handleSignals(cancellation, leave);
  try {
    return await work({ tower, cancelled: cancellation.signal, leaving: departure.signal, leave });
  } finally {
    departure.abort();
    await tower.dispose();
  }
}

/** Ctrl-C cancels, and a second one exits at once. The other signals that ask for an end call `leave`. */
export function handleSignals(cancellation: AbortController, leave: () => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      process.exitCode = 128 + constants.signals[signal];
      if (signal !== 'SIGINT') leave();
      else if (cancellation.signal.aborted) process.exit();
      else cancellation.abort();
    });
  }
}

export function callerOf(tower: Tower, name?: string): Promise<Caller> {
  return name === undefined ? tower.callerAt(process.cwd()) : tower.callerNamed(name);
}

/** For a command that runs until it is told to stop, which is then its ordinary end. */
export async function untilStopped(session: Session): Promise<void> {
  await new Promise((resolve) => {
    for (const signal of [session.cancelled, session.leaving]) {
      if (signal.aborted) resolve(undefined);
      signal.addEventListener('abort', resolve);
    }
  });
  session.leave();
  process.exitCode = EXIT.done;
}

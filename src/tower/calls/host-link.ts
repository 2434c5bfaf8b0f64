import type { Voice } from '../../platform/remedy';
import type { Waiter } from '../../platform/waiting';
import type { Caller } from '../model/callers';
import type { HostTrouble } from '../runtime/context';
import type { Follower } from './jobs';
import type { Result } from './operation';

export interface CallOptions extends Follower {
  /** Cancels the operation at its next safe point. With `patienceMs`, a long one goes on regardless. */
  signal?: AbortSignal;
  /** Words this call's remedies, in place of the Tower's own voice. */
  voice?: Voice;
  /** The environment of the process that asked, where that is not this one. */
  environment?: NodeJS.ProcessEnv;
}

/** The way to the process that hosts the repository. */
export interface HostLink {
  /** Gives the result unworded. Undefined where no host runs. */
  call(
    name: string,
    args: unknown,
    caller: Caller,
    options: CallOptions & { needsHost?: boolean },
  ): Promise<Result | undefined>;
  /** Whether the host on record is that of the repository from which this one was copied or moved. */
  isHostForeign(): Promise<boolean>;
  trouble(waiter: Waiter): Promise<HostTrouble | undefined>;
  /** The process id of a running host that could not read the state as this release writes it. */
  outdatedHost(): Promise<number | undefined>;
}

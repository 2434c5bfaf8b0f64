import { join } from 'node:path';
import type { OpenForge } from '../../forges/forge';
import type { Clock } from '../../platform/clock';
import type { Log } from '../../platform/events';
import type { Phrase } from '../../platform/phrase';
import type { OnProgress, Waiter } from '../../platform/waiting';
import type { Config } from '../config/schema';
import { assertTrusted } from '../config/trust';
import type { Git } from '../git/git';
import type { History } from '../git/history';
import type { Repository } from '../git/repository';
import type { ScratchObjects } from '../git/scratch-objects';
import type { Caller } from '../model/callers';
import type { Agent } from '../model/records';
import type { Ledger } from '../store/ledger';
import type { Store } from '../store/store';
import type { Landings } from './landings';
import { committedOnBase, loadConfig } from './configuration';

/** One repository, and the ports onto it. */
export interface Project {
  repository: Repository;
  /** Runs in the user's checkout. */
  git: Git;
  history: History;
  /** Holds the trial merges of work that only looks. */
  scratchObjects: ScratchObjects;
  store: Store;
  landings: Landings;
  clock: Clock;
  log: Log;
  /** Throws in a host whose repository was moved or replaced, so that it leaves alone whatever is there now. */
  assertInPlace: () => void;
  openForge?: OpenForge;
  hostTrouble?: (waiter: Waiter) => Promise<HostTrouble | undefined>;
}

/** What keeps calls from reaching the host: it does not answer, or the file with its address is broken. */
export type HostTrouble = { kind: 'frozen'; pid: number } | { kind: 'damaged' | 'unreadable'; file: string };

/** What one call of an operation works with. */
export interface Context extends Project {
  config: Config;
  caller: Caller;
  signal: AbortSignal;
  progress: OnProgress;
  /** Set once the call has taken a lock or changed the state. Every copy of the context shares it. */
  work: { hasBegun: boolean };
  /** The environment of the caller's process, which configured commands start from. */
  environment: NodeJS.ProcessEnv;
  /** Present only in the host. */
  crew?: Crew;
}

export type PlannerChoice = Pick<Agent, 'runtime' | 'agent' | 'model'>;

export interface Consultation {
  lastWords: string;
  /** The planner's last valid plan. */
  plan?: unknown;
  warnings: Phrase[];
}

/** The host's running agents. */
export interface Crew {
  /** Opens the conversation of an agent on the roster and gives it its first prompt. Returns warnings. */
  start(name: string, prompt: string): Promise<Phrase[]>;
  /** Runs one turn of a read-only planner. */
  consult(context: Context, prompt: string, choice: PlannerChoice): Promise<Consultation>;
  /** Takes note of a planner's valid plan. */
  propose(planner: Caller, plan: unknown): void;
}

/** Makes a wait part of this call: it shows in the call's progress, and ends when the call is cancelled. */
export function waiterOf({ signal, progress }: Context): Waiter {
  return { signal, onProgress: progress };
}

/**
 * Changes the state. A cancellation ends the wait for the lock only while the call has done nothing yet,
 * because a later change may record what git has already done.
 */
export function update<T>(context: Context, change: (ledger: Ledger) => T): Promise<T> {
  const { store, caller, work, progress } = context;
  const waiter = work.hasBegun ? { onProgress: progress } : waiterOf(context);
  work.hasBegun = true;
  return store.update(caller.name, change, waiter);
}

/**
 * For work that has waited: the user may have changed a setting meanwhile, or the base may have moved.
 * `at` is the id of a commit from which to read `.tower/config.json`, in place of the tip of the local base.
 *
 * While a committed setting waits for trust, this throws `config-untrusted`, with a step that offers to trust that
 * content at that commit. A broken file or an unknown key throws `config-invalid`. So a context that it returns
 * holds every committed setting, and whoever catches its error must not go on to run or merge anything.
 */
export async function withCurrentConfig(context: Context, at?: string): Promise<Context> {
  // Without the repository's base its gates are unknown, also for a mission that lands on another branch.
  const { base } = (await context.store.read()).state;
  if (at === undefined && base !== null && !(await committedOnBase(context))) {
    await context.history.baseTip(base);
  }
  const config = await loadConfig(context, at);
  assertTrusted(config);
  return { ...context, config };
}

/** Where a mission's logs and transcripts are kept. */
export function missionFolder({ repository }: Pick<Project, 'repository'>, id: string): string {
  return join(repository.stateDir, 'missions', id);
}

/** The configured commands that Tower runs in a worktree. Each kind has a log of its own. */
export type CommandKind = 'setup' | 'checks' | 'base-checks' | 'regenerate' | 'teardown';

export function logFile(project: Project, id: string, kind: CommandKind): string {
  return join(missionFolder(project, id), `${kind}.log`);
}

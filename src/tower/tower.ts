import { setMaxListeners } from 'node:events';
import type { OpenForge } from '../forges/forge';
import { type Clock, systemClock } from '../platform/clock';
import { type Disposable, type Log, whenAborted } from '../platform/events';
import { nestsTooDeep } from '../platform/limits';
import { PinnedFolder } from '../platform/pinned-folder';
import { PLAIN_VOICE, type Unworded, type Voice } from '../platform/remedy';
import { admit } from './calls/admission';
import type { CallOptions, HostLink } from './calls/host-link';
import { callerAt, callerNamed, callerWithToken } from './calls/identity';
import { Jobs } from './calls/jobs';
import { type Operation, type Result, usesTrustedSettings } from './calls/operation';
import { wordError, wordResult } from './calls/wording';
import { type EditorSettings, mirrorSettings } from './config/layers';
import type { Config } from './config/schema';
import { assertTrusted } from './config/trust';
import type { ReadableConversation } from './crew/conversation';
import type { HostOptions } from './crew/hosting';
import { forgetForeignAgents } from './crew/lost-agents';
import type { Supervisor } from './crew/supervisor';
import type { History } from './git/history';
import { findRepository, type Repository } from './git/repository';
import { type Caller, EDITOR, TOWER } from './model/callers';
import type { MissionDetail, MissionSummary, Overview } from './queries/overview';
import {
  findOperation,
  type InputOf,
  loadOperation,
  type OperationName,
  operationNamed,
  type OutputOf,
} from './registry';
import { fallbackConfig, loadConfig } from './runtime/configuration';
import { type CommandKind, type Context, logFile, type Project } from './runtime/context';
import { onlyLooking } from './runtime/looking';
import { openProject } from './runtime/open-project';
import { followRenames } from './runtime/renames';
import { RepositoryWatcher, watchOutput } from './runtime/watcher';
import type { TranscriptEntry } from './transcript/entries';

export type { CallOptions, HostLink };

export interface TowerOptions {
  clock?: Clock;
  log?: Log;
  /** How the front end words remedies. */
  voice?: Voice;
  openForge?: OpenForge;
  hostLink?: (stateDir: string) => HostLink;
}

/** A short merge deadline must not also cut short the clean-up after it. */
const LEAST_GIT_TIMEOUT_MS = 60_000;

/** One repository's Tower, as every front end sees it. */
export class Tower {
  readonly repository: Repository;
  /** For reading commits: their changes, and the content of their files. */
  readonly history: History;
  private readonly jobs: Jobs;
  private readonly lifetime = new AbortController();
  private readonly running = new Set<Promise<unknown>>();
  private supervisor?: Supervisor;

  private constructor(
    private readonly project: Project,
    /** Whoever seeks to host pins it. From then on, Tower works only while that very folder is at its path. */
    readonly gitFolder: PinnedFolder,
    private readonly voice: Voice,
    private readonly hostLink?: HostLink,
  ) {
    this.repository = project.repository;
    this.history = onlyLooking(project).history;
    this.jobs = new Jobs(project.clock);
    setMaxListeners(0, this.lifetime.signal);
  }

  static async open(
    folder: string,
    {
      clock = systemClock,
      log = () => undefined,
      voice = PLAIN_VOICE,
      openForge,
      hostLink,
    }: TowerOptions = {},
  ): Promise<Tower> {
    const found = await findRepository(folder);
    const link = hostLink?.(found.stateDir);
    const gitFolder = new PinnedFolder(found.commonDir);
    const project = await openProject(found, { clock, log, gitFolder, openForge, host: link });
    return new Tower(project, gitFolder, voice, link);
  }

  /** Whether a call is under way in this process. */
  get isBusy(): boolean {
    return this.running.size > 0;
  }

  assertInPlace(): void {
    this.project.assertInPlace();
  }

  /** Runs an operation on arguments from outside. A refusal is a result; anything else is a `CodedError`. */
  async call(name: string, args: unknown, caller: Caller, options: CallOptions = {}): Promise<Result> {
    return this.worded(this.callUnworded(name, args, caller, options), caller, options.voice);
  }

  /** For a caller in another process, which words the result in its own voice. */
  callUnworded(name: string, args: unknown, caller: Caller, options: CallOptions = {}): Promise<Result> {
    return this.track(this.dispatch(name, args, caller, options));
  }

  /** `call`, with the types that the registry gives. */
  run<Name extends OperationName>(
    name: Name,
    args: InputOf<Name>,
    caller: Caller,
    options?: CallOptions,
  ): Promise<OutputOf<Name>> {
    return this.call(name, args, caller, options) as Promise<OutputOf<Name>>;
  }

  /** A mission's worker inside its worktree, and a person at the command line anywhere else. */
  callerAt(folder: string): Promise<Caller> {
    return callerAt(this.project, folder);
  }

  callerNamed(name: string): Promise<Caller> {
    return callerNamed(this.project, name);
  }

  async callerWithToken(token: string): Promise<Caller | undefined> {
    return this.supervisor?.plannerWith(token) ?? (await callerWithToken(this.project, token));
  }

  /** Makes this process the owner of the running agents. Whoever calls it has made sure that no other is. */
  async host(options: HostOptions): Promise<{ stop(): Promise<void> }> {
    const { Supervisor } = await import('./crew/supervisor');
    const { followPushedWork } = await import('./pull-requests/host');
    const { SpareKeeper } = await import('./spares/keeper');
    const supervisor = new Supervisor(this.project, {
      ...options,
      toolsOf: async (caller) => {
        const { callTool, toolsFor } = await import('./tools');
        return {
          list: await toolsFor(caller.role),
          call: (name, args) => callTool(this, name, args, caller),
        };
      },
    });
    await supervisor.begin();
    this.supervisor = supervisor;
    const contextWith = (signal?: AbortSignal): Promise<Context> =>
      this.contextFor(TOWER, undefined, { signal });
    const following = followPushedWork(this.project, contextWith);
    const spares = new SpareKeeper(this.project, contextWith);
    return {
      stop: async () => {
        this.supervisor = undefined;
        await Promise.all([supervisor.stop(), following.stop(), spares.stop()]);
      },
    };
  }

  /** Fires when the state, the configuration, a branch, an index or a landing changes. Plain edits to files do not. */
  watch(listener: () => void): Disposable {
    const sources = [new RepositoryWatcher(this.project, listener), this.project.landings.onChange(listener)];
    return { dispose: () => sources.forEach((source) => source.dispose()) };
  }

  /** Fires as a mission's transcripts and logs grow. */
  watchOutput(missionId: string, listener: () => void): Disposable {
    return watchOutput(this.project, missionId, listener);
  }

  async overview(closedShown = 20): Promise<Overview> {
    const { currentOverview } = await import('./queries/up-to-date');
    return this.worded<Overview>(
      currentOverview(onlyLooking(await this.contextFor(EDITOR)), closedShown),
      EDITOR,
    );
  }

  async missionDetail(missionId: string): Promise<MissionDetail> {
    const { currentDetail } = await import('./queries/up-to-date');
    return this.worded<MissionDetail>(
      currentDetail(onlyLooking(await this.contextFor(EDITOR)), missionId),
      EDITOR,
    );
  }

  async closedWithWorktrees(): Promise<MissionSummary[]> {
    const { closedWithWorktrees } = await import('./queries/overview');
    return this.worded<MissionSummary[]>(closedWithWorktrees(await this.contextFor(EDITOR)), EDITOR);
  }

  async transcript(missionId: string, agent: string): Promise<TranscriptEntry[]> {
    const { readTranscript } = await import('./crew/transcript');
    return readTranscript(this.project, missionId, agent);
  }

  /** The last `most` items of an agent's conversation, as a person reads them. */
  async conversation(missionId: string, agent: string, most = Infinity): Promise<ReadableConversation> {
    const { readConversation } = await import('./crew/conversation');
    return readConversation(this.project, missionId, agent, most);
  }

  logFile(missionId: string, kind: CommandKind): string {
    return logFile(this.project, missionId, kind);
  }

  config(): Promise<Config> {
    return loadConfig(this.project);
  }

  async mirrorSettings(settings: EditorSettings): Promise<void> {
    this.assertInPlace();
    await mirrorSettings(this.repository.stateDir, settings);
  }

  /** Cancels what runs in this process, and waits until it has reached a safe point. */
  async dispose(): Promise<void> {
    this.lifetime.abort();
    await Promise.allSettled(this.running);
    await this.project.scratchObjects.remove();
  }

  private async worded<T>(work: Promise<Unworded<T>>, caller: Caller, voice = this.voice): Promise<T> {
    const reader = { caller, voice, findOperation };
    const result = await work.catch(async (error: unknown) => Promise.reject(await wordError(error, reader)));
    return wordResult<T>(result, reader);
  }

  private async dispatch(
    given: string,
    args: unknown,
    caller: Caller,
    options: CallOptions,
  ): Promise<Result> {
    const name = await operationNamed(given, caller);
    const operation = await loadOperation(name);
    const { long, perishable } = operation;
    const { signal, leaving, patienceMs, environment } = options;
    const polls = long !== undefined && patienceMs !== undefined;
    if (!polls && !leaving) return this.execute(name, operation, args, caller, options);
    return this.jobs.follow(
      {
        key: `${caller.role} ${caller.name} ${name} ${keyOf(args)}`,
        long,
        perishable,
        start: (signal, onProgress) =>
          this.track(this.execute(name, operation, args, caller, { signal, onProgress, environment })),
      },
      polls ? { patienceMs, leaving: signal, onProgress: options.onProgress } : options,
    );
  }

  private async execute(
    name: OperationName,
    operation: Operation,
    args: unknown,
    caller: Caller,
    options: CallOptions,
  ): Promise<Result> {
    this.assertInPlace();
    const invocation = await admit(this.repository, name, operation, args, caller);
    const config = await this.config().catch((error: unknown) => {
      if (operation.survivesBadConfig) return fallbackConfig(this.repository);
      throw error;
    });
    if (usesTrustedSettings(operation)) assertTrusted(config);
    // A window outlives its calls, so it runs long ones itself. A command in an agent's shell may not.
    const needsHost = await invocation.needsHost(config, this.project.store);
    const belongsInHost = needsHost || (operation.long !== undefined && caller.role !== 'editor');
    const forwarded =
      belongsInHost && !this.supervisor
        ? await this.hostLink?.call(name, args, caller, { ...options, needsHost })
        : undefined;
    if (forwarded) return forwarded;

    // `AbortSignal.any` would leave a trace of every call on the lifetime's signal.
    const cancellation = new AbortController();
    const cancel = (): void => cancellation.abort();
    const listeners = [this.lifetime.signal, options.signal].map((signal) => whenAborted(signal, cancel));
    try {
      const context = await this.contextFor(caller, config, { ...options, signal: cancellation.signal });
      return await invocation.run(operation.writes ? context : onlyLooking(context));
    } finally {
      for (const stopListening of listeners) stopListening();
    }
  }

  private async contextFor(
    caller: Caller,
    snapshot?: Config,
    { signal, onProgress, environment = process.env }: CallOptions = {},
  ): Promise<Context> {
    this.assertInPlace();
    const config = snapshot ?? (await this.config());
    const context = {
      ...this.project,
      git: this.project.git.with({
        timeoutMs: Math.max(config['merge.timeoutMs'], LEAST_GIT_TIMEOUT_MS),
        onWait: (text) => onProgress?.(text, 'wait'),
        stopWaiting: signal,
      }),
      config,
      caller,
      crew: this.supervisor,
      signal: signal ?? this.lifetime.signal,
      progress: onProgress ?? (() => undefined),
      work: { hasBegun: false },
      environment,
    };
    // Where the state cannot be read or written, the call itself says so.
    await followRenames(context).catch(() => undefined);
    const link = this.supervisor ? undefined : this.hostLink;
    if (link) await forgetForeignAgents(context, () => link.isHostForeign()).catch(() => undefined);
    return { ...context, work: { hasBegun: false } };
  }

  private track<T>(work: Promise<T>): Promise<T> {
    this.running.add(work);
    return work.finally(() => this.running.delete(work));
  }
}

function keyOf(args: unknown): string {
  return nestsTooDeep(args) ? '' : JSON.stringify(args ?? {});
}

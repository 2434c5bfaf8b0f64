import { type Clock, sleep, systemClock } from '../../platform/clock';
import { withoutEditorVariables, withoutForgeTokens } from '../../platform/environment';
import { CodedError, hasErrno } from '../../platform/errors';
import { exists } from '../../platform/files';
import { type ProcessResult, runProcess } from '../../platform/process';
import type { ProcessTree } from '../../platform/process-tree';
import { locateProgram } from '../../platform/programs';
import { printable } from '../../platform/text';
import { ADVICE, classify } from './failure';
import type { ScratchObjects } from './scratch-objects';

export { classify };

export interface GitOptions {
  /** Given for a worktree, because an agent could rewrite its `.git` file to point at another repository. */
  gitDir?: string;
  config?: readonly string[];
  env?: NodeJS.ProcessEnv;
  /**
   * What git and its hooks inherit. By default that is this process's environment without the forges' tokens, since
   * a hook may run a mission's code. Whatever reaches a remote gives its own, for credential helpers.
   */
  inherited?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  /** The clock that measures `timeoutMs`. */
  clock?: Clock;
  onSpawn?: (child: ProcessTree) => void;
  /** Hears what git is waiting for, once the wait has lasted two seconds. */
  onWait?: (text: string) => void;
  /** Ends the wait for another git's lock, but not within those two seconds: a clean-up must still get its turn. */
  stopWaiting?: AbortSignal;
  /** Stops git itself. Only for commands that may be cut short at any point, as those that reach a remote. */
  signal?: AbortSignal;
  /** Where trial merges are stored, if not in the repository. */
  scratch?: ScratchObjects;
  /** Is called before each command, and throws if the folder no longer holds the same repository. */
  assertInPlace?: () => void;
}

interface RunOptions {
  input?: string;
  /** Exit codes that are answers and not failures. */
  accept?: readonly number[];
  /** Keeps this much of the output and stops git there. */
  maxBytes?: number;
}

export interface GitOutcome {
  exitCode: number | null;
  stopped: ProcessResult['stopped'];
  signal?: ProcessResult['signal'];
  stdout: Buffer;
  /** The end of standard output and of standard error, without control characters. */
  output: string;
}

const DEFAULT_TIMEOUT_MS = 900_000;
const LOCK_RETRY_DELAYS_MS = [50, 100, 200, 400, 600, 750, 750, 750, 750, 800];
const SILENT_WAIT_MS = 2000;

/** A worktree's path is longer than the checkout's, so a file that fits there could pass Windows' limit here. */
const PLATFORM_ARGUMENTS = process.platform === 'win32' ? ['-c', 'core.longpaths=true'] : [];
/** In the editor's terminal, git asks for credentials through these. */
const ASKPASS_VARIABLES = /^VSCODE_GIT_/;

const REDIRECTING_VARIABLES =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|EXTERNAL_DIFF|DIFF_OPTS|REFLOG_ACTION|\w+_PATHSPECS)$/i;

/** An environment without the variables that would point git at another repository. */
export function neutralEnvironment(env: NodeJS.ProcessEnv = process.env): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING_VARIABLES.test(name)));
}

/**
 * The one place that starts git. Code outside this folder passes a `Git` to the typed verbs beside this file.
 * Lint keeps it from calling the methods that take raw arguments, configuration or environment.
 */
export class Git {
  constructor(
    readonly folder: string,
    readonly options: GitOptions = {},
  ) {}

  with(
    options: Pick<
      GitOptions,
      'timeoutMs' | 'onSpawn' | 'onWait' | 'stopWaiting' | 'signal' | 'inherited' | 'scratch'
    >,
  ): Git {
    return new Git(this.folder, { ...this.options, ...options });
  }

  /** Adds `key=value` settings, which override the user's. */
  withConfig(settings: readonly string[]): Git {
    return new Git(this.folder, { ...this.options, config: [...(this.options.config ?? []), ...settings] });
  }

  withEnvironment(env: NodeJS.ProcessEnv): Git {
    return new Git(this.folder, { ...this.options, env });
  }

  /** For a command that stores the objects of a trial merge. */
  async forTrial(env: NodeJS.ProcessEnv = {}): Promise<Git> {
    return this.withEnvironment({ ...env, ...(await this.options.scratch?.forWriting()) });
  }

  at(folder: string, gitDir?: string): Git {
    return new Git(folder, { ...this.options, gitDir });
  }

  /**
   * Runs a quick query through simple-git. Use `run` if it may start a hook or filter,
   * or often prints nothing: simple-git is slow then.
   */
  async ask(args: readonly string[], accept: readonly number[] = [0]): Promise<string> {
    this.options.assertInPlace?.();
    await this.assertFolderExists();
    // Loaded on first use, so that a plain `tower status` starts without it.
    const { simpleGit } = await import('simple-git');
    const env = this.environment();
    let failure: GitOutcome | undefined;
    const answer = await simpleGit({
      baseDir: this.folder,
      binary: locateGit(env),
      allowEnvironment: Object.keys(env),
      allowConfig: ['*'],
      unsafe: {
        allowUnsafeConfigEnvCount: true,
        allowUnsafeConfigPaths: true,
        allowUnsafeCustomBinary: true,
      },
      // simple-git takes a silent failure for success, so the exit code is judged here.
      errors: (_error, { exitCode, stdErr }) => {
        const output = printable(Buffer.concat(stdErr).toString());
        if (!accept.includes(exitCode)) {
          failure = { exitCode, stopped: undefined, stdout: Buffer.alloc(0), output };
        }
        return undefined;
      },
    })
      .env(env)
      .raw([...this.leadingArguments(), ...args]);
    if (failure) throw /spawn .* ENOENT/.test(failure.output) ? gitMissing() : gitError(args, failure);
    return answer.replace(/\n$/, '');
  }

  /** Runs a command that must succeed. It waits a little for a lock that another git holds. */
  async run(args: readonly string[], options: RunOptions = {}): Promise<string> {
    return (await this.answer(args, options)).stdout.toString();
  }

  /** Like `run`, but returns the exit code and the raw bytes too. */
  async answer(args: readonly string[], options: RunOptions = {}): Promise<GitOutcome> {
    const outcome = await waitingForLocks(() => this.attempt(args, options), this.options);
    const isCutShort = outcome.stopped === 'overflow' && options.maxBytes !== undefined;
    if (isCutShort || (!outcome.stopped && (options.accept ?? [0]).includes(outcome.exitCode ?? -1))) {
      return outcome;
    }
    throw gitError(args, outcome);
  }

  /** Runs a command whose failure the caller will judge. */
  async attempt(args: readonly string[], { input, maxBytes }: RunOptions = {}): Promise<GitOutcome> {
    this.options.assertInPlace?.();
    const settings = ['core.quotePath=false', 'color.ui=false', ...(this.options.config ?? [])];
    const request = {
      command: 'git',
      args: [...this.leadingArguments(), ...settings.flatMap((setting) => ['-c', setting]), ...args],
      cwd: this.folder,
      env: this.environment(),
      input,
      timeoutMs: this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      signal: this.options.signal,
      maxOutputBytes: maxBytes,
      onSpawn: this.options.onSpawn,
    };
    const result = await runProcess(request, this.options.clock).catch(async (error: unknown) => {
      await this.assertFolderExists();
      throw hasErrno(error, 'ENOENT') ? gitMissing() : error;
    });
    const { exitCode, stopped, signal, stdout, stderr } = result;
    const output = printable(
      [stdout, stderr].map((said) => said.subarray(-4000).toString()).join('\n'),
    ).trim();
    return { exitCode, stopped, signal, stdout, output };
  }

  private leadingArguments(): string[] {
    const { gitDir } = this.options;
    return [...(gitDir ? [`--git-dir=${gitDir}`, `--work-tree=${this.folder}`] : []), ...PLATFORM_ARGUMENTS];
  }

  private environment(): NodeJS.ProcessEnv {
    const { inherited = withoutForgeTokens(process.env) } = this.options;
    return {
      ...withoutEditorVariables(neutralEnvironment(inherited), ASKPASS_VARIABLES),
      LANGUAGE: 'en',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      GIT_EDITOR: ':',
      ...this.options.scratch?.forReading(),
      ...this.options.env,
    };
  }

  private async assertFolderExists(): Promise<void> {
    if (await exists(this.folder)) return;
    throw new CodedError(
      'repo-invalid',
      `The folder ${this.folder} does not exist. Open the repository where it is now.`,
    );
  }
}

/** Tries again, for a few seconds, while another git holds a lock. The editor's own polling often does. */
export async function waitingForLocks(
  attempt: () => Promise<GitOutcome>,
  { onWait, stopWaiting }: GitOptions,
): Promise<GitOutcome> {
  let outcome = await attempt();
  let waitedMs = 0;
  let cancelNotice: (() => void) | undefined;
  try {
    for (const delay of LOCK_RETRY_DELAYS_MS) {
      if (outcome.exitCode === 0 || classify(outcome) !== 'locked') break;
      if (stopWaiting?.aborted && waitedMs >= SILENT_WAIT_MS) break;
      const lock = /'([^'\n]+\.lock)'/.exec(outcome.output)?.[1] ?? 'a lock';
      cancelNotice ??= systemClock.after(SILENT_WAIT_MS, () =>
        onWait?.(`Waiting for another git to release ${lock}`),
      );
      await sleep(systemClock, delay);
      waitedMs += delay;
      outcome = await attempt();
    }
    return outcome;
  } finally {
    cancelNotice?.();
  }
}

export function hasSucceeded({ exitCode, stopped }: GitOutcome): boolean {
  return exitCode === 0 && !stopped;
}

/** A git command that failed. Its message is for people, and its `cause` for code. */
export class GitError extends CodedError {
  declare readonly cause: GitOutcome & { args: readonly string[] };
}

export function gitError(args: readonly string[], outcome: GitOutcome): GitError {
  const failure = classify(outcome);
  const how = outcome.stopped
    ? `was stopped (${outcome.stopped})`
    : `exited with ${outcome.exitCode ?? outcome.signal ?? 'a signal'}`;
  return new GitError(
    failure === 'timeout' ? 'git-timeout' : 'git-failed',
    [`git ${args[0] ?? ''} ${how}.`, outcome.output, ADVICE[failure]].filter(Boolean).join('\n'),
    { cause: { args, ...outcome } },
  );
}

function locateGit(env: NodeJS.ProcessEnv): string {
  try {
    return locateProgram('git', env);
  } catch {
    throw gitMissing();
  }
}

function gitMissing(): CodedError {
  return new CodedError('repo-invalid', 'git was not found. Install git 2.38 or newer and put it on PATH.');
}

/** What stands in git's output for bytes that are not UTF-8. Git cannot be asked for a file by such a name. */
export const NOT_UTF8 = '\ufffd';

/** Splits what git prints with `-z`. */
export function splitNul(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

export function joinNul(items: readonly string[]): string {
  return items.map((item) => `${item}\0`).join('');
}

/** A pathspec that means exactly this path, whatever characters it holds. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}

/** The arguments of `run` for a command on any number of exact paths. */
export function fromStdin(args: readonly string[], paths: readonly string[]): [string[], RunOptions] {
  return [
    [...args, '--pathspec-from-file=-', '--pathspec-file-nul', '--'],
    { input: joinNul(paths.map(literal)) },
  ];
}

import { type Action, PLAIN_VOICE, type Remedy, step, type Step, type Voice, wordRemedy } from './remedy';

/** Every code that a caller can meet, with what it means. Programs match on these, so none may go. */
export const ERROR_CODES = {
  'invalid-argument': 'A parameter is missing, unknown, of the wrong type or past a limit.',
  'repo-invalid': 'The folder is not a usable git repository, or git is missing or too old.',
  'not-initialized': 'Tower has no base branch here and cannot pick one.',
  'mission-not-found': 'No mission has that id.',
  'finding-not-found': 'No finding has that id.',
  'invalid-transition': 'The mission is not in a state that allows this.',
  'not-authorized': 'The caller has a role that may not do this.',
  'state-locked': 'Another process holds a lock, or died holding it.',
  'state-corrupt': 'A stored file cannot be read. It was left as it is.',
  'state-unsupported': 'A stored file is from a newer release or another tool. It was left as it is.',
  'config-invalid': 'The configuration has an unknown key or a wrong value.',
  'config-untrusted': 'The committed configuration has commands or permissions that no person has trusted.',
  'git-failed': 'A git command failed.',
  'git-timeout': 'A git command passed its deadline and was stopped.',
  'forge-unknown': 'Tower cannot tell which forge, or which repository on it, the remote is.',
  'forge-sign-in': 'There is no token for the forge, or the forge does not accept it.',
  'forge-rate-limited': 'The forge asks Tower to wait before its next request.',
  'forge-unavailable': 'The forge does not answer, or answers with a fault of its own.',
  'forge-refused': 'The forge refused the request, for example for a protected branch.',
  'spawn-unavailable': 'The agent cannot be started, or no host runs.',
  'worker-limit': 'As many workers are running as `spawn.maxLiveWorkers` allows.',
  'rate-limited': 'The sender passed `send.maxPerMinute`.',
  'workspace-busy': 'Another operation or conversation is using the mission or repository.',
  'reload-unavailable': 'The plugin cannot be loaded again while DSH runs.',
  'tool-internal': 'A bug in Tower & Scout, or a disk error.',
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

/** What an agent needs in order to run, and the editor's Set Up DSH can supply. */
export const NEEDS = ['dsh', 'api-key'] as const;
export type Need = (typeof NEEDS)[number];

interface CodedErrorOptions extends ErrorOptions {
  /** By default, what the cause needs. */
  needs?: Need;
  /** The next steps, where one of them is an operation. Without them, `detail` names the next step. */
  steps?: readonly Step[];
  voice?: Voice;
}

/** The one error type. Its message names the cause and the next step. */
export class CodedError extends Error {
  readonly steps: readonly Step[];
  readonly voice: Voice;
  readonly remedy: string;
  readonly actions: Action[];
  readonly needs?: Need;

  constructor(
    readonly code: ErrorCode,
    readonly detail: string,
    { steps = [], voice = PLAIN_VOICE, needs, ...options }: CodedErrorOptions = {},
  ) {
    const { remedy, actions } = wordRemedy(steps, voice);
    super(remedy ? detail + voice.separator + remedy : detail, options);
    this.steps = steps;
    this.voice = voice;
    this.remedy = remedy;
    this.actions = actions;
    this.needs = needs ?? needOf(options.cause);
  }

  /** The same error, worded for another reader. */
  reworded(voice: Voice, steps = this.steps): CodedError {
    return steps.length === 0
      ? this
      : new CodedError(this.code, this.detail, { steps, voice, needs: this.needs, cause: this.cause });
  }

  /** What a program gets of it. */
  toJSON(): { code: ErrorCode; message: string } & Remedy {
    const { code, message, remedy, actions } = this;
    return { code, message, remedy, actions };
  }
}

export const RUN_DOCTOR = step('Look for problems, then try again.', 'doctor');

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function needOf(error: unknown): Need | undefined {
  return error instanceof CodedError ? error.needs : undefined;
}

export function toCodedError(error: unknown): CodedError {
  if (error instanceof CodedError) return error;
  const steps = stepsForDisk(error) ?? [RUN_DOCTOR];
  return new CodedError('tool-internal', `${messageOf(error)}.`, { cause: error, steps });
}

export const FREE_SPACE = step(
  'The disk is full. Free some space, or remove the worktrees of closed missions.',
  'teardown',
);

/** Undefined for a failure that is not the disk's. */
export function stepsForDisk(error: unknown): Step[] | undefined {
  const repair = step('Then have Tower repair what was cut short.', 'doctor', { fix: true });
  if (hasErrno(error, 'ENOSPC', 'EDQUOT', 'EFBIG')) return [FREE_SPACE, repair];
  if (hasErrno(error, 'EROFS')) return [step('The disk is read-only. Make it writable.'), repair];
  if (hasErrno(error, 'EACCES', 'EPERM')) return [step('Give yourself access to that path.'), repair];
  return undefined;
}

/** An error as a model reads it in a tool's result. */
export function toolErrorText(error: unknown): string {
  const { code, message } = toCodedError(error);
  return `[tower:${code}] ${message}`;
}

/** Whether a failed system call has one of these codes, such as `ENOENT`. */
export function hasErrno(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

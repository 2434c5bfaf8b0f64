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
  'git-failed': 'A git command failed.',
  'git-timeout': 'A git command passed its deadline and was stopped.',
  'spawn-unavailable': 'The agent cannot be started, or no host runs.',
  'worker-limit': 'As many workers are running as `spawn.maxLiveWorkers` allows.',
  'rate-limited': 'The sender passed `send.maxPerMinute`.',
  'workspace-busy': 'Another operation or conversation is using the mission or repository.',
  'reload-unavailable': 'The plugin cannot be loaded again while DSH runs.',
  'tool-internal': 'A fault in Tower & Scout itself, or in the disk under it.',
} as const;

export type ErrorCode = keyof typeof ERROR_CODES;

/** The one error type. Its message names the cause and the next step. */
export class CodedError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toCodedError(error: unknown): CodedError {
  if (error instanceof CodedError) return error;
  return new CodedError('tool-internal', `${messageOf(error)}. Run \`tower doctor\`, then try again.`, {
    cause: error,
  });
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

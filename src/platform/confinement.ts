/**
 * What a program in the sandbox may do with files. It may read all that is not hidden. Paths are absolute and
 * literal. Where one place lies inside another, the inner one decides.
 */
export interface Confinement {
  /** One that does not exist is made, as a folder. */
  writable: string[];
  /** Places inside the writable ones that stay as they are. One that does not exist cannot be made. */
  readOnly: string[];
  hidden: string[];
  unixSockets?: boolean;
  /** Set for what runs inside. The names are those of a shell's variables. */
  variables?: Record<string, string>;
}

/** Carries a command into the sandbox. Every process that merely holds the sandbox has it in its command line. */
export const COMMAND_VARIABLE = 'TOWER_SANDBOXED';

/** How the sandbox's own programs begin a line that says why it did not start. */
export const SANDBOX_COMPLAINTS = ['bwrap: ', 'apply-seccomp: ', 'sandbox-exec: '];

/** The program and arguments that run `command` in an open sandbox, given its script. */
export function confined(script: string, command: readonly string[]): [string, ...string[]] {
  return ['/bin/sh', '-c', script, 'sh', ...command];
}

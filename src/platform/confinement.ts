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
}

/** A sandbox that is ready for commands. It is plain data, so that another process can start them. */
export interface Launcher {
  /** A line of the shell that runs `COMMAND_VARIABLE` in the sandbox. */
  line: string;
  temp: string;
}

export const COMMAND_VARIABLE = 'TOWER_SANDBOXED';

/** The program and arguments that run `command` in the sandbox. */
export function confined({ line, temp }: Launcher, command: readonly string[]): [string, ...string[]] {
  const words = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  const variables = ['TMPDIR', 'TMP', 'TEMP'].map((name) => `${name}=${temp}`);
  return ['/usr/bin/env', ...variables, `${COMMAND_VARIABLE}=${words}`, '/bin/sh', '-c', `exec ${line}`];
}

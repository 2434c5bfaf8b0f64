import { chmodSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';
import { scratchFolder } from './scratch';

/** Runs `work` with these variables set, as if the process had inherited them. */
export async function withEnvironment<T>(variables: Record<string, string>, work: () => Promise<T>) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await work();
  } finally {
    for (const name of Object.keys(variables)) {
      if (name in before) process.env[name] = before[name];
      else delete process.env[name];
    }
  }
}

/**
 * Runs `work` with a shell script in the place of the first git command that has `word` among its arguments,
 * or of all such commands with `everyTime`.
 * In the script, `git` is the real one, and `git "$@"` is the command that Tower asked for.
 */
export function interceptGit<T>(
  word: string,
  script: string,
  work: () => Promise<T>,
  { everyTime = false } = {},
) {
  const folder = scratchFolder('shim');
  const shim = [
    '#!/bin/sh',
    `git() { '${which.sync('git')}' "$@"; }`,
    `case " $* " in *" ${word} "*) if ${everyTime} || mkdir '${folder}/done' 2>/dev/null; then ${script}\nexit; fi;; esac`,
    'git "$@"',
  ];
  writeFileSync(join(folder, 'git'), shim.join('\n'));
  chmodSync(join(folder, 'git'), 0o755);
  return withEnvironment({ PATH: `${folder}${delimiter}${process.env.PATH}` }, work);
}

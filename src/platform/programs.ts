import { basename, delimiter, isAbsolute, join } from 'node:path';
import which from 'which';

// Left to itself, the system may look for a program in the folder where it is to run: Windows always does, and
// others do for a relative entry of PATH. That folder is often a worktree, where an agent can put a `git` of its own.

const IS_WINDOWS = process.platform === 'win32';
/** What Windows can start without a shell. */
const BINARY_EXTENSIONS = '.exe;.com';

const preferred = new Map<string, readonly string[]>();
const located = new Map<string, string>();

/** Every program of this name in the absolute folders of PATH, in their order. */
export function programsOnPath(name: string, env: NodeJS.ProcessEnv, pathExt?: string): string[] {
  return searchPath(env)
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => which.sync(join(folder, name), { pathExt, nothrow: true }) ?? []);
}

/** Has `locateProgram` try these absolute paths or bare names first, as the editor's `git.path` asks. */
export function preferProgram(name: string, candidates: readonly string[]): void {
  preferred.set(name, candidates);
  located.clear();
}

/** The path by which to start a program without a shell. It throws `ENOENT`, as `spawn` would. */
export function locateProgram(name: string, env: NodeJS.ProcessEnv = process.env): string {
  if (basename(name) !== name) return name;
  const key = `${name}\0${searchPath(env)}`;
  const path =
    located.get(key) ?? [...(preferred.get(name) ?? []), name].flatMap((each) => binaries(each, env))[0];
  if (path === undefined) throw Object.assign(new Error(`spawn ${name} ENOENT`), { code: 'ENOENT' });
  located.set(key, path);
  return path;
}

function binaries(name: string, env: NodeJS.ProcessEnv): string[] | string {
  if (basename(name) === name) return programsOnPath(name, env, BINARY_EXTENSIONS);
  return (isAbsolute(name) ? which.sync(name, { pathExt: BINARY_EXTENSIONS, nothrow: true }) : null) ?? [];
}

function searchPath(env: NodeJS.ProcessEnv): string {
  if (!IS_WINDOWS) return env.PATH ?? '/usr/bin:/bin';
  // A copy of the environment keeps the name as it was spelled, which is usually "Path".
  const path = env.PATH ?? Object.entries(env).find(([name]) => name.toUpperCase() === 'PATH')?.[1];
  return [path, join(process.env.SystemRoot ?? 'C:\\Windows', 'System32')].join(delimiter);
}

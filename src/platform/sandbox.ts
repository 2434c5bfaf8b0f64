import { spawn } from 'node:child_process';
import { access, constants, mkdtemp, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { COMMAND_VARIABLE, confined, type Confinement } from './confinement';
import { erase } from './erase';
import { locateProgram } from './programs';
import { placeholdersFor, settlePaths } from './sandbox-paths';

export interface Sandbox {
  /** A script of `/bin/sh` that runs its arguments in the sandbox. Any process can use it, any number of times. */
  script: string;
  /** Removes its temp folder and placeholders. Call it once nothing runs in it any more. */
  close(): Promise<void>;
}

let openCount = 0;
/** Placeholders stay until the last sandbox closes, since another may rely on them. So do their sweepers. */
const lateDismissals: (() => void)[] = [];

/** Prepares a sandbox with a temp folder of its own. It rejects where there can be none. */
export async function openSandbox(confinement: Confinement, env: NodeJS.ProcessEnv): Promise<Sandbox> {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    throw new Error('There is no sandbox on this system.');
  }
  const { wrap, release } = await import('./sandbox-library');
  const temp = await makeTempFolder(env);
  try {
    const paths = await settlePaths({ ...confinement, writable: [...confinement.writable, temp] });
    const placeholders = await placeholdersFor(paths);
    const line = await wrap(`eval "$${COMMAND_VARIABLE}"; exec "$@"`, paths, env);
    openCount += 1;
    const dismiss = sweepIfKilled(temp, placeholders);
    if (placeholders.length > 0) lateDismissals.push(dismiss);
    const close = async (): Promise<void> => {
      release();
      openCount -= 1;
      const due = openCount === 0 ? lateDismissals.splice(0) : [];
      await erase(temp);
      for (const each of placeholders.length > 0 ? due : [dismiss, ...due]) each();
    };
    let closing: Promise<void> | undefined;
    return {
      script: scriptFor(line, { ...confinement.variables, TMPDIR: temp, TMP: temp, TEMP: temp }),
      close: () => (closing ??= close()),
    };
  } catch (error) {
    await erase(temp);
    throw error;
  }
}

/** Opens a sandbox for one command. Like `spawn`, it rejects where the program or the folder is missing. */
export async function confine(
  [program = '', ...args]: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  confinement: Confinement,
): Promise<{ command: [string, ...string[]]; close: Sandbox['close'] }> {
  const path = resolve(cwd, locateProgram(program, env));
  await Promise.all([cwd, path].map((each) => access(each, constants.X_OK)));
  const sandbox = await openSandbox(confinement, env);
  return { command: confined(sandbox.script, [path, ...args]), close: () => sandbox.close() };
}

/** The library's line takes no arguments, so each goes in through a variable, which is unset again inside. */
function scriptFor(line: string, variables: Record<string, string>): string {
  return [
    'tower_count=0 tower_words= tower_names=',
    'for tower_word; do',
    '  tower_count=$((tower_count + 1))',
    '  export "TOWER_WORD_$tower_count=$tower_word"',
    '  tower_words="$tower_words \\"\\$TOWER_WORD_$tower_count\\""',
    '  tower_names="$tower_names TOWER_WORD_$tower_count"',
    'done',
    `export ${COMMAND_VARIABLE}="set --$tower_words; unset ${COMMAND_VARIABLE}$tower_names"`,
    ...Object.entries(variables).map(([name, value]) => `export ${name}='${value.replaceAll("'", "'\\''")}'`),
    `exec ${line}`,
  ].join('\n');
}

/** In /tmp where that can be, because a socket's path has room for only about 100 bytes. */
async function makeTempFolder(env: NodeJS.ProcessEnv): Promise<string> {
  const make = (parent = '/tmp'): Promise<string> => mkdtemp(join(parent, 'tower-'));
  return realpath(await make().catch(() => make(env.TMPDIR)));
}

/** A small shell that cleans up if this process dies first. Returns a function that dismisses it. */
function sweepIfKilled(temp: string, placeholders: string[]): () => void {
  const script =
    'read dismissed && exit; sleep 1; rm -rf "$1"; shift; for p; do find "$p" -maxdepth 0 -empty -delete; done';
  const sweeper = spawn('/bin/sh', ['-c', script, 'sh', temp, ...placeholders], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  for (const emitter of [sweeper, sweeper.stdin]) emitter.on('error', () => undefined);
  sweeper.unref();
  return () => sweeper.stdin.end('\n');
}

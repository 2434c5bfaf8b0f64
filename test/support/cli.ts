import assert from 'node:assert/strict';
import { type ChildProcessWithoutNullStreams, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { eventually, scratchFolder } from './scratch';

const ROOT = join(__dirname, '../..');
let isBuilt = process.env.TOWER_VSIX !== undefined;

/** The built `tower` command. It is built here unless `npm test` has done so. */
export function cliPath() {
  if (!isBuilt) execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: ROOT });
  isBuilt = true;
  return join(ROOT, 'dist/cli.js');
}

interface Options {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Runs it at a pseudo-terminal, where all that it prints is in `stdout` and `type` is the keyboard. */
  atTerminal?: boolean;
}

/** A user with no files, so that no test reads the developer's own settings. The folders for those follow HOME. */
const HOME = scratchFolder('home');
const NEW_USER = { HOME, USERPROFILE: HOME, XDG_CONFIG_HOME: undefined, APPDATA: undefined };

const living = new Set<ChildProcessWithoutNullStreams>();
process.once('exit', () => living.forEach((child) => child.kill('SIGKILL')));

/** `script` gives a command a terminal. On macOS it reads from a pipe, but not from the socket that Node provides. */
function underScript(command: string[]) {
  const line = `exec ${command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')}`;
  return process.platform === 'linux'
    ? ['script', '--quiet', '--return', '--command', line, '/dev/null']
    : ['bash', '-c', 'exec script -q /dev/null sh -c "$0" < <(cat 2>/dev/null)', line];
}

/** A `tower` process, with what it has printed so far. */
export class CliProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<unknown>;
  stdout = '';
  stderr = '';

  constructor(cwd: string, args: string[], { input, env, atTerminal }: Options = {}) {
    // Only these read the user's settings, or start an agent. The others may need the tools that are installed in the real home.
    const user = ['serve', 'scout', 'run'].some((name) => args.includes(name)) ? NEW_USER : {};
    const command = [process.execPath, cliPath(), ...args];
    const [program, ...words] = atTerminal ? underScript(command) : command;
    this.child = spawn(program, words, {
      cwd,
      env: {
        ...process.env,
        ...user,
        ...(atTerminal && { SHELL: '/bin/sh', TERM: 'xterm', NO_COLOR: '1' }),
        ...env,
      },
    });
    this.child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    // The command may refuse its input without reading all of it.
    this.child.stdin.on('error', () => undefined).write(input ?? '');
    if (!atTerminal) this.child.stdin.end();
    living.add(this.child);
    this.ended = once(this.child, 'close').then(() => living.delete(this.child));
  }

  get code() {
    return this.child.exitCode;
  }

  get json() {
    return JSON.parse(this.stdout);
  }

  /** Waits until it has printed this. */
  async prints(pattern: RegExp) {
    await eventually(String(pattern), () => pattern.test(this.stdout) || !living.has(this.child));
    assert.match(this.stdout, pattern, `${this.stdout}${this.stderr}`);
  }

  type(keys: string) {
    this.child.stdin.write(keys);
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    this.child.kill(signal);
    await this.ended;
  }

  kill() {
    return this.stop('SIGKILL');
  }
}

/** Runs `tower` to its end. */
export async function tower(cwd: string, args: string[], options?: Options) {
  const run = new CliProcess(cwd, args, options);
  await run.ended;
  return run;
}

/** Starts `tower serve`, and waits until it hosts or stands by. */
export async function serve(cwd: string, { args = [], ...options }: Options & { args?: string[] } = {}) {
  const run = new CliProcess(cwd, ['serve', ...args], options);
  await eventually(
    'the first line of tower serve',
    () => run.stdout.includes('\n') || !living.has(run.child),
  );
  const { url, token } = JSON.parse(run.stdout.split('\n')[0] || '{}');
  if (!url) throw new Error(`tower serve failed: ${run.stdout}${run.stderr}`);
  return Object.assign(run, { url: String(url), token: String(token) });
}

/** Ends the `tower` processes that a test has left, so that a failure cannot keep mocha waiting. */
export async function stopAll() {
  await Promise.all([...living].map((child) => child.kill('SIGKILL') && once(child, 'close')));
}

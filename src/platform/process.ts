import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type Clock, systemClock } from './clock';
import { whyCmdCannotRun } from './command-line';
import type { Confinement } from './confinement';
import { killChild, type ProcessTree, TREE_MARK } from './process-tree';
import { locateProgram } from './programs';
import { confine } from './sandbox';

export interface ProcessRequest {
  /** A bare name is looked for only in the absolute folders of PATH. */
  command: string;
  args?: readonly string[];
  /** Runs `command` as a line of the system's shell. Only for lines that the user configured. */
  shell?: boolean;
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  /** The most to keep of each stream. Past it the process is stopped, unless `overflow` is `drop`. */
  maxOutputBytes?: number;
  overflow?: 'stop' | 'drop';
  /** Also ends what the process leaves running after it exits by itself. Windows cannot do that. */
  leaveNothing?: boolean;
  /** Runs it in the sandbox, or not at all. There, nothing that it starts outlives it on Linux. */
  sandbox?: Confinement;
  onSpawn?: (tree: ProcessTree) => void;
  onOutput?: (chunk: Buffer) => void;
}

export interface ProcessResult {
  /** Null where a signal ended the process. */
  exitCode: number | null;
  signal?: NodeJS.Signals;
  stopped?: 'timeout' | 'cancelled' | 'overflow';
  stdout: Buffer;
  stderr: Buffer;
}

const DEFAULT_OUTPUT_BYTES = 64 * 1024 * 1024;
const PIPE_DRAIN_MS = 1000;

/** Runs a process with bounded output and time. It rejects only where the process cannot be started. */
export async function runProcess(
  request: ProcessRequest,
  clock: Clock = systemClock,
): Promise<ProcessResult> {
  if (request.sandbox) return runConfined(request, request.sandbox, clock);
  const { signal, maxOutputBytes = DEFAULT_OUTPUT_BYTES } = request;
  const usesCmd = request.shell && process.platform === 'win32';
  const refusal = usesCmd && whyCmdCannotRun(request.command, request.cwd);
  if (refusal) return refused(request, refusal);
  const mark = randomUUID();
  const command = request.shell ? request.command : locateProgram(request.command, request.env);
  const child = spawn(usesCmd ? command.trim() : command, request.args ?? [], {
    cwd: request.cwd,
    env: { ...(request.env ?? process.env), [TREE_MARK]: mark },
    shell: usesCmd ? locateProgram(process.env.ComSpec ?? 'cmd.exe') : request.shell,
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const tree = { pid: child.pid, mark, expendable: request.leaveNothing };
  request.onSpawn?.(tree);

  let stopped: ProcessResult['stopped'];
  let killing: Promise<void> | undefined;
  const stop = (reason: ProcessResult['stopped']): void => {
    stopped ??= reason;
    killing ??= killChild(child, tree);
  };
  const collect = (stream: NodeJS.ReadableStream): Buffer[] => {
    const chunks: Buffer[] = [];
    let room = maxOutputBytes;
    stream.on('data', (chunk: Buffer) => {
      request.onOutput?.(chunk);
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0 && request.overflow !== 'drop') stop('overflow');
    });
    return chunks;
  };
  const stdout = collect(child.stdout);
  const stderr = collect(child.stderr);
  const closed = new Promise((resolve) => child.once('close', resolve));
  // A process may exit without reading its input; its exit status tells the rest.
  child.stdin.on('error', () => undefined).end(request.input);

  const cancel = (): void => stop('cancelled');
  const clearDeadline = clock.after(request.timeoutMs, () => stop('timeout'));
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  const exitCode = await new Promise<number | null>((resolve) => child.once('exit', resolve));
  clearDeadline();
  signal?.removeEventListener('abort', cancel);
  await (killing ?? (request.leaveNothing ? killChild(child, tree) : undefined));

  // A hook's background child can hold the pipes open long after git has gone.
  const abandonPipes = setTimeout(() => {
    setImmediate(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()));
  }, PIPE_DRAIN_MS);
  await closed;
  clearTimeout(abandonPipes);
  const output = { stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) };
  return { exitCode, signal: child.signalCode ?? undefined, stopped, ...output };
}

async function runConfined(
  request: ProcessRequest,
  sandbox: Confinement,
  clock: Clock,
): Promise<ProcessResult> {
  const { args = [], cwd, env = process.env } = request;
  const words = [request.command, ...args];
  const asked = request.shell ? ['/bin/sh', '-c', words.join(' ')] : words;
  const { command, close } = await confine(asked, cwd, env, sandbox);
  const wrapped = { command: command[0], args: command.slice(1), shell: false, sandbox: undefined };
  return runProcess({ ...request, ...wrapped }, clock).finally(close);
}

/** Fails as a shell does on a line that it cannot run, so that the reason shows where the output would. */
function refused({ onOutput }: ProcessRequest, reason: string): ProcessResult {
  const stderr = Buffer.from(`${reason}\n`);
  onOutput?.(stderr);
  return { exitCode: 1, stdout: Buffer.alloc(0), stderr };
}

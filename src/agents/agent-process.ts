import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import spawn from 'cross-spawn';
import { whyCmdCannotRun } from '../platform/command-line';
import type { Confinement } from '../platform/confinement';
import { withoutEditorVariables, withoutForgeTokens } from '../platform/environment';
import { killChild, TREE_MARK } from '../platform/process-tree';
import { confine } from '../platform/sandbox';
import { printable, tail } from '../platform/text';

const KEPT_OUTPUT_CHARS = 64_000;
const SHOWN_OUTPUT_CHARS = 2000;
const ORPHAN_GRACE_S = 5;

/** A long-lived agent that is spoken to on its standard streams. What it started ends when it does. */
export class AgentProcess {
  /** Says how the process ended, once it and everything that it started are gone. */
  readonly ended: Promise<string>;
  private output = '';

  private constructor(
    readonly pid: number,
    private readonly kill: () => Promise<void>,
    readonly stdin: Writable,
    readonly stdout: Readable,
    exited: Promise<string>,
  ) {
    this.ended = exited.then(async (how) => {
      await kill();
      return how;
    });
  }

  /** Rejects where the program cannot be started, or the sandbox that is asked for cannot be made. */
  static async start(
    command: string[],
    cwd: string,
    env: NodeJS.ProcessEnv,
    sandbox?: Confinement,
  ): Promise<AgentProcess> {
    if (!sandbox) return AgentProcess.spawn(command, cwd, env);
    const { command: confined, close } = await confine(command, cwd, env, sandbox);
    return AgentProcess.spawn(confined, cwd, env, close).catch(async (error: unknown) => {
      await close();
      throw error;
    });
  }

  private static async spawn(
    command: string[],
    cwd: string,
    env: NodeJS.ProcessEnv,
    cleanUp?: () => Promise<void>,
  ): Promise<AgentProcess> {
    const [program = '', ...args] = command;
    const usesCmd = process.platform === 'win32' && /\.(cmd|bat)$/i.test(program);
    const refusal = usesCmd && whyCmdCannotRun(command.join(' '), cwd);
    if (refusal) throw new Error(refusal);
    const mark = randomUUID();
    const child = spawn(program, args, {
      cwd,
      env: { ...withoutForgeTokens(withoutEditorVariables(env)), [TREE_MARK]: mark },
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    const { pid, stdin, stdout, stderr } = child;
    if (pid === undefined || !stdin || !stdout || !stderr) throw (await once(child, 'error'))[0];
    const exited = new Promise<string>((resolve) => {
      child.once('error', (error) => resolve(error.message));
      child.once('exit', (code, signal) =>
        resolve(signal ? `it got ${signal}` : `it exited with ${code ?? 0}`),
      );
    });
    const kill = (): Promise<void> => killChild(child, { pid, mark }).finally(cleanUp);
    const agent = new AgentProcess(pid, kill, stdin, stdout, exited);
    // A broken pipe means that the process is gone, which its exit reports.
    stdin.on('error', () => undefined);
    void agent.ended.then(watchOver(pid));
    stderr.setEncoding('utf8').on('data', (text: string) => agent.remember(text));
    return agent;
  }

  /** The end of what it printed, which is where it says why it failed. Stack frames would crowd that out. */
  get lastWords(): string {
    const lines = printable(this.output).split('\n');
    const words = lines.filter((line) => line.trim() && !/^\s+(at |\.\.\. \d+ lines matching)/.test(line));
    return tail(words.join('\n').trim(), SHOWN_OUTPUT_CHARS);
  }

  remember(text: string): void {
    this.output = tail(this.output + text, KEPT_OUTPUT_CHARS);
  }

  async stop(): Promise<void> {
    await this.kill();
    await this.ended;
  }
}

/**
 * A host that is killed cannot stop its agents. Most end when their input closes; for the rest, this small
 * shell waits on a pipe from the host and then ends the agent's group. Returns a function that dismisses it.
 */
function watchOver(pid: number): () => void {
  // Windows ends a child that is not detached together with its parent.
  if (process.platform === 'win32') return () => undefined;
  const script = `read dismissed || { sleep ${ORPHAN_GRACE_S}; kill -s KILL -- -${pid}; }`;
  const watcher = spawn('/bin/sh', ['-c', script], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  for (const emitter of [watcher, watcher.stdin]) emitter?.on('error', () => undefined);
  return () => watcher.stdin?.end('\n');
}

import type { ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { constants } from 'node:os';
import { basename } from 'node:path';
import spawn from 'cross-spawn';
import { whyCmdCannotRun } from '../platform/command-line';
import { CodedError, hasErrno, messageOf } from '../platform/errors';
import { render } from '../platform/phrase';
import { killChild, TREE_MARK } from '../platform/process-tree';
import { locateProgram, programsOnPath } from '../platform/programs';
import { step } from '../platform/remedy';
import { confine } from '../platform/sandbox';
import { addressOf, checkRun, placeOf } from '../tower/checks/run-command';
import { sandboxingIn } from '../tower/checks/sandboxing';
import type { Mission, Worktree } from '../tower/model/records';
import { loadConfig } from '../tower/runtime/configuration';
import type { Project } from '../tower/runtime/context';
import { environmentIn } from '../tower/worktrees/environment';
import { recordRun } from '../tower/worktrees/run-record';
import { log } from './session';
import { isInForeground } from './terminal/foreground';

const IS_WINDOWS = process.platform === 'win32';
/** As a shell has them. */
const STATUS = { notExecutable: 126, notFound: 127, signalled: 128 };

/** Runs a person's own command as their shell would: outside the sandbox, and with no set-up or trust asked for. */
export async function execute(project: Project, mission: Mission, words: string[]): Promise<number> {
  const place = await placeOf(mission);
  const env = variablesOf(project, mission.id, place);
  const [name = '', ...args] = words;
  const program = basename(name) === name ? programsOnPath(name, env)[0] : name;
  try {
    if (program) {
      const child = spawn(program, args, { cwd: place.path, env, stdio: 'inherit' });
      return await statusOf(child, (signal) => child.kill(signal));
    }
  } catch (error) {
    if (!hasErrno(error, 'ENOENT')) {
      log(`${name} cannot be started in ${place.path}: ${messageOf(error)}. Check that it is executable.`);
      return STATUS.notExecutable;
    }
  }
  const advice = /\s/.test(name) ? 'For a line of the shell, run sh -c with it.' : 'Check its name.';
  log(`${name} was not found ${program ? `in ${place.path}` : 'on PATH'}. ${advice}`);
  return STATUS.notFound;
}

/** Runs `worktrees.run`, with the shell, the variables and the sandbox of every other configured command. */
export async function runWork(project: Project, mission: Mission): Promise<number> {
  const { id } = mission;
  const config = await loadConfig(project);
  const { place, runningAs } = await checkRun(project, config, mission);
  if (runningAs !== undefined) {
    const where = `as process ${runningAs}, for ${addressOf(place)}`;
    throw new CodedError(
      'invalid-transition',
      `${id} runs already, ${where}. To start it again, stop that first.`,
    );
  }
  const line = config['worktrees.run'];
  if (!line) {
    throw new CodedError('invalid-argument', 'No command was given, and worktrees.run is not set.', {
      steps: [
        step('Set it to a command, such as that of your dev server.', 'config', { key: 'worktrees.run' }),
      ],
    });
  }
  const refusal = IS_WINDOWS && whyCmdCannotRun(line, place.path);
  if (refusal) throw new CodedError('config-invalid', refusal);

  const [cwd, mark] = [place.path, randomUUID()];
  const env = { ...variablesOf(project, id, place), PORT: String(place.port), [TREE_MARK]: mark };
  const { confinement, blocker, trouble } = await sandboxingIn({ ...project, config }, cwd, env);
  if (blocker) throw new CodedError('spawn-unavailable', render(blocker.detail), { steps: blocker.remedy });
  if (trouble) log(`This runs without the sandbox. ${render(trouble)}`);
  const sandbox = confinement && (await confine(['/bin/sh', '-c', line], cwd, env, confinement));
  try {
    await recordRun(project, id);
    log(`Running ${id}. Its address is ${addressOf(place)}\n$ ${line}`);
    const options = { cwd, env, stdio: 'inherit' } as const;
    const shell = IS_WINDOWS ? locateProgram(process.env.ComSpec ?? 'cmd.exe') : true;
    const child = sandbox
      ? spawn(sandbox.command[0], sandbox.command.slice(1), options)
      : spawn(line, [], { ...options, shell });
    // A shell that is told to end leaves its children running, and one of them has the port.
    let ending: Promise<void> | undefined;
    const endTree = (): void => {
      if (child.pid) ending ??= killChild(child, { pid: child.pid, mark });
    };
    // Ctrl-C does not reach what the shell has put in the background.
    const interrupted = new AbortController();
    process.once('SIGINT', () => interrupted.abort());
    const status = await statusOf(child, endTree);
    if (interrupted.signal.aborted || child.signalCode) endTree();
    await ending;
    await recordRun(project, id, status).catch((error: unknown) => log(messageOf(error)));
    return status;
  } finally {
    await sandbox?.close();
  }
}

function variablesOf(
  project: Project,
  id: string,
  place: Pick<Worktree, 'path' | 'port'>,
): NodeJS.ProcessEnv {
  // Only a shell would set PWD by itself, and programs such as make read it.
  return { ...environmentIn({ ...project, environment: process.env }, id, place), PWD: place.path };
}

/** Waits for the child's end. A signal that only this process got is handed to `pass`. */
async function statusOf(child: ChildProcess, pass: (signal: NodeJS.Signals) => void): Promise<number> {
  const signals = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const;
  const onSignal = (signal: NodeJS.Signals): void => {
    // A terminal sends its keys' signals to the child too, and many programs take a second one as "quit at once".
    const isFromKeyboard = (signal === 'SIGINT' || signal === 'SIGQUIT') && isInForeground();
    if (!isFromKeyboard) pass(signal);
  };
  for (const signal of signals) process.on(signal, onSignal);
  await once(child, 'exit');
  return child.signalCode ? STATUS.signalled + constants.signals[child.signalCode] : (child.exitCode ?? 1);
}

import { steadyTime } from '../../platform/clock';
import { forgeTokensIn } from '../../platform/environment';
import { joinTexts, phrase, type Phrase, render, type Text } from '../../platform/phrase';
import { runProcess } from '../../platform/process';
import type { Blocker } from '../gates/blockers';
import type { Worktree } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import { type CommandKind, type Context, logFile } from '../runtime/context';
import { environmentIn } from '../worktrees/environment';
import { BoundedLog } from './bounded-log';
import { failureToStart, hintsFor, sandboxingIn, sandboxUnavailable } from './sandboxing';

export interface CommandFailure {
  ended: 'failed' | 'not-found' | 'timed-out' | 'cancelled';
  command: string;
  summary: Text;
  /** Why the command was not run at all. That says nothing of the code, so it is not recorded. */
  blocker?: Blocker;
}

type Place = Pick<Worktree, 'path' | 'port'>;

/** What `sh` and `cmd.exe` exit with when they cannot find a program. */
const NOT_FOUND = [127, 9009];

/** Runs configured commands for one mission, into one log. None of their processes is left behind. */
export class Shell {
  /** Whether the last command ran in the sandbox. */
  wasSandboxed = false;
  private readonly log: BoundedLog;
  private readonly closing?: ReturnType<typeof whenClosed>;

  private constructor(
    context: Context,
    private readonly id: string,
    private readonly kind: CommandKind,
  ) {
    this.log = new BoundedLog(logFile(context, id, kind));
    this.closing = kind === 'teardown' ? undefined : whenClosed(context, id);
  }

  static async use<T>(
    context: Context,
    id: string,
    kind: CommandKind,
    work: (shell: Shell) => Promise<T>,
  ): Promise<T> {
    context.assertInPlace();
    const shell = new Shell(context, id, kind);
    try {
      return await work(shell);
    } finally {
      shell.closing?.dispose();
      shell.log.close();
      const { path, failure } = shell.log;
      if (failure !== undefined) context.log(`The log ${path} is incomplete: ${failure}`);
    }
  }

  async run(
    context: Context,
    place: Place,
    command: string,
    deadline: number,
  ): Promise<CommandFailure | undefined> {
    const { config, clock } = context;
    context.progress(`${this.id}: ${command}${this.kind === 'base-checks' ? ' (on the base alone)' : ''}`);
    this.log.startCommand(command);
    const env = environmentIn(context, this.id, place);
    const { confinement, blocker, trouble } = await sandboxingIn(context, place.path, env);
    if (blocker) return this.refused(command, blocker);
    if (trouble) this.note(phrase('This runs without the sandbox. {0}', trouble));
    this.wasSandboxed = confinement !== undefined;
    const { exitCode, stopped } = await runProcess(
      {
        command,
        shell: true,
        cwd: place.path,
        env,
        sandbox: confinement,
        timeoutMs: deadline - steadyTime(clock),
        signal: AbortSignal.any([context.signal, ...(this.closing ? [this.closing.signal] : [])]),
        maxOutputBytes: 0,
        overflow: 'drop',
        leaveNothing: true,
        onSpawn: context.git.options.onSpawn,
        onOutput: (chunk) => this.log.write(chunk),
      },
      clock,
    );
    context.assertInPlace();
    if (stopped === 'cancelled') {
      return { ended: 'cancelled', command, summary: phrase('`{0}` was cancelled.', command) };
    }
    if (exitCode === 0 && !stopped) return undefined;
    const [ending, excerpt] = [this.log.ending(), this.log.excerpt()];
    const noStart = confinement && (await failureToStart(ending, confinement, env));
    if (noStart) return this.refused(command, sandboxUnavailable(config, noStart));
    const hints = [...(confinement ? hintsFor(ending, confinement) : []), ...withheldTokens(context)];
    for (const hint of hints) this.note(hint);
    const how = stopped
      ? phrase('`{0}` timed out after {1} ms (checks.timeoutMs):', command, config['checks.timeoutMs'])
      : phrase('`{0}` exited with {1}:', command, exitCode ?? phrase('a signal'));
    const summary = joinTexts([how, excerpt, ...hints], '\n');
    if (stopped) return { ended: 'timed-out', command, summary };
    return { ended: NOT_FOUND.includes(exitCode ?? 0) ? 'not-found' : 'failed', command, summary };
  }

  private refused(command: string, blocker: Blocker): CommandFailure {
    const summary = phrase('`{0}` was not run. {1}', command, blocker.detail);
    this.note(summary);
    return { ended: 'failed', command, summary, blocker };
  }

  private note(text: Text): void {
    this.log.write(Buffer.from(`[tower] ${render(text)}\n`));
  }
}

/** A command that works in the user's own shell may fail for lack of one. */
function withheldTokens({ environment }: Context): Phrase[] {
  const names = Object.keys(forgeTokensIn(environment)).join(', ');
  if (!names) return [];
  return [
    phrase(
      'Tower withheld {0} from this command. If it needs a token, give it one that can only read, under another name.',
      names,
    ),
  ];
}

/** When a list of commands that starts now must have ended. */
export function deadlineOf({ clock, config }: Context): number {
  return steadyTime(clock) + config['checks.timeoutMs'];
}

/** Runs commands in order, up to the first that fails. */
export async function runCommands(
  context: Context,
  id: string,
  place: Place,
  kind: CommandKind,
  commands: readonly string[],
): Promise<CommandFailure | undefined> {
  if (commands.length === 0) return undefined;
  const deadline = deadlineOf(context);
  return Shell.use(context, id, kind, async (shell) => {
    for (const command of commands) {
      const failure = await shell.run(context, place, command, deadline);
      if (failure) return failure;
    }
    return undefined;
  });
}

/** Fires once the mission is merged or abandoned, by this process or another. */
function whenClosed({ store, log }: Context, id: string): { signal: AbortSignal; dispose(): void } {
  const controller = new AbortController();
  const look = (): void => {
    store.read().then(
      (ledger) => {
        const mission = ledger.findMission(id);
        if (mission && !isOpen(mission)) controller.abort();
      },
      (error: unknown) => log(String(error)),
    );
  };
  const subscription = store.onChange(look);
  look();
  return { signal: controller.signal, dispose: () => subscription.dispose() };
}

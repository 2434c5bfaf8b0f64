import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { joinTexts, phrase, type Text } from '../../platform/phrase';
import { runProcess } from '../../platform/process';
import { printable, tail } from '../../platform/text';
import { neutralEnvironment } from '../git/git';
import type { Worktree } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import { type CommandKind, type Context, logFile } from '../runtime/context';
import { missionEnvironment } from '../worktrees/location';

export type CommandsOutcome = { ended: 'passed' } | { ended: 'failed' | 'cancelled'; summary: Text };

const LOG_HALF_BYTES = 512 * 1024;

/** Runs the configured commands in order, up to the first that fails. None of their processes is left behind. */
export async function runCommands(
  context: Context,
  id: string,
  location: Pick<Worktree, 'path' | 'port'>,
  kind: CommandKind,
): Promise<CommandsOutcome> {
  const { config, clock } = context;
  const commands = config[kind === 'setup' ? 'worktrees.setup' : 'checks.commands'];
  if (commands.length === 0) return { ended: 'passed' };
  const deadline = clock.now() + config['checks.timeoutMs'];
  const log = new BoundedLog(logFile(context, id, kind));
  const closing = whenClosed(context, id);
  try {
    for (const command of commands) {
      context.progress(`${id}: ${command}`);
      log.write(Buffer.from(`$ ${command}\n`));
      const { exitCode, stopped } = await runProcess(
        {
          command,
          shell: true,
          cwd: location.path,
          env: {
            ...neutralEnvironment(),
            ...missionEnvironment(id, location),
            TOWER_CHECKOUT: context.repository.checkout,
          },
          timeoutMs: deadline - clock.now(),
          signal: AbortSignal.any([context.signal, closing.signal]),
          maxOutputBytes: 0,
          overflow: 'drop',
          leaveNothing: true,
          onSpawn: context.git.options.onSpawn,
          onOutput: (chunk) => log.write(chunk),
        },
        clock,
      );
      if (stopped === 'cancelled') {
        return { ended: 'cancelled', summary: phrase('`{0}` was cancelled.', command) };
      }
      if (exitCode === 0 && !stopped) continue;
      const how = stopped
        ? phrase('`{0}` timed out after {1} ms (checks.timeoutMs):', command, config['checks.timeoutMs'])
        : phrase('`{0}` exited with {1}:', command, exitCode ?? phrase('a signal'));
      return { ended: 'failed', summary: joinTexts([how, log.ending()], '\n') };
    }
    return { ended: 'passed' };
  } finally {
    closing.dispose();
    log.close();
  }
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

/** Keeps the start of the output, written as it comes, and its end. */
class BoundedLog {
  private readonly file: number;
  private total = 0;
  private end: Buffer[] = [];
  private endBytes = 0;

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true });
    this.file = openSync(path, 'w');
  }

  write(chunk: Buffer): void {
    if (this.total < LOG_HALF_BYTES) writeSync(this.file, chunk.subarray(0, LOG_HALF_BYTES - this.total));
    this.total += chunk.length;
    this.end.push(chunk);
    this.endBytes += chunk.length;
    if (this.endBytes > 2 * LOG_HALF_BYTES) {
      this.end = [this.lastBytes(LOG_HALF_BYTES)];
      this.endBytes = LOG_HALF_BYTES;
    }
  }

  ending(): string {
    return tail(printable(this.lastBytes(32_000).toString()).trim(), 4000);
  }

  close(): void {
    const unwritten = this.total - LOG_HALF_BYTES;
    if (unwritten > LOG_HALF_BYTES) {
      writeSync(this.file, `\n[${unwritten - LOG_HALF_BYTES} bytes left out]\n`);
    }
    if (unwritten > 0) writeSync(this.file, this.lastBytes(Math.min(unwritten, LOG_HALF_BYTES)));
    closeSync(this.file);
  }

  private lastBytes(count: number): Buffer {
    return Buffer.concat(this.end).subarray(-count);
  }
}

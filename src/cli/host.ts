// What `tower serve` and a `tower run` that hosts by itself have in common.
import { join } from 'node:path';
import { createRuntimes } from '../agents/runtimes';
import { systemClock } from '../platform/clock';
import { commandWords } from '../platform/command-line';
import { messageOf } from '../platform/errors';
import type { Log } from '../platform/events';
import { isPerson } from '../tower/model/callers';
import type { Tower } from '../tower/tower';
import { RequestPrompter } from './serve-requests';
import { callerOf } from './session';
import { isInForeground } from './terminal/foreground';
import { type Output, Screen } from './terminal/screen';

/** Gives what runs the agents. `dsh` is the command that starts DSH, where `agents.dsh.command` names none. */
export function prepareToHost(tower: Tower, log: Log, dsh?: string[]): ReturnType<typeof createRuntimes> {
  // The agents depend on this process, so a failure in the background is told and survived.
  process.on('unhandledRejection', (error) => log(messageOf(error)));
  return createRuntimes({
    pluginPath: join(__dirname, 'dsh-plugin.mjs'),
    dshSettings: async () => ({ command: commandWords((await tower.config())['agents.dsh.command']) ?? dsh }),
    log,
  });
}

export async function promptForRequests(
  tower: Tower,
  output: Output,
  onInterrupt: () => void,
  as?: string,
): Promise<RequestPrompter> {
  const { stdin, stderr } = process;
  const caller = await callerOf(tower, as);
  return new RequestPrompter(tower, {
    // The commands are for another terminal, which may be in any folder.
    screen: new Screen(output, { C: process.cwd() }),
    ...{ input: stdin, output: stderr, clock: systemClock, caller },
    canAsk: () => stdin.isTTY && stderr.isTTY && isPerson(caller) && isInForeground(),
    onInterrupt,
  });
}

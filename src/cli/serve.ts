import { join } from 'node:path';
import { createRuntimes } from '../agents/runtimes';
import { seekHosting } from '../bridge/hosting';
import { systemClock } from '../platform/clock';
import { commandWords } from '../platform/command-line';
import { messageOf } from '../platform/errors';
import { settlesBeforeAbort } from '../platform/waiting';
import { isPerson } from '../tower/model/callers';
import { ServedScout } from './scout/served-scout';
import { RequestPrompter } from './serve-requests';
import { callerOf, log, type Session, untilStopped } from './session';
import { isInForeground } from './terminal/foreground';
import { Screen } from './terminal/screen';

export interface ServeOptions {
  port?: number;
  /** The command that starts DSH, where `agents.dsh.command` names none. */
  dsh?: string[];
  scoutSettings?: string;
}

export async function serve(session: Session, { port, dsh, scoutSettings }: ServeOptions): Promise<void> {
  const { tower } = session;
  const { checkout } = tower.repository;
  // A parent that opened a channel to this process, as `/tower serve` does, takes the host with it when it ends.
  if (process.send && !process.connected) session.leave();
  process.once('disconnect', () => session.leave());
  // The agents depend on this process, so a failure in the background is told and survived.
  process.on('unhandledRejection', (error) => log(messageOf(error)));
  const runtimes = createRuntimes({
    pluginPath: join(__dirname, 'dsh-plugin.mjs'),
    dshSettings: async () => ({ command: commandWords((await tower.config())['agents.dsh.command']) ?? dsh }),
    log,
  });
  const scout = new ServedScout(scoutSettings, {
    runtime: runtimes.dsh,
    workspaceFolders: () => [checkout],
    log,
  });
  let hasStarted = false;
  const hosting = seekHosting({
    tower,
    runtimes,
    port,
    scout: () => scout.current(),
    // A failure to start is the command's error, and is told once.
    log: (line) => hasStarted && log(line),
    onNotice: log,
  });

  try {
    if (!(await settlesBeforeAbort(hosting.elected, AbortSignal.any([session.cancelled, session.leaving])))) {
      return;
    }
    const { url, token, pid } = await hosting.elected;
    hasStarted = true;
    process.stdout.write(`${JSON.stringify({ url, token })}\n`);
    const announce = (): void => {
      if (hosting.record) log(`Hosting ${checkout} at ${hosting.record.url}. Press Ctrl-C to stop.`);
    };
    if (!hosting.isHost) log(`Process ${pid} hosts ${checkout}. Standing by to take over when it exits.`);
    announce();
    await scout.readSettings();
    hosting.onDidChange(announce);
    const prompter = await promptForRequests(session);
    await untilStopped(session);
    prompter.dispose();
  } finally {
    // Probes must not go on spending while a merge finishes. Until the bridge closes, Scout may yet be started.
    await Promise.all([scout.dispose(), tower.dispose()]);
    await hosting.dispose();
    await scout.dispose();
    await runtimes.dispose();
  }
}

async function promptForRequests(session: Session): Promise<RequestPrompter> {
  const { stdin, stderr } = process;
  const caller = await callerOf(session.tower);
  return new RequestPrompter(session.tower, {
    // The commands are for another terminal, which may be in any folder.
    screen: new Screen(stderr, { C: process.cwd() }),
    ...{ input: stdin, output: stderr, clock: systemClock, caller },
    canAsk: () => stdin.isTTY && stderr.isTTY && isPerson(caller) && isInForeground(),
    onInterrupt: () => session.leave(),
  });
}

import { seekHosting } from '../bridge/hosting';
import { settlesBeforeAbort } from '../platform/waiting';
import { prepareToHost, promptForRequests } from './host';
import { ServedScout } from './scout/served-scout';
import { log, type Session, untilStopped } from './session';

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
  const runtimes = prepareToHost(tower, log, dsh);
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
    const prompter = await promptForRequests(tower, process.stderr, () => session.leave());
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

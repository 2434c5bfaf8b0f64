import { join } from 'node:path';
import { createRuntimes } from '../../agents/runtimes';
import { systemClock } from '../../platform/clock';
import { CodedError, messageOf } from '../../platform/errors';
import { settlesBeforeAbort } from '../../platform/waiting';
import { Cards } from '../../scout/cards';
import { Cleanup } from '../../scout/cleanup';
import { createScout } from '../../scout/create';
import type { Consent } from '../../scout/deletions';
import { ProbeFolder } from '../../scout/folder/probe-folder';
import type { Scout } from '../../scout/scout';
import type { Action, Extras, ScoutState } from '../../scout/wire';
import { handleSignals, log } from '../session';
import type { GlobalOptions } from '../terminal/command-line';
import { Progress } from '../terminal/progress';
import { assertAgentMay, surroundings } from './access';
import { type Flags, overridesOf, wrongSettings } from './flags';
import { describeSource, readSettings } from './settings-file';

/** A host logs these. To a command they are no news. */
const ROUTINE = /^DSH (runs as process|was stopped)/;

/** One command's Scout, with a DSH of its own. */
export interface ScoutSession {
  scout: Scout;
  flags: Flags;
  settingsFile: string | null;
  progress: Progress;
  /** Ctrl-C, or another signal that asks for an end. */
  stopped: AbortSignal;
  /** Rejects where Scout refuses. */
  act(action: Action, consent?: Consent): Promise<ScoutState & Extras>;
  /** How many probes a sweep of this folder would delete once this command has ended. */
  countOrphans(folder: string): Promise<number>;
}

export async function withScout(
  intent: 'spend' | 'delete',
  flags: Flags,
  { as, json }: GlobalOptions,
  work: (session: ScoutSession) => Promise<void>,
): Promise<void> {
  const settings = await readSettings(flags.settings);
  const { agent, workspaceFolders } = await surroundings(as);
  if (agent) assertAgentMay(intent, agent, flags, settings);
  const values = { ...settings.values, ...(await overridesOf(flags)) };
  log(describeSource(settings));

  const progress = new Progress(process.stderr, { isLogged: !json });
  let hasEnded = false;
  const warn = (line: string): void => {
    if (!hasEnded && !ROUTINE.test(line)) progress.warn(line);
  };
  // A failure in the background must not leave probes running and Keeps unsaved.
  process.on('unhandledRejection', (error) => warn(messageOf(error)));
  const runtimes = createRuntimes({
    pluginPath: join(__dirname, 'dsh-plugin.mjs'),
    dshSettings: () => ({ command: flags.dsh }),
    log: warn,
  });
  const ports = { runtime: runtimes.dsh, clock: systemClock, log: warn };
  const scout = await createScout({
    ...ports,
    settings: () => values,
    workspaceFolders: () => workspaceFolders,
  });
  const stop = new AbortController();
  handleSignals(stop, () => stop.abort());
  try {
    await work({
      ...{ scout, flags, progress },
      settingsFile: settings.file,
      stopped: stop.signal,
      async act(action, consent) {
        const reply = await scout.dispatch(action, consent);
        if (!('error' in reply)) return reply;
        if (reply.problems.length > 0) throw wrongSettings(reply.problems, flags, settings.file);
        throw new CodedError(reply.code, reply.error);
      },
      async countOrphans(path) {
        const folder = new ProbeFolder(path);
        await folder.manifest.load();
        return (await new Cleanup(ports.runtime, new Cards(ports), warn).orphansOf(folder)).length;
      },
    });
  } catch (error) {
    throw error instanceof CodedError ? withoutEditorAdvice(error) : error;
  } finally {
    progress.end();
    await scout.dispose();
    hasEnded = true;
    await runtimes.dispose();
  }
}

/** For a wait on DSH, which may never answer. `outcome` says where a stop leaves things. */
export async function unlessStopped<T>(
  { stopped }: ScoutSession,
  work: Promise<T>,
  outcome: string,
): Promise<T> {
  if (await settlesBeforeAbort(work, stopped)) return work;
  throw new CodedError('invalid-transition', `Scout was stopped. ${outcome}`);
}

/** These commands use neither the copy of DSH that the editor installs, nor a repository's configuration. */
function withoutEditorAdvice(error: CodedError): CodedError {
  if (error.code !== 'spawn-unavailable') return error;
  const notFound = /^DSH was not found \(.*?\)\./.exec(error.message)?.[0];
  const message = notFound
    ? `${notFound} Put \`dsh\` on PATH, or name it with --dsh.`
    : error.message.replaceAll('`agents.dsh.command`', '--dsh');
  return new CodedError(error.code, message, { cause: error });
}

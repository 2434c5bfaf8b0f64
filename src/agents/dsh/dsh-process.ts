import { pathToFileURL } from 'node:url';
import { sleep, systemClock } from '../../platform/clock';
import { CodedError, messageOf, needOf } from '../../platform/errors';
import type { AgentProcess } from '../agent-process';
import { ADVICE, replaceableDsh } from './advice';
import { Channel, type Handlers } from './channel';
import { dshHome } from './home';
import type { DshLaunch } from './launch';
import { findNode } from './locate';
import { startWithOverlay } from './overlay';
import { forPinnedRelease } from './own-home';
import { type HostMethods, KEYS_VARIABLE, type PluginConfig, type PluginMethods } from './protocol';
import { readUserSettings, rowsFor } from './user-settings';

/** A DSH that runs our plugin and is ready for calls. */
export interface DshProcess {
  agent: AgentProcess;
  channel: Channel<PluginMethods, HostMethods>;
  home: string;
  /** Why the user's own DSH did not start, where this is the installed copy in its place. */
  replaces?: string;
}

const START_LIMIT_MS = 90_000;
/** DSH says why a service is missing only just after the plugin has noticed. */
const EXPLANATION_MS = 1000;

/** Starts the launch, or else its fallback. */
export async function startDsh(
  launch: DshLaunch,
  handlers: Omit<Handlers<HostMethods>, 'ready'>,
  signal: AbortSignal,
): Promise<DshProcess> {
  try {
    const agent = await startWithOverlay({
      launch: { ...launch, env: { ...launch.env, [KEYS_VARIABLE]: JSON.stringify(launch.keys ?? {}) } },
      profile: 'headless',
      sandbox: 'workspace-write',
      rows: () => hostRows(launch),
    });
    return { agent, channel: await connect(agent, handlers, signal), home: dshHome(launch.env) };
  } catch (error) {
    // Another DSH would not help with settings that cannot be read.
    if (signal.aborted || (error instanceof CodedError && error.code === 'config-invalid')) throw error;
    const problem = messageOf(error);
    if (launch.fallback) {
      const copy = await startDsh(launch.fallback, handlers, signal).catch((second: unknown) => {
        const both = `${problem}\nThe copy that Tower installed failed too. ${messageOf(second)}`;
        throw new CodedError('spawn-unavailable', both, { cause: second });
      });
      return { ...copy, replaces: problem };
    }
    if (needOf(error) === 'dsh') throw error;
    if (launch.couldInstall && (await copyCouldRun(launch, problem))) throw replaceableDsh(problem, error);
    throw new CodedError('spawn-unavailable', problem, { cause: error });
  }
}

/** The installed copy needs a Node. It also gets the user's rows, so it would fail on one that DSH has named. */
async function copyCouldRun({ env }: DshLaunch, problem: string): Promise<boolean> {
  try {
    await findNode(env);
    const rows = forPinnedRelease(rowsFor('headless', await readUserSettings(dshHome(env), false)));
    return !rows.some(({ id, config }) => config && problem.includes(`${id} (`));
  } catch {
    return false;
  }
}

function hostRows({ env, pluginPath, otherHome }: DshLaunch): object[] {
  const homes = otherHome === undefined ? undefined : { own: dshHome(env), other: otherHome };
  const config: PluginConfig = { host: true, homes };
  return [
    ...['headless-runner', 'headless-startup'].map((id) => ({ id, disabled: true })),
    { insert: [{ id: 'tower-host', name: pathToFileURL(pluginPath).href, config }] },
  ];
}

async function connect(
  agent: AgentProcess,
  handlers: Omit<Handlers<HostMethods>, 'ready'>,
  signal: AbortSignal,
): Promise<DshProcess['channel']> {
  let settle: (problem?: string) => void;
  const started = new Promise<string | undefined>((resolve) => (settle = resolve));
  const giveUp = (why: string): void => settle(ADVICE.noStart(why, agent.lastWords));
  const ready: Handlers<HostMethods>['ready'] = async ({ problem }) => {
    if (problem) await sleep(systemClock, EXPLANATION_MS);
    settle(problem && `${problem}\n${agent.lastWords}`.trim());
  };
  const channel = new Channel<PluginMethods, HostMethods>(
    agent.stdout,
    agent.stdin,
    { ...handlers, ready },
    (line) => agent.remember(`${line}\n`),
  );
  void agent.ended.then((how) => {
    giveUp(how);
    channel.close(new Error(`DSH stopped: ${how}. Try again, which starts it anew.`));
  });
  const clearDeadline = systemClock.after(START_LIMIT_MS, () => giveUp('it did not answer in time'));
  const abandon = (): void => settle('The host is shutting down.');
  signal.addEventListener('abort', abandon);
  if (signal.aborted) abandon();

  const problem = await started;
  clearDeadline();
  signal.removeEventListener('abort', abandon);
  if (problem === undefined) return channel;
  await agent.stop();
  throw new CodedError('spawn-unavailable', problem);
}

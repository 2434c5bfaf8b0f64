import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { systemClock } from '../../platform/clock';
import { CodedError } from '../../platform/errors';
import { writeAtomic } from '../../platform/files';
import { AgentProcess } from '../agent-process';
import { ADVICE } from './advice';
import { Channel, type Handlers } from './channel';
import { dshHome, workFolder } from './home';
import { locateDsh } from './locate';
import { type HostMethods, type PluginConfig, type PluginMethods, TOWER_MODE_ROW } from './protocol';

export interface DshLaunch {
  command: string[];
  env: NodeJS.ProcessEnv;
  pluginPath: string;
  /** Also loads the row that Connect DSH wrote, which the host's own conversations have no use for. */
  withTowerMode?: boolean;
}

/** A DSH that runs our plugin and is ready for calls. */
export interface DshProcess {
  agent: AgentProcess;
  channel: Channel<PluginMethods, HostMethods>;
}

const START_LIMIT_MS = 90_000;

export async function startDsh(
  launch: DshLaunch,
  handlers: Omit<Handlers<HostMethods>, 'ready'>,
  signal: AbortSignal,
): Promise<DshProcess> {
  const { command, env } = launch;
  const located = await locateDsh(command, env);
  const folder = workFolder(dshHome(env));
  const patch = join(folder, `${randomUUID()}.json`);
  await writeAtomic(patch, JSON.stringify(patchRows(launch)), { sync: false });
  try {
    // Code mode would hide every tool behind one that runs programs.
    const { DSH_TOOLS_MODE, ...plainEnv } = env;
    const agent = await AgentProcess.start(
      [...located, '--profile', 'headless', '--patch', patch],
      folder,
      plainEnv,
    );
    return await connect(agent, handlers, signal);
  } finally {
    await rm(patch, { force: true });
  }
}

function patchRows({ pluginPath, withTowerMode }: DshLaunch): object[] {
  const off = ['headless-runner', 'headless-startup', 'session-title-llm'];
  if (!withTowerMode) off.push(TOWER_MODE_ROW);
  const config: PluginConfig = { host: true };
  return [
    ...off.map((id) => ({ id, disabled: true })),
    // A background job that finishes would start a turn that nobody asked for.
    ...['tool-bash', 'tool-pwsh'].map((id) => ({ id, config: { enableRunInBackground: false } })),
    { insert: [{ id: 'tower-host', name: pathToFileURL(pluginPath).href, config }] },
  ];
}

async function connect(
  agent: AgentProcess,
  handlers: Omit<Handlers<HostMethods>, 'ready'>,
  signal: AbortSignal,
): Promise<DshProcess> {
  let settle: (problem?: string) => void;
  const started = new Promise<string | undefined>((resolve) => (settle = resolve));
  const giveUp = (why: string): void => settle(ADVICE.noStart(why, agent.lastWords));
  const channel = new Channel<PluginMethods, HostMethods>(
    agent.stdout,
    agent.stdin,
    { ...handlers, ready: ({ problem }) => settle(problem) },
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
  if (problem === undefined) return { agent, channel };
  await agent.stop();
  throw new CodedError('spawn-unavailable', problem);
}

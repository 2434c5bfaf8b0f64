import { AGENT_IDS } from '../../agents/runtime';
import { commandWords } from '../../platform/command-line';
import type { Config } from '../config/schema';
import { invalidArguments } from '../model/errors';
import type { Agent, Mission } from '../model/records';

/** What a call or a mission may name: a preset, or `custom` for `agents.acp.command`. */
export const AGENT_NAMES = [...AGENT_IDS, 'custom'] as const;

/** `agent` is a preset. It is absent for a manual agent, and for a command line of the user's own. */
export type Choice = Pick<Agent, 'runtime' | 'agent' | 'model'>;
export type CrewRole = Agent['role'] | 'planner';
export type MissionCrew = Pick<Mission, 'agent' | 'model' | 'reviewerAgent' | 'reviewerModel'>;

/** One place in which an agent or a model can be named. Settings say "none" with an empty string. */
interface Source {
  agent?: string;
  model?: string;
  isSetting?: boolean;
}

/** Decides what runs an agent. The call comes first, then the mission, then the settings. */
export function chooseAgent(
  config: Config,
  role: CrewRole,
  asked: Partial<Choice>,
  mission: MissionCrew = {},
): Choice {
  assertConsistent(asked);
  const sources = sourcesFor(config, role, mission);
  const named = firstAgent([asked, ...sources]);
  const { runtime, agent } = resolve(config, role, named, asked.runtime);

  // A model goes only to the agent that it was named beside, since another vendor would refuse it.
  const fits = (source: Source, index: number): boolean => {
    if (named === undefined) return true;
    // A setting's model is for the agent of the settings, whatever one mission names.
    const beside = sources.slice(index).filter(({ isSetting }) => !source.isSetting || isSetting);
    const owner = resolve(config, role, firstAgent(beside));
    return owner.agent === agent && (agent !== undefined || owner.runtime === runtime);
  };
  const model = asked.model ?? sources.find((source, index) => source.model && fits(source, index))?.model;
  return { runtime, ...(agent && { agent }), ...(model && { model }) };
}

/** Whether the choice starts a program, which only a host can do. */
export function startsAgent(...choice: Parameters<typeof chooseAgent>): boolean {
  return chooseAgent(...choice).runtime !== 'manual';
}

/** Whether anything but `spawn.runtime` says who takes this role. */
export function namesAgent(config: Config, role: CrewRole, mission: MissionCrew = {}): boolean {
  return firstAgent(sourcesFor(config, role, mission)) !== undefined;
}

function assertConsistent({ runtime, agent }: Partial<Choice>): void {
  if (!agent || !runtime || runtime === 'acp' || runtime === agent) return;
  throw invalidArguments([`agent: ${agent} cannot run on the runtime ${runtime}; give only one of the two`]);
}

function sourcesFor(config: Config, role: CrewRole, mission: MissionCrew): Source[] {
  const setting = (of: CrewRole): Source => ({
    agent: config[`spawn.${of}Agent`],
    model: config[`spawn.${of}Model`],
    isSetting: true,
  });
  if (role === 'planner') return [setting('planner'), setting('worker')];
  if (role === 'worker') return [{ agent: mission.agent, model: mission.model }, setting('worker')];
  return [
    { agent: mission.reviewerAgent, model: mission.reviewerModel },
    setting('reviewer'),
    { agent: mission.agent },
    { agent: config['spawn.workerAgent'], isSetting: true },
  ];
}

function firstAgent(sources: readonly Source[]): string | undefined {
  return sources.find(({ agent }) => agent)?.agent;
}

function resolve(config: Config, role: CrewRole, agent?: string, asked?: Choice['runtime']): Choice {
  const runtime =
    asked ?? (agent === undefined ? usualRuntime(config, role) : agent === 'dsh' ? 'dsh' : 'acp');
  if (runtime === 'manual') return { runtime };
  if (runtime === 'dsh') return { runtime, agent: 'dsh' };
  if (agent !== undefined && agent !== 'custom') return { runtime, agent };
  const words = commandWords(config['agents.acp.command']);
  return { runtime, agent: AGENT_IDS.find((id) => words?.length === 1 && words[0] === id) };
}

/** Nobody plans by hand through `propose`, so there `manual` means DSH. */
function usualRuntime(config: Config, role: CrewRole): Choice['runtime'] {
  const runtime = config['spawn.runtime'];
  return role === 'planner' && runtime === 'manual' ? 'dsh' : runtime;
}

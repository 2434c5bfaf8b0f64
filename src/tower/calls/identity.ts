import { realpath } from 'node:fs/promises';
import { CodedError } from '../../platform/errors';
import { isWithin } from '../../platform/files';
import { hashToken } from '../crew/tokens';
import { agentOfShell, type Caller, TERMINAL, TOWER, TOWER_NAME } from '../model/callers';
import type { Agent, Mission } from '../model/records';
import { LIST_AGENTS } from '../model/steps';
import { workerNameOf } from '../rules/lifecycle';
import type { Context, Project } from '../runtime/context';

function asCaller({ role, name, missionId }: Agent): Caller {
  return { role, name, missionId };
}

function workerOf(mission: Mission): Caller {
  return { role: 'worker', name: workerNameOf(mission), missionId: mission.id };
}

export async function callerAt({ store }: Project, folder: string): Promise<Caller> {
  const path = await realpath(folder);
  // On a broken state the caller must still get through, to be told so or to run doctor.
  const missions = await store.read().then(
    ({ state }) => state.missions,
    () => [],
  );
  const mission = missions.find(({ worktree }) => worktree && isWithin(worktree.path, path));
  return mission ? workerOf(mission) : TERMINAL;
}

export async function callerNamed({ store }: Project, name: string): Promise<Caller> {
  if (name.toLowerCase() === TOWER_NAME) return TOWER;
  const ledger = await store.read();
  const agent = ledger.findAgent(name);
  if (agent && agent.state !== 'retired') return asCaller(agent);
  const unlisted = ledger.openMissions.filter(({ worktree, owner }) => worktree && !owner).map(workerOf);
  const worker = unlisted.find((caller) => caller.name === name);
  if (worker) return worker;
  throw new CodedError(
    'not-authorized',
    `${agent ? `${name} has retired` : `No agent is called ${name}`}. Use a name from the roster, or "tower".`,
    { steps: [LIST_AGENTS] },
  );
}

export async function callerWithToken({ store }: Project, token: string): Promise<Caller | undefined> {
  const hash = hashToken(token);
  const agent = (await store.read()).state.roster.find(({ tokenHash }) => tokenHash === hash);
  return agent && asCaller(agent);
}

/** The folder tells who is calling, and an agent's shell can leave its worktree. Its variables go with it. */
export function assertNoAgentsShell({ caller, environment }: Pick<Context, 'caller' | 'environment'>): void {
  if (caller.role !== 'terminal') return;
  const whose = agentOfShell(environment);
  if (!whose) return;
  throw new CodedError(
    'not-authorized',
    `This shell is ${whose}. A person must answer from another terminal, or in the editor.`,
  );
}

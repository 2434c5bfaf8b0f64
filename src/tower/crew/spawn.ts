import { AGENT_IDS } from '../../agents/runtime';
import { CodedError } from '../../platform/errors';
import { thisProcess } from '../../platform/lock';
import { joinTexts, listFirstFew, phrase, type Phrase, type Text } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { setUp } from '../checks/setup';
import type { Refusal } from '../gates/blockers';
import { isPerson, TOWER_NAME } from '../model/callers';
import type { Agent, Mission, Worktree } from '../model/records';
import { liftLimitStep } from '../model/steps';
import { describeDrift, type Drift, driftOf } from '../queries/upstreams';
import { assertNoIntent, assertOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { type Provided, provideWorktree } from '../spares/take';
import { changeCrew } from '../store/crew-changes';
import { isRunning, type Ledger } from '../store/ledger';
import { liftLimit, retire, setStatus } from '../store/transitions';
import { requireWorktree } from '../worktrees/location';
import { withdrawWorktree } from '../worktrees/settle-creation';
import { briefing } from './briefing';
import { type Choice, chooseAgent } from './choice';
import { noHost } from './hosting';
import { manualGuide } from './manual-guide';
import { hashToken, newToken } from './tokens';
import { hasWorkerSlot } from './turns';

export interface SpawnRequest extends Pick<Agent, 'missionId' | 'role' | 'instructions'>, Partial<Choice> {
  name?: string;
  takeover?: boolean;
  early?: boolean;
}

interface Spawned {
  ok: true;
  name: string;
  missionId: string;
  worktree: Pick<Worktree, 'path' | 'branch' | 'port'>;
  reopened?: true;
  warnings: Phrase[];
  drift?: Drift;
  briefing?: Text;
  token?: string;
}

export async function spawnAgent(context: Context, request: SpawnRequest): Promise<Spawned | Refusal> {
  const { missionId: id, role } = request;
  assertMaySpawn(context, await context.store.read(), request);

  return underLock(context, id, async (locked) => {
    const ledger = await locked.store.read();
    const { mission } = assertMaySpawn(locked, ledger, request);
    const drifting = driftOf(context, mission.worktree ? [] : [ledger.baseOf(mission)]);
    // It is asked beside the slower work, and its failure is thrown where it is awaited.
    drifting.catch(() => undefined);
    const { worktree, setup } = mission.worktree
      ? await reuseWorktree(locked, mission, role)
      : await provideWorktree(locked, ledger, mission);
    if (setup && !setup.ok) return setup;
    const reopens = role === 'worker' && mission.status === 'completed';
    const reopening = phrase(
      '{0} was completed. A new worker reopens it, so it cannot land until it is completed again.',
      id,
    );

    const [drift] = await drifting;
    const { path, branch, port } = worktree;
    const reviewing = role === 'reviewer' ? await locked.history.resolve(`refs/heads/${branch}`) : undefined;
    const token = newToken();
    try {
      const { agent, text } = await update(locked, (current) => {
        const added = addToRoster(locked, current, request);
        Object.assign(added, {
          reviewing,
          tokenHash: added.runtime === 'manual' ? hashToken(token) : undefined,
        });
        return { agent: added, text: briefing(current, current.mission(id), worktree, added) };
      });
      const spawned: Spawned = {
        ok: true,
        name: agent.name,
        missionId: id,
        worktree: { path, branch, port },
        ...(reopens && { reopened: true }),
        ...(drift && { drift }),
        warnings: [...(reopens ? [reopening] : []), ...(setup?.warnings ?? []), ...startsBehind(id, drift)],
      };
      if (agent.runtime === 'manual') {
        return {
          ...spawned,
          token,
          briefing: joinTexts([text, await manualGuide(locked, agent, mission)], '\n\n'),
        };
      }
      const warnings = await startOrWithdraw(locked, agent, text, mission);
      return { ...spawned, warnings: [...spawned.warnings, ...warnings] };
    } catch (error) {
      // A set-up is slow to repeat, so a worktree that has had one stays for the next try.
      if (!mission.worktree && locked.config['worktrees.setup'].length === 0) {
        await withdrawWorktree(locked, id, worktree);
      }
      throw error;
    }
  });
}

async function reuseWorktree(
  context: Context,
  mission: Mission,
  role: Agent['role'],
): Promise<{ worktree: Worktree; setup?: Provided['setup'] }> {
  const worktree = await requireWorktree(context, mission);
  return { worktree, setup: role === 'worker' ? await setUp(context, mission.id, worktree) : undefined };
}

/** A base that is only ahead is how a repository looks after any local landing, so that is no warning. */
function startsBehind(id: string, drift?: Drift): Phrase[] {
  return drift?.behind
    ? [
        phrase(
          '{0}, so {1} starts without those commits. Sync the base to get them.',
          describeDrift(drift),
          id,
        ),
      ]
    : [];
}

async function startOrWithdraw(
  context: Context,
  { name }: Agent,
  prompt: string,
  before: Mission,
): Promise<Phrase[]> {
  try {
    return (await context.crew?.start(name, prompt)) ?? [];
  } catch (error) {
    await update(context, (ledger) => withdrawAgent(ledger, name, before));
    throw error;
  }
}

/** An agent that never started leaves its mission as it found it. */
function withdrawAgent(ledger: Ledger, name: string, before: Mission): void {
  const agent = ledger.findAgent(name);
  if (!agent) return;
  const mission = ledger.mission(agent.missionId);
  retire(ledger, agent);
  if (mission.owner !== name) return;
  Object.assign(mission, { owner: null, agent: before.agent, model: before.model });
  if (mission.status === 'active') setStatus(ledger, mission, before.status);
}

/** The choice is made anew at each look, since the mission's agent may change during a long set-up. */
function assertMaySpawn(
  context: Context,
  ledger: Ledger,
  request: SpawnRequest,
): { mission: Mission; choice: Choice } {
  const { missionId: id, role, name, agent, model } = request;
  const mission = ledger.mission(id);
  const choice = chooseAgent(context.config, role, request, mission);
  const { runtime } = choice;
  assertOpen(mission);
  assertNoIntent(mission);
  const refusal = (message: string, ...steps: Step[]): CodedError =>
    new CodedError('invalid-transition', message, { steps });
  const again = { missionId: id, role, runtime, ...(agent && { agent }), ...(model && { model }) };
  if (role === 'reviewer' && mission.status !== 'completed') {
    throw refusal(
      `${id} is ${mission.status}. A reviewer needs a completed mission, so wait for its worker.`,
    );
  }
  const waitingFor = ledger.neededDepsOf(mission);
  if (!mission.worktree && waitingFor.length > 0 && !request.early) {
    throw refusal(
      `${id} depends on ${listFirstFew(waitingFor)}, which must merge first.`,
      step('It can also start now, without that work.', 'spawn', { ...again, early: true }),
    );
  }
  const standIn = standInOf(ledger, mission, role);
  const incumbent = standIn ? undefined : ledger.agentFor(id, role);
  const isAtWork = role === 'worker' && mission.status === 'active' && incumbent?.state !== 'interrupted';
  if (incumbent && (isRunning(incumbent) || isAtWork) && !request.takeover) {
    throw refusal(
      `${id} has the ${role} ${incumbent.name} already.`,
      step('Send it a message.', 'send', { to: incumbent.name, subject: 'Go on', body: '' }),
      step('If it has to go, replace it.', 'spawn', { ...again, takeover: true }),
    );
  }
  if (mission.limitReached && !isPerson(context.caller)) {
    throw new CodedError('not-authorized', `${id} reached a limit.`, { steps: [liftLimitStep(id)] });
  }
  const isTaken = (wanted: string): boolean =>
    [TOWER_NAME, 'all'].includes(wanted.toLowerCase()) || (ledger.findAgent(wanted) ?? standIn) !== standIn;
  if (name !== undefined && isTaken(name)) {
    throw new CodedError('invalid-argument', `The name ${name} is taken. Choose another, or leave it out.`);
  }
  if (role === 'worker' && runtime !== 'manual' && !hasWorkerSlot(ledger, context.config, incumbent)) {
    const most = context.config['spawn.maxLiveWorkers'];
    throw new CodedError('worker-limit', `${most} workers are running.`, {
      steps: [step('Wait for one to finish, or raise spawn.maxLiveWorkers.', 'wait')],
    });
  }
  assertCanStart(context, choice, request);
  return { mission, choice };
}

/** The manual worker that Undo enrolled. Until it has committed, any spawn takes its place and its name. */
function standInOf(ledger: Ledger, { id, undoes, ownTip }: Mission, role: Agent['role']): Agent | undefined {
  const agent = ledger.agentFor(id, role);
  return undoes && !ownTip && agent?.runtime === 'manual' && !agent.tokenHash ? agent : undefined;
}

function assertCanStart(
  context: Context,
  { runtime, agent }: Choice,
  { missionId, role }: SpawnRequest,
): void {
  // A later release may have stored the name, and it must not be taken for a command.
  if (agent !== undefined && !AGENT_IDS.some((id) => id === agent)) {
    throw new CodedError(
      'spawn-unavailable',
      `${missionId} names the agent ${agent}, which this release does not know. Name another, or update Tower.`,
    );
  }
  if (runtime === 'manual' || context.crew) return;
  throw noHost(
    step('To do the work by hand, start no agent.', 'spawn', { missionId, role, runtime: 'manual' }),
  );
}

function addToRoster(context: Context, ledger: Ledger, request: SpawnRequest): Agent {
  const { mission, choice } = assertMaySpawn(context, ledger, request);
  const { missionId, role, instructions } = request;
  const { runtime } = choice;
  const standIn = standInOf(ledger, mission, role);
  const predecessors = ledger.agentsOf(missionId).filter((other) => other.role === role);
  ledger.state.roster = ledger.state.roster.filter((other) => other !== standIn);
  const agent: Agent = {
    name: request.name ?? freeName(ledger, `${role}-${missionId.toLowerCase()}`),
    ...{ role, missionId, ...choice, instructions, lastActivity: ledger.now, tokensUsed: 0 },
    ...(runtime === 'manual' ? { state: 'manual' } : { state: 'starting', host: thisProcess() }),
  };
  const incumbent = ledger.agentFor(missionId, role);
  if (incumbent) retire(ledger, incumbent);
  ledger.state.roster.push(agent);
  ledger.log(mission, `${agent.name} spawned (${choice.agent ?? runtime})`);
  if (role === 'worker') {
    for (const message of predecessors.flatMap(({ name }) => ledger.unreadFor(name))) message.to = agent.name;
    mission.owner = agent.name;
    // Its reviewer and its successors go by the mission's agent.
    if (request.agent) changeCrew(ledger, mission, { agent: request.agent });
    liftLimit(mission);
    setStatus(ledger, mission, 'active');
  }
  return agent;
}

function freeName(ledger: Ledger, stem: string): string {
  let name = stem;
  for (let number = 2; ledger.findAgent(name); number++) name = `${stem}-${number}`;
  return name;
}

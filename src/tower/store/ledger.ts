import { CodedError } from '../../platform/errors';
import { stillRuns } from '../../platform/lock';
import { step } from '../../platform/remedy';
import type { Activity, Agent, Message, Mission, MissionRecords, Review, State } from '../model/records';
import { LIST_AGENTS } from '../model/steps';
import { isOpen } from '../rules/lifecycle';
import type { Archive } from './archive';

const ID_PREFIXES = { mission: 'M', review: 'R', finding: 'F', message: 'N' };

/** One reading of the state, with the archive behind it. Inside `Store.update`, changes to it are saved. */
export class Ledger {
  readonly activity: Activity[] = [];
  /** The archived missions that were looked for and could not be read. */
  readonly unreadable = new Map<string, CodedError>();
  hasRecalled = false;

  constructor(
    readonly state: State,
    private readonly archive: Archive,
    readonly now: string,
    private readonly actor = '',
  ) {}

  /** For a dry run. Changes to the copy are never saved. */
  copy(): Ledger {
    return new Ledger(structuredClone(this.state), this.archive, this.now, this.actor);
  }

  get base(): string {
    if (this.state.base !== null) return this.state.base;
    throw new CodedError('not-initialized', 'Tower has no base branch here yet.', {
      steps: [step('Make the current branch the base.', 'init')],
    });
  }

  /** The branch that a mission lands on. */
  baseOf({ base }: Pick<Mission, 'base'>): string {
    return base ?? this.base;
  }

  /** The bases and branches of these missions. */
  branchesOf(missions: readonly Mission[]): string[] {
    return [...new Set(missions.flatMap((each) => [this.baseOf(each), each.worktree?.branch ?? []].flat()))];
  }

  get openMissions(): Mission[] {
    return this.state.missions.filter(isOpen);
  }

  /** For work that can do without the mission. One whose record cannot be read is noted in `unreadable`. */
  findMission(id: string): Mission | undefined {
    try {
      return this.lookUp(id);
    } catch (error) {
      if (!(error instanceof CodedError)) throw error;
      this.unreadable.set(id, error);
      return undefined;
    }
  }

  private lookUp(id: string): Mission | undefined {
    return this.state.missions.find((mission) => mission.id === id) ?? this.archive.record(id)?.mission;
  }

  mission(id: string): Mission {
    const mission = this.lookUp(id);
    if (mission) return mission;
    throw new CodedError('mission-not-found', `There is no mission ${id}.`, {
      steps: [step('List the missions.', 'status')],
    });
  }

  /** A mission with its agents and reviews, wherever it is kept. */
  record(id: string): MissionRecords {
    const mission = this.state.missions.find((candidate) => candidate.id === id);
    const archived = mission ? undefined : this.archive.record(id);
    if (archived) return { mission: archived.mission, roster: archived.roster, reviews: archived.reviews };
    return { mission: this.mission(id), roster: this.agentsOf(id), reviews: this.reviewsOf(id) };
  }

  /** Takes a mission out of the archive so that it can be changed. It returns there by itself. */
  recall(id: string): Mission {
    const { mission, roster, reviews } = this.record(id);
    if (!this.state.missions.includes(mission)) {
      this.hasRecalled = true;
      this.state.missions.push(mission);
      this.state.roster.push(...roster);
      this.state.reviews.push(...reviews);
      this.state.archived[mission.status === 'merged' ? 'merged' : 'abandoned']--;
    }
    return mission;
  }

  /** Open missions in order, then closed ones from the newest. Only the page asked for is read from disk. */
  page(offset: number, limit: number): Mission[] {
    const { missions, archived } = this.state;
    const open = this.openMissions;
    const page = open.slice(offset, offset + limit);
    const openIds = new Set(open.map(({ id }) => id));
    const total = missions.length + archived.merged + archived.abandoned;
    let position = open.length;
    for (const id of this.idsFromNewest(total)) {
      if (position >= Math.min(offset + limit, total)) break;
      if (openIds.has(id) || position++ < offset) continue;
      const mission = this.findMission(id);
      if (mission) page.push(mission);
    }
    return page;
  }

  /** An import or a restore can leave gaps in the numbering. Only then is the archive's folder listed. */
  private *idsFromNewest(total: number): Generator<string> {
    const { sequences, missions } = this.state;
    if (sequences.mission <= total) {
      for (let number = sequences.mission; number > 0; number--) yield `M${number}`;
      return;
    }
    const ids = new Set([...missions.map(({ id }) => id), ...this.archive.missionIds()]);
    yield* [...ids].sort((a, b) => Number(b.slice(1)) - Number(a.slice(1)));
  }

  openDepsOf({ deps }: Pick<Mission, 'deps'>): string[] {
    return deps.filter((id) => this.state.missions.some((mission) => mission.id === id && isOpen(mission)));
  }

  /** The open dependencies whose work a mission needs, as opposed to those that only order an overlap. */
  neededDepsOf(mission: Pick<Mission, 'deps' | 'orderDeps'>): string[] {
    return this.openDepsOf(mission).filter((id) => !mission.orderDeps.includes(id));
  }

  /** The abandoned missions whose work a mission was planned to build on. */
  abandonedDepsOf({ deps, orderDeps }: Pick<Mission, 'deps' | 'orderDeps'>): string[] {
    return deps.filter((id) => !orderDeps.includes(id) && this.lookUp(id)?.status === 'abandoned');
  }

  reviewsOf(id: string): Review[] {
    return this.state.reviews.filter(({ missionId }) => missionId === id);
  }

  agentsOf(id: string): Agent[] {
    return this.state.roster.filter(({ missionId }) => missionId === id);
  }

  /** The mission's worker or reviewer, unless retired. */
  agentFor(id: string, role: Agent['role']): Agent | undefined {
    return this.agentsOf(id).find((agent) => agent.role === role && agent.state !== 'retired');
  }

  findAgent(name: string): Agent | undefined {
    return this.state.roster.findLast((agent) => agent.name.toLowerCase() === name.toLowerCase());
  }

  /** An agent that has not retired. */
  agent(name: string): Agent {
    const agent = this.findAgent(name);
    if (agent && agent.state !== 'retired') return agent;
    const cause = agent ? `${agent.name} has retired` : `No agent is called ${name}`;
    throw new CodedError('invalid-argument', `${cause}.`, { steps: [LIST_AGENTS] });
  }

  unreadFor(name: string): Message[] {
    return this.state.messages.filter(({ to, read }) => to === name && !read);
  }

  nextId(kind: keyof State['sequences']): string {
    return `${ID_PREFIXES[kind]}${++this.state.sequences[kind]}`;
  }

  /** Adds a line to the history. */
  log(mission: Mission | undefined, text: string): void {
    if (mission) mission.updatedAt = this.now;
    this.activity.push({ at: this.now, actor: this.actor, missionId: mission?.id, text: text.slice(0, 500) });
  }
}

/** What an agent really is: one that was running when its host died has been interrupted. */
export function stateOf({ state, host, lastActivity }: Agent): Agent['state'] {
  if (state !== 'running' && state !== 'starting') return state;
  return host && stillRuns(host, { seenAt: Date.parse(lastActivity) }) ? state : 'interrupted';
}

/** Whether the agent rests only because its host ended, which nobody may have recorded yet. */
export function isStoppedWithHost(agent: Agent): boolean {
  if (stateOf(agent) !== 'interrupted' || agent.stoppedByPerson) return false;
  return agent.state === 'interrupted' ? agent.stoppedWithHost === true : !agent.interruptRequested;
}

export function isRunning(agent: Agent): boolean {
  const state = stateOf(agent);
  return state === 'running' || state === 'starting';
}

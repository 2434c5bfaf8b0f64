import { randomUUID } from 'node:crypto';
import { messageOf } from '../../platform/errors';
import type { Disposable } from '../../platform/events';
import type { Phrase } from '../../platform/phrase';
import type { Caller } from '../model/callers';
import type { Agent } from '../model/records';
import type { Consultation, Context, Crew, PlannerChoice, Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import type { Hosting } from './hosting';
import { isRecordedAsLive, markLost } from './lost-agents';
import { runPlanner } from './planner';
import { Session } from './session';
import { newToken } from './tokens';
import { isUnfinished } from './turns';

/** For file systems that report no changes. */
const LOOK_AGAIN_MS = 3000;

/**
 * Owns the running agents. Operations only write what they want into the state, from whichever process,
 * and the supervisor makes it so.
 */
export class Supervisor implements Crew {
  private readonly sessions = new Map<string, Session>();
  private readonly planners = new Map<string, { caller: Caller; plan?: unknown }>();
  private subscription?: Disposable;
  private cancelTimer?: () => void;

  constructor(
    private readonly project: Project,
    private readonly hosting: Hosting,
  ) {}

  async begin(): Promise<void> {
    // A host must come up on a broken state too, or nobody could ask it for doctor.
    await this.takeOver().catch((error: unknown) => this.project.log(messageOf(error)));
    this.subscription = this.project.store.onChange(() => this.look());
    this.look();
  }

  async stop(): Promise<void> {
    this.subscription?.dispose();
    this.subscription = undefined;
    this.cancelTimer?.();
    await Promise.all([...this.sessions.values()].map((session) => session.close()));
    this.sessions.clear();
  }

  async start(name: string, prompt: string): Promise<Phrase[]> {
    return this.sessionOf((await this.project.store.read()).agent(name)).start(prompt);
  }

  async consult(context: Context, prompt: string, choice: PlannerChoice): Promise<Consultation> {
    const token = newToken();
    const planner: { caller: Caller; plan?: unknown } = {
      caller: { role: 'planner', name: `planner-${randomUUID()}` },
    };
    this.planners.set(token, planner);
    try {
      const result = await runPlanner(
        context,
        this.hosting,
        { caller: planner.caller, token, choice, hasPlan: () => planner.plan !== undefined },
        prompt,
      );
      return { ...result, plan: planner.plan };
    } finally {
      this.planners.delete(token);
    }
  }

  propose({ name }: Caller, plan: unknown): void {
    for (const planner of this.planners.values()) if (planner.caller.name === name) planner.plan = plan;
  }

  plannerWith(token: string): Caller | undefined {
    return this.planners.get(token)?.caller;
  }

  /** The last host's agents went with it. Opening a window resumes none of them, since that would spend. */
  private async takeOver(): Promise<void> {
    const { roster, messages } = (await this.project.store.read()).state;
    const { wakesFor = [] } = this.hosting;
    const hasMail = messages.some(({ wake, read }) => wake ?? (!read && wakesFor.length > 0));
    if (!roster.some(isRecordedAsLive) && !hasMail) return;
    await this.project.store.update('host', (ledger) => {
      keepWakesOf(ledger, wakesFor);
      for (const agent of ledger.state.roster.filter(isRecordedAsLive)) markLost(ledger, agent);
    });
  }

  private look(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    this.followRoster().catch((error: unknown) => {
      this.project.log(messageOf(error));
      if (this.subscription && this.sessions.size > 0) this.lookLater();
    });
  }

  private lookLater(): void {
    this.cancelTimer ??= this.project.clock.after(LOOK_AGAIN_MS, () => this.look());
  }

  private async followRoster(): Promise<void> {
    // A session that starts while the state is being read is not in that reading, and must not be closed for it.
    const known = [...this.sessions];
    const { state } = await this.project.store.read();
    if (!this.subscription) return;
    const serving = state.roster.filter((agent) => agent.runtime !== 'manual' && agent.state !== 'retired');
    for (const agent of serving) this.sessionOf(agent).syncWithRoster();
    if (serving.length > 0) this.lookLater();

    const wanted = new Set(serving.map(keyOf));
    for (const [key, session] of known.filter(([name]) => !wanted.has(name))) {
      await session.close();
      this.sessions.delete(key);
    }
  }

  private sessionOf(agent: Agent): Session {
    const { name, missionId, role, runtime } = agent;
    const session =
      this.sessions.get(keyOf(agent)) ??
      new Session(this.project, this.hosting, { name, missionId, role, runtime });
    this.sessions.set(keyOf(agent), session);
    return session;
  }
}

/** Only the mail of these missions wakes anyone. That includes mail which an earlier host left unanswered. */
function keepWakesOf(ledger: Ledger, missionIds: readonly string[]): void {
  const wanted = ledger.state.roster.filter(({ missionId }) => missionIds.includes(missionId));
  for (const message of ledger.state.messages) {
    const agent = wanted.find(({ name }) => name === message.to);
    if (!agent) delete message.wake;
    else if (!message.read && isUnfinished(ledger, agent, ledger.mission(agent.missionId))) {
      message.wake ??= 'automatic';
    }
  }
}

function keyOf({ missionId, name }: Agent): string {
  return `${missionId} ${name}`;
}

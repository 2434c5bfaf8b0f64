import { CodedError } from '../../platform/errors';
import { type Phrase, render } from '../../platform/phrase';
import { assertTrusted } from '../config/trust';
import { spawnAgent } from '../crew/spawn';
import { asBlocker, type Blocker } from '../gates/blockers';
import type { Tip } from '../git/history';
import { rebaseMission } from '../landing/rebase';
import { wasDoneByHand } from '../landing/successor';
import { TOWER } from '../model/callers';
import type { Agent, Mission } from '../model/records';
import { deliver, type Delivery } from '../pull-requests/land';
import { isOpen } from '../rules/lifecycle';
import { loadConfig } from '../runtime/configuration';
import type { Context } from '../runtime/context';
import { waitUntil } from '../runtime/waiting';
import { isRunning, type Ledger } from '../store/ledger';
import { pendingRequests } from '../store/requests';
import { checkAttempt } from './check-attempt';
import {
  finishedMissions,
  isBusy,
  isLeftToForge,
  isWaitingForScope,
  isWaitingOnAgents,
  isWaitingOnForge,
  nextReviewOrLanding,
  nextStart,
  type Situation,
  type Try,
} from './next-step';
import { waitsFor } from './waits-for';

/** Spawns, reviews and lands a set of missions until nothing more can happen without a person. */
export class PlanRun {
  private readonly tried = new Set<string>();
  /** Why a try failed. That holds for as long as nothing else happens to the mission. */
  private readonly failures = new Map<string, { blockers: Blocker[]; updatedAt: string }>();
  private readonly flaky = new Set<string>();
  /** The missions that a failing base or a missing command stopped. They wait until another has landed, or they change. */
  private readonly spared = new Map<string, Try>();
  private readonly regenerated = new Set<string>();
  private readonly pullRequests: NonNullable<Delivery['pullRequests']> = [];
  /** By their text, since every agent of a kind brings the same ones. */
  private readonly warnings = new Map<string, Phrase>();
  /** The landing or the check that is under way. Spawning goes on beside it. */
  private landing?: { ids: string[]; done: Promise<void>; ended: AbortSignal };

  private context: Context;

  constructor(
    context: Context,
    private readonly ids: readonly string[],
    private readonly areNamed: boolean,
    private readonly waitsForScope = false,
  ) {
    // Whoever started it, its steps are automatic: they count against the limits and lift no person's stop.
    this.context = { ...context, caller: TOWER };
  }

  async run(): Promise<Delivery & { warnings: Phrase[] }> {
    try {
      while (!this.context.signal.aborted && (await this.takeStep()));
    } finally {
      await this.landing?.done;
    }
    return {
      ...(await this.outcome(await this.context.store.read())),
      warnings: [...this.warnings.values()],
    };
  }

  /** Returns whether there may be more to do. */
  private async takeStep(): Promise<boolean> {
    if (this.landing?.ended.aborted) {
      await this.landing.done;
      this.landing = undefined;
    }
    // While the configuration is broken, the last good one decides what to start. No landing goes by it.
    const config = await loadConfig(this.context).catch(() => this.context.config);
    this.context = { ...this.context, config };
    const { context, landing, tried, areNamed } = this;
    const ledger = await context.store.read();
    for (const id of this.spared.keys()) {
      if (ledger.mission(id).status !== 'completed') this.spared.delete(id);
    }
    const held = new Set([...this.spared.keys(), ...(landing?.ids ?? [])]);
    const missions = this.missions(ledger);
    const situation = { ledger, config: context.config, missions, tried, held, areNamed };
    // Only the host hears from the forge.
    const waitsOnForge = context.crew !== undefined && missions.some(isWaitingOnForge);
    const waitsForAnswer = this.waitsForScope && missions.some((each) => isWaitingForScope(ledger, each));
    const next = nextStart(situation) ?? nextReviewOrLanding(situation, await this.finishedTips(situation));
    if (next?.kind === 'spawn') await Promise.all(next.tries.map((each) => this.spawn(each, next.role)));
    else if (next && !landing) this.beginLanding(next.tries, next.kind);
    else if (landing ?? (waitsOnForge || waitsForAnswer || isWaitingOnAgents(situation))) {
      const before = fingerprint(ledger);
      const signal = AbortSignal.any([context.signal, ...(landing ? [landing.ended] : [])]);
      if (!landing) context.progress(this.summary(ledger));
      await waitUntil({ ...context, signal }, Infinity, (current) => fingerprint(current) !== before);
    } else return false;
    return true;
  }

  private missions(ledger: Ledger): Mission[] {
    return this.ids.map((id) => ledger.mission(id));
  }

  private async finishedTips(situation: Situation): Promise<Map<string, Tip>> {
    const branches = finishedMissions(situation).flatMap(({ worktree }) => worktree?.branch ?? []);
    return branches.length > 0 ? this.context.history.tips(branches) : new Map();
  }

  private async spawn({ missionId, key }: Try, role: Agent['role']): Promise<void> {
    this.tried.add(key);
    this.context.progress(`${missionId}: starting a ${role}`);
    try {
      assertTrusted(this.context.config);
      // An undo that was cut short has not enrolled its person yet, and no agent may take that place unasked.
      const ledger = await this.context.store.read();
      const runtime =
        role === 'worker' && wasDoneByHand(ledger, ledger.mission(missionId)) ? 'manual' : undefined;
      const result = await spawnAgent(this.context, { missionId, role, runtime });
      if (result.ok) for (const warning of result.warnings) this.warn(warning);
      else await this.fail(missionId, result.blockers);
    } catch (error) {
      // Another agent took the last slot meanwhile, so this one waits for the next.
      if (error instanceof CodedError && error.code === 'worker-limit') this.tried.delete(key);
      else await this.fail(missionId, [asBlocker(error)]);
    }
  }

  /** Says it at once: that a cap cannot act is no use to know when the run is over. */
  private warn(warning: Phrase): void {
    const text = render(warning);
    if (this.warnings.has(text)) return;
    this.warnings.set(text, warning);
    this.context.progress(text, { warning });
  }

  private beginLanding(tries: readonly Try[], kind: 'land' | 'check'): void {
    for (const { key } of tries) this.tried.add(key);
    const ids = tries.map(({ missionId }) => missionId);
    const end = new AbortController();
    const done = this[kind](tries).finally(() => end.abort());
    // Its failure is thrown where it is awaited, which may be a spawn later.
    done.catch(() => undefined);
    this.landing = { ids, done, ended: end.signal };
  }

  private async land(tries: readonly Try[]): Promise<void> {
    const ids = tries.map(({ missionId }) => missionId);
    const { landed, failed, flaky, regenerated, pullRequests } = await deliver(this.context, ids, {
      isUnattended: true,
    });
    for (const each of pullRequests ?? []) {
      this.pullRequests.push(each);
      this.context.progress(`${each.missionId}: pull request #${each.number} ${each.action}`);
    }
    for (const command of flaky) this.flaky.add(command);
    for (const file of regenerated) this.regenerated.add(file);
    if (landed.length > 0) {
      for (const { key } of this.spared.values()) this.tried.delete(key);
      this.spared.clear();
    }
    for (const { missionId, blockers } of failed) {
      const has = (code: Blocker['code']): boolean => blockers.some((blocker) => blocker.code === code);
      const made = tries.find((each) => each.missionId === missionId);
      if (made && (has('base-failing') || has('command-not-found'))) this.spared.set(missionId, made);
      // On the way to a pull request the conflict has been handed over already.
      const handOver = has('rebase-conflict') && pullRequests === undefined && !this.context.signal.aborted;
      const trouble =
        handOver && (await rebaseMission(this.context, missionId, true).then(() => undefined, asBlocker));
      await this.fail(missionId, trouble ? [trouble] : blockers);
    }
  }

  private async check(tries: readonly Try[]): Promise<void> {
    for (const { missionId } of tries) {
      if (this.context.signal.aborted) return;
      const blockers = await checkAttempt(this.context, missionId).catch((error: unknown) => [
        asBlocker(error),
      ]);
      if (blockers.length > 0) await this.fail(missionId, blockers);
    }
  }

  private async fail(id: string, blockers: Blocker[]): Promise<void> {
    this.failures.set(id, { blockers, updatedAt: (await this.context.store.read()).mission(id).updatedAt });
  }

  private summary(ledger: Ledger): string {
    const missions = this.missions(ledger);
    const busy = missions.filter((mission) => isBusy(ledger, mission)).length;
    const merged = missions.filter(({ status }) => status === 'merged').length;
    const askers = new Set(pendingRequests(ledger).map(({ agent }) => agent.name));
    const waiting = askers.size > 0 ? `. Waiting for permission: ${[...askers].join(', ')}` : '';
    const open = missions.filter(isWaitingOnForge).length;
    const onForge = open > 0 ? `, ${open} in pull requests` : '';
    const narrow = missions.filter((mission) => isWaitingForScope(ledger, mission)).map(({ id }) => id);
    const asking = narrow.length > 0 ? `. Asking for a wider scope: ${narrow.join(', ')}` : '';
    return `${merged} of ${missions.length} merged, ${busy} at work${onForge}${waiting}${asking}`;
  }

  private async outcome(ledger: Ledger): Promise<Delivery> {
    const { context, areNamed } = this;
    const failed: Delivery['failed'] = [];
    for (const mission of this.missions(ledger).filter(isOpen)) {
      const failure = this.failures.get(mission.id);
      const isLeftAlone = isLeftToForge({ config: context.config, areNamed }, mission);
      const blockers =
        failure?.updatedAt === mission.updatedAt
          ? failure.blockers
          : await waitsFor(context, ledger, mission, isLeftAlone);
      failed.push({ missionId: mission.id, blockers });
    }
    const landed = this.ids.filter((id) => ledger.mission(id).status === 'merged');
    const pullRequests = this.pullRequests.filter(({ missionId }) => !landed.includes(missionId));
    const extras = { flaky: [...this.flaky], regenerated: [...this.regenerated] };
    return { landed, failed, ...extras, ...(pullRequests.length > 0 && { pullRequests }) };
  }
}

/** Changes whenever there may be a next step, and not with every tool call of an agent. */
function fingerprint(ledger: Ledger): string {
  const missions = ledger.openMissions.map((mission) => [
    mission.id,
    mission.status,
    mission.deps,
    mission.chosen,
    // A teammate's commit may call for another review.
    mission.pullRequest && mission.ownTip,
    isBusy(ledger, mission),
    isWaitingOnForge(mission),
    isWaitingForScope(ledger, mission),
  ]);
  return JSON.stringify([
    missions,
    ledger.state.roster.map((agent) => [isRunning(agent), agent.requests?.length]),
    ledger.state.sequences.review,
  ]);
}

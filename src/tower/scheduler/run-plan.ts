import { CodedError } from '../../platform/errors';
import { spawnAgent } from '../crew/spawn';
import { hasWorkerSlot, isDueToWake } from '../crew/turns';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/gates';
import { type Landing, landMissions } from '../landing/land';
import { rebaseMission } from '../landing/rebase';
import { asBlocker, type Blocker } from '../model/blockers';
import { TOWER } from '../model/callers';
import type { Agent, Mission } from '../model/records';
import { covers, isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { waitUntil } from '../runtime/waiting';
import { isRunning, type Ledger } from '../store/ledger';

/** Spawns, reviews and lands a set of missions until nothing more can happen without a person. */
export class PlanRun {
  /** Each step is tried once for a given commit and review, so a failure is never paid for twice. */
  private readonly tried = new Set<string>();
  private readonly failures = new Map<string, Blocker[]>();

  private readonly context: Context;

  constructor(
    context: Context,
    private readonly ids: readonly string[],
  ) {
    // Whoever started it, its steps are automatic: they count against the limits and lift no person's stop.
    this.context = { ...context, caller: TOWER };
  }

  async run(): Promise<Landing> {
    const { store, signal } = this.context;
    while (!signal.aborted) {
      const ledger = await store.read();
      if (await this.step(ledger)) continue;
      if (!this.isWaitingOnAgents(ledger)) break;
      const before = fingerprint(ledger);
      this.context.progress(this.summary(ledger));
      await waitUntil(this.context, Infinity, (current) => fingerprint(current) !== before);
    }
    return this.outcome(await store.read());
  }

  private missions(ledger: Ledger): Mission[] {
    return this.ids.map((id) => ledger.mission(id));
  }

  /** Returns whether it did anything. */
  private async step(ledger: Ledger): Promise<boolean> {
    const open = this.missions(ledger).filter(isOpen);
    const startable = open.find(
      (mission) => isReadyToStart(ledger, mission) && !this.tried.has(`start ${mission.id}`),
    );
    if (
      startable &&
      (this.context.config['spawn.runtime'] === 'manual' || hasWorkerSlot(ledger, this.context.config))
    ) {
      await this.spawn(`start ${startable.id}`, startable.id, 'worker');
      return true;
    }

    const resting = open.filter((mission) => mission.status === 'completed' && !isBusy(ledger, mission));
    if (resting.length === 0) return false;
    const tips = await this.context.history.tips(resting.flatMap(({ worktree }) => worktree?.branch ?? []));
    const ready = new Map<string, string>();
    for (const mission of resting) {
      const { id, worktree } = mission;
      const tip = tips.get(worktree?.branch ?? '')?.commit ?? '';
      const review = ledger.reviewsOf(id).at(-1);
      if (this.context.config['review.requireReview'] && !(review && covers(mission, review.commit, tip))) {
        if (this.tried.has(`review ${id} ${tip}`)) continue;
        await this.spawn(`review ${id} ${tip}`, id, 'reviewer');
        return true;
      }
      const attempt = `land ${id} ${tip} ${review?.id ?? ''}`;
      if (this.tried.has(attempt) || ledger.openDepsOf(mission).some((dep) => !ready.has(dep))) continue;
      ready.set(id, attempt);
    }
    if (ready.size > 0) await this.land(ready);
    return ready.size > 0;
  }

  private async spawn(attempt: string, missionId: string, role: Agent['role']): Promise<void> {
    this.tried.add(attempt);
    this.context.progress(`${missionId}: starting a ${role}`);
    const runtime = this.context.config['spawn.runtime'];
    try {
      const result = await spawnAgent(this.context, { missionId, role, runtime });
      if (!result.ok) this.failures.set(missionId, result.blockers);
    } catch (error) {
      // Another agent took the last slot meanwhile, so this one waits for the next.
      if (error instanceof CodedError && error.code === 'worker-limit') this.tried.delete(attempt);
      else this.failures.set(missionId, [asBlocker(error)]);
    }
  }

  private async land(attempts: ReadonlyMap<string, string>): Promise<void> {
    const { failed } = await landMissions(this.context, [...attempts.keys()]);
    for (const { missionId, blockers } of failed) {
      const has = (code: Blocker['code']): boolean => blockers.some((blocker) => blocker.code === code);
      if (!has('deps-unmerged')) this.tried.add(attempts.get(missionId) ?? '');
      this.failures.set(missionId, blockers);
      if (has('rebase-conflict') && !this.context.signal.aborted) {
        await rebaseMission(this.context, missionId, true).catch((error: unknown) =>
          this.failures.set(missionId, [asBlocker(error)]),
        );
      }
    }
  }

  private isWaitingOnAgents(ledger: Ledger): boolean {
    const needsSlot = (mission: Mission): boolean =>
      isReadyToStart(ledger, mission) && !this.tried.has(`start ${mission.id}`);
    return this.missions(ledger).some((mission) => isBusy(ledger, mission) || needsSlot(mission));
  }

  private summary(ledger: Ledger): string {
    const missions = this.missions(ledger);
    const busy = missions.filter((mission) => isBusy(ledger, mission)).length;
    return `${missions.filter(({ status }) => status === 'merged').length} of ${missions.length} merged, ${busy} at work`;
  }

  private async outcome(ledger: Ledger): Promise<Landing> {
    const failed: Landing['failed'] = [];
    for (const { id } of this.missions(ledger).filter(isOpen)) {
      failed.push({
        missionId: id,
        blockers: this.failures.get(id) ?? judge(await gatherFacts(this.context, ledger, id)),
      });
    }
    return { landed: this.ids.filter((id) => ledger.mission(id).status === 'merged'), failed };
  }
}

function isReadyToStart(ledger: Ledger, mission: Mission): boolean {
  return (
    mission.status === 'planned' && ledger.openDepsOf(mission).every((dep) => mission.orderDeps.includes(dep))
  );
}

function isBusy(ledger: Ledger, { id }: Mission): boolean {
  return ledger.agentsOf(id).some((agent) => isRunning(agent) || isDueToWake(ledger, agent));
}

/** Changes whenever there may be a next step, and not with every tool call of an agent. */
function fingerprint(ledger: Ledger): string {
  const missions = ledger.openMissions.map((mission) => [
    mission.id,
    mission.status,
    isBusy(ledger, mission),
  ]);
  return JSON.stringify([missions, ledger.state.roster.map(isRunning), ledger.state.sequences.review]);
}

import { CodedError } from '../../platform/errors';
import { spawnAgent } from '../crew/spawn';
import { asBlocker, type Blocker } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import type { Tip } from '../git/history';
import { type Landing, landMissions } from '../landing/land';
import { rebaseMission } from '../landing/rebase';
import { TOWER } from '../model/callers';
import type { Agent, Mission } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { waitUntil } from '../runtime/waiting';
import { isRunning, type Ledger } from '../store/ledger';
import {
  type Attempt,
  finishedMissions,
  isBusy,
  isWaitingOnAgents,
  nextReviewOrLanding,
  nextStart,
  type Situation,
} from './next-step';

/** Spawns, reviews and lands a set of missions until nothing more can happen without a person. */
export class PlanRun {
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
      const situation = {
        ledger,
        config: this.context.config,
        missions: this.missions(ledger),
        tried: this.tried,
      };
      const next = nextStart(situation) ?? nextReviewOrLanding(situation, await this.finishedTips(situation));
      if (next) {
        await (next.kind === 'spawn' ? this.spawn(next, next.role) : this.land(next.attempts));
        continue;
      }
      if (!isWaitingOnAgents(situation)) break;
      const before = fingerprint(ledger);
      this.context.progress(this.summary(ledger));
      await waitUntil(this.context, Infinity, (current) => fingerprint(current) !== before);
    }
    return this.outcome(await store.read());
  }

  private missions(ledger: Ledger): Mission[] {
    return this.ids.map((id) => ledger.mission(id));
  }

  private async finishedTips(situation: Situation): Promise<Map<string, Tip>> {
    const branches = finishedMissions(situation).flatMap(({ worktree }) => worktree?.branch ?? []);
    return branches.length > 0 ? this.context.history.tips(branches) : new Map();
  }

  private async spawn({ missionId, key }: Attempt, role: Agent['role']): Promise<void> {
    this.tried.add(key);
    this.context.progress(`${missionId}: starting a ${role}`);
    const runtime = this.context.config['spawn.runtime'];
    try {
      const result = await spawnAgent(this.context, { missionId, role, runtime });
      if (!result.ok) this.failures.set(missionId, result.blockers);
    } catch (error) {
      // Another agent took the last slot meanwhile, so this one waits for the next.
      if (error instanceof CodedError && error.code === 'worker-limit') this.tried.delete(key);
      else this.failures.set(missionId, [asBlocker(error)]);
    }
  }

  private async land(attempts: readonly Attempt[]): Promise<void> {
    const { failed } = await landMissions(
      this.context,
      attempts.map(({ missionId }) => missionId),
    );
    for (const { missionId, blockers } of failed) {
      const has = (code: Blocker['code']): boolean => blockers.some((blocker) => blocker.code === code);
      if (!has('deps-unmerged')) {
        this.tried.add(attempts.find((each) => each.missionId === missionId)?.key ?? '');
      }
      this.failures.set(missionId, blockers);
      if (has('rebase-conflict') && !this.context.signal.aborted) {
        await rebaseMission(this.context, missionId, true).catch((error: unknown) =>
          this.failures.set(missionId, [asBlocker(error)]),
        );
      }
    }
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

/** Changes whenever there may be a next step, and not with every tool call of an agent. */
function fingerprint(ledger: Ledger): string {
  const missions = ledger.openMissions.map((mission) => [
    mission.id,
    mission.status,
    isBusy(ledger, mission),
  ]);
  return JSON.stringify([missions, ledger.state.roster.map(isRunning), ledger.state.sequences.review]);
}

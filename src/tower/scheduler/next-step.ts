import type { Config } from '../config/schema';
import { startsAgent } from '../crew/choice';
import { freeWorkerSlots, isDueToWake, isHeld } from '../crew/turns';
import { isBuild } from '../gates/gate';
import type { Tip } from '../git/history';
import type { Agent, Mission } from '../model/records';
import { awaitsChoice } from '../rules/attempts';
import { reachable } from '../rules/dependencies';
import { covers, isUnstarted } from '../rules/lifecycle';
import { isFollowed, isOutForReview, lastingTrouble, unfixedChecks } from '../rules/pull-requests';
import { landedSiblingOf } from '../store/attempts';
import { isRunning, Ledger } from '../store/ledger';

/** All that decides what a run of the plan does next. */
export interface Situation {
  ledger: Ledger;
  config: Config;
  /** The missions of the run, dependencies first. */
  missions: readonly Mission[];
  /** The keys of the tries that must not be made again. */
  tried: ReadonlySet<string>;
  /** The missions to leave alone for now: those that are landing, and those that a failing base has stopped. */
  held?: ReadonlySet<string>;
  /** The caller named the missions, so one that was pushed is landed all the same. */
  areNamed?: boolean;
}

/** `key` names one try at one commit and review, so that a failure is never paid for twice. */
export interface Try {
  missionId: string;
  key: string;
}

export type NextStep =
  { kind: 'spawn'; role: Agent['role']; tries: Try[] } | { kind: 'land' | 'check'; tries: Try[] };

/** The workers that can start now. They start together, so that no mission waits for the set-up of another. */
export function nextStart(situation: Situation): NextStep | undefined {
  const { ledger, config, missions } = situation;
  let slots = freeWorkerSlots(ledger, config);
  const tries = missions
    .filter((each) => isWaitingToStart(situation, each))
    .filter((each) => !startsAgent(config, 'worker', {}, each) || slots-- > 0)
    // Missions that are done by hand take no slot, but their set-ups load the machine like any other.
    .slice(0, config['spawn.maxLiveWorkers'])
    .map((mission) => ({ missionId: mission.id, key: startKey(mission) }));
  return tries.length > 0 ? { kind: 'spawn', role: 'worker', tries } : undefined;
}

/** The missions that are completed, and whose agents are done. */
export function finishedMissions({ ledger, missions, held }: Situation): Mission[] {
  return missions.filter(
    (mission) => mission.status === 'completed' && !isBusy(ledger, mission) && !held?.has(mission.id),
  );
}

/**
 * A review that is due, or else the landing of all that is ready. An attempt that waits to be chosen is only checked,
 * so that the comparison can say how it did. `tips` holds the finished missions' branches.
 */
export function nextReviewOrLanding(
  situation: Situation,
  tips: ReadonlyMap<string, Tip>,
): NextStep | undefined {
  const { ledger, config, tried } = situation;
  const tries: Try[] = [];
  const checks: Try[] = [];
  for (const mission of finishedMissions(situation)) {
    if (landedSiblingOf(ledger, mission)) continue;
    const { id: missionId, worktree } = mission;
    const tip = tips.get(worktree?.branch ?? '')?.commit ?? '';
    const review = ledger.reviewsOf(missionId).at(-1);
    if (config['review.requireReview'] && !(review && covers(mission, review.commit, tip))) {
      const key = `review ${missionId} ${tip}`;
      if (tried.has(key)) continue;
      return { kind: 'spawn', role: 'reviewer', tries: [{ missionId, key }] };
    }
    if (awaitsChoice(mission)) {
      const key = `check ${missionId} ${tip}`;
      if (isBuild(mission) && config['checks.commands'].length > 0 && !tried.has(key)) {
        checks.push({ missionId, key });
      }
      continue;
    }
    if (isLeftToForge(situation, mission)) continue;
    // A mission that waited for an overlapping one gets another try once that has closed.
    const before = ledger.openDepsOf({
      deps: [...reachable(missionId, (id) => ledger.findMission(id)?.deps ?? [])],
    });
    const key = `land ${missionId} ${tip} ${review?.id ?? ''} ${before.join()}`;
    const depsLandFirst = ledger
      .neededDepsOf(mission)
      .every((dep) => tries.some((earlier) => earlier.missionId === dep));
    if (!tried.has(key) && depsLandFirst) tries.push({ missionId, key });
  }
  if (tries.length > 0) return { kind: 'land', tries };
  return checks.length > 0 ? { kind: 'check', tries: checks } : undefined;
}

/** The host pushes the fixes of a pull request, whether or not a plan runs. */
export function isLeftToForge(
  { config, areNamed }: Pick<Situation, 'config' | 'areNamed'>,
  mission: Mission,
): boolean {
  return areNamed ? mission.pullRequest !== undefined : isOutForReview(mission, config);
}

/** Whether the forge may yet merge the mission without anything being done here. */
export function isWaitingOnForge(mission: Mission): boolean {
  if (!isFollowed(mission)) return false;
  const needsPerson = lastingTrouble(mission.pullRequest) !== undefined || unfixedChecks(mission).length > 0;
  return !needsPerson && (mission.status === 'completed' || mission.pullRequest.state === 'merged');
}

/** Whether there may be a next step later, without a person's help. */
export function isWaitingOnAgents(situation: Situation): boolean {
  return situation.missions.some(
    (mission) => isBusy(situation.ledger, mission) || isWaitingToStart(situation, mission),
  );
}

/** Whether its worker goes on by itself once somebody answers its request for a wider scope. */
export function isWaitingForScope(ledger: Ledger, { id, scopeRequest }: Mission): boolean {
  const worker = ledger.agentFor(id, 'worker');
  return !!scopeRequest && !!worker && worker.runtime !== 'manual' && !isHeld(ledger, worker);
}

export function isBusy(ledger: Ledger, { id }: Mission): boolean {
  return ledger.agentsOf(id).some((agent) => isRunning(agent) || isDueToWake(ledger, agent));
}

function isWaitingToStart({ ledger, tried }: Situation, mission: Mission): boolean {
  if (!isUnstarted(mission) || tried.has(startKey(mission)) || landedSiblingOf(ledger, mission)) return false;
  return ledger.neededDepsOf(mission).length === 0 && ledger.abandonedDepsOf(mission).length === 0;
}

function startKey({ id }: Mission): string {
  return `start ${id}`;
}

import type { Mission } from '../model/records';
import { reachable } from '../rules/dependencies';
import { isOpen } from '../rules/lifecycle';
import type { Ledger } from './ledger';

/** Oldest first. An archived attempt does not list those made since, so each one's list is followed. */
export function attemptsAt(ledger: Ledger, mission: Mission): Mission[] {
  if (!mission.attempts) return [mission];
  const ids = reachable(mission.id, (id) => ledger.findMission(id)?.attempts ?? []);
  return [...ids.add(mission.id)]
    .sort((a, b) => Number(a.slice(1)) - Number(b.slice(1)))
    .flatMap((id) => ledger.findMission(id) ?? []);
}

/** The open attempts at the same work as this mission. */
export function rivalsOf(ledger: Ledger, mission: Mission): Mission[] {
  return attemptsAt(ledger, mission).filter((each) => each.id !== mission.id && isOpen(each));
}

/** The attempt at the same work that the base holds. */
export function landedSiblingOf(ledger: Ledger, mission: Mission): Mission | undefined {
  return attemptsAt(ledger, mission).find((each) => each.id !== mission.id && hasLanded(each));
}

/**
 * The missions that stand for this one in a dependency or a finding. To wait for an attempt is to wait for its work,
 * whichever attempt brings it.
 */
export function standingFor(ledger: Ledger, id: string): string[] {
  const mission = ledger.findMission(id);
  if (!mission?.attempts || hasLanded(mission)) return [id];
  const all = attemptsAt(ledger, mission);
  const open = all.filter(isOpen);
  const settled = open.find(({ chosen }) => chosen) ?? all.find(hasLanded);
  return settled ? [settled.id] : open.length > 0 ? open.map((each) => each.id) : [id];
}

/** Makes a new mission another attempt at the work of an older one. Any choice among them has to be made again. */
export function joinAttempts(ledger: Ledger, added: Mission, older: Mission): void {
  const members = [...attemptsAt(ledger, ledger.recall(older.id)), added];
  for (const member of members.filter((each) => ledger.state.missions.includes(each))) {
    member.attempts = members.map(({ id }) => id);
    if (!member.chosen || !isOpen(member)) continue;
    delete member.chosen;
    ledger.log(member, `no longer chosen, since ${added.id} is another attempt`);
  }
  // No other change would reach a finding whose mission is in the archive.
  for (const finding of ledger.state.findings) {
    const planned = members.find(({ id }) => id === finding.plannedAs);
    if (planned?.status === 'abandoned' && !landedSiblingOf(ledger, added)) finding.plannedAs = added.id;
  }
}

/** Brings every dependency on an attempt in line with `standingFor`, after one has come, gone or been chosen. */
export function followAttempts(ledger: Ledger): void {
  for (const dependant of ledger.openMissions) {
    const { deps, orderDeps } = dependant;
    const follow = (ids: readonly string[]): string[] => [
      ...new Set(ids.flatMap((id) => standingFor(ledger, id))),
    ];
    const followed = follow(deps);
    if (followed.join() === deps.join()) continue;
    // A dependency on the work itself outweighs one that only orders an overlap.
    const needed = follow(deps.filter((id) => !orderDeps.includes(id)));
    dependant.deps = followed;
    dependant.orderDeps = followed.filter((id) => !needed.includes(id));
    ledger.log(dependant, `depends on: ${followed.join(', ')}`);
  }
}

function hasLanded({ status, undoneBy }: Mission): boolean {
  return status === 'merged' && !undoneBy;
}

import { phrase, type Phrase } from '../../platform/phrase';
import { invalidArguments } from '../model/errors';
import type { Mission } from '../model/records';
import { siblingsOf } from '../rules/attempts';
import { reachable } from '../rules/dependencies';
import { followAttempts, rivalsOf, standingFor } from './attempts';
import type { Ledger } from './ledger';
import { clearConflictBlockers } from './transitions';

// What a mission stands on: its base, and other missions.

/** `base` is undefined for the repository's. The recorded start stays, so only the mission's own commits move. */
export function changeBase(ledger: Ledger, mission: Mission, base: string | undefined): void {
  if (mission.base === base) return;
  mission.base = base;
  clearConflictBlockers(mission);
  ledger.log(mission, `base set to ${ledger.baseOf(mission)}`);
}

export function changeDeps(ledger: Ledger, mission: Mission, given: readonly string[]): void {
  const unknown = [...new Set(given)].filter((id) => !ledger.findMission(id));
  if (unknown.length > 0) throw invalidArguments(unknown.map((id) => `deps: there is no mission ${id}`));
  const sibling = given.find((id) => siblingsOf(mission).includes(id));
  if (sibling) {
    throw invalidArguments([
      `deps: ${sibling} is another attempt at the same work, and only one of them lands`,
    ]);
  }
  const deps = [...new Set(given.flatMap((id) => standingFor(ledger, id)))];
  const open = new Map(ledger.openMissions.map(({ id, deps: own }) => [id, own])).set(mission.id, deps);
  if (reachable(mission.id, (id) => open.get(id) ?? []).has(mission.id)) {
    throw invalidArguments([`deps: ${mission.id} would be part of a dependency cycle`]);
  }
  mission.deps = deps;
  mission.orderDeps = mission.orderDeps.filter((id) => deps.includes(id));
  ledger.log(mission, `depends on: ${deps.join(', ') || 'nothing'}`);
}

/**
 * For a new mission that has taken over an older one's dependencies and dependants. What the older one waited for may
 * have come to wait for it since, and then neither the new one nor its rivals can wait for that.
 */
export function takePlace(ledger: Ledger, added: Mission): void {
  followAttempts(ledger);
  const open = new Map(ledger.openMissions.map(({ id, deps }) => [id, deps]));
  const waitsForIt = (dep: string): boolean => reachable(dep, (id) => open.get(id) ?? []).has(added.id);
  for (const mission of [added, ...rivalsOf(ledger, added)]) {
    const cyclic = mission.deps.filter((dep) => standingFor(ledger, dep).some(waitsForIt));
    if (cyclic.length === 0) continue;
    mission.deps = mission.deps.filter((dep) => !cyclic.includes(dep));
    mission.orderDeps = mission.orderDeps.filter((dep) => !cyclic.includes(dep));
    ledger.log(mission, `no longer depends on ${cyclic.join(', ')}, which waits for it`);
  }
}

/** The open missions that were planned to build on this one. */
export function dependantsOf(ledger: Ledger, { id }: Mission): Mission[] {
  return ledger.openMissions.filter(({ deps, orderDeps }) => deps.includes(id) && !orderDeps.includes(id));
}

export function lostItsDependency({ id, status }: Mission, abandoned: string): Phrase {
  return status === 'planned'
    ? phrase(
        '{0} depends on {1}. Run Plan leaves it until you start it or drop that dependency.',
        id,
        abandoned,
      )
    : phrase('{0} depends on {1}, and will now land without its work.', id, abandoned);
}

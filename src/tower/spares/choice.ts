import { isUnstarted } from '../rules/lifecycle';
import type { Ledger } from '../store/ledger';

/**
 * The missions that should have a spare, the likeliest to start first: those that can start now, those that wait
 * for others, and then the ids that the next missions will get. A spare that exists keeps its place in preference
 * to a better one, because its install is paid for.
 */
export function wantedSpares(ledger: Ledger, existing: readonly string[], most: number): string[] {
  const { sequences, leftovers = [] } = ledger.state;
  const planned = ledger.openMissions.filter((each) => isUnstarted(each) && !each.worktree && !each.intent);
  const canStart = planned.filter((mission) => ledger.neededDepsOf(mission).length === 0);
  const unplanned = Array.from({ length: most }, (_, index) => `M${sequences.mission + index + 1}`);
  const candidates = [...new Set([...canStart, ...planned].map(({ id }) => id)), ...unplanned]
    // Whatever changed the last spare might change each new one, until the disk is full of them.
    .filter((id) => !leftovers.some(({ spareOf }) => spareOf === id));
  const kept = candidates.filter((id) => existing.includes(id));
  const chosen = new Set([...new Set([...kept, ...candidates])].slice(0, most));
  return candidates.filter((id) => chosen.has(id));
}

/** Whether a mission has its worktree, or is being given it. A spare's record is then left over from a crash. */
export function hasStarted(ledger: Ledger, id: string): boolean {
  const mission = ledger.findMission(id);
  return Boolean(mission?.worktree ?? mission?.intent);
}

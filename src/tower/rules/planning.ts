import { LIMITS } from '../../platform/limits';
import type { Mission } from '../model/records';
import { type Crew, crewsOf, siblingsOf } from './attempts';
import { dependantsById, inCycles, reachable } from './dependencies';
import { isOpen, type MissionDraft, newMission } from './lifecycle';
import { findOverlaps, type Surroundings } from './overlap';
import { checkGlob, isExclusion } from './scope';
import type { TrackedFiles } from './tracked-files';

const MOST_WARNINGS_OF_A_KIND = 100;

export type PlannedDraft = MissionDraft & { key?: string; attempts?: number | readonly Crew[] };

interface Situation extends Surroundings {
  existing: readonly Mission[];
  /** Ids are given in order, so every number up to this one names a mission. */
  lastNumber: number;
  at: string;
  /** The missions that a dependency on an earlier one stands for. By default that one alone. */
  standingFor?: (id: string) => string[];
}

export interface Plan {
  missions: Mission[];
  warnings: string[];
  problems: string[];
}

export function scopeProblem({ kind, scope }: Pick<Mission, 'kind' | 'scope'>): string | undefined {
  return kind === 'build' && scope.every(isExclusion)
    ? 'a build needs a scope that includes something'
    : undefined;
}

/** Turns drafts into missions, with every problem and warning that they give. */
export function makePlan(drafts: readonly PlannedDraft[], situation: Situation): Plan {
  const { existing, lastNumber, tracked, at, standingFor = (id: string) => [id] } = situation;
  const problems: string[] = [];
  let number = lastNumber;
  const groups = drafts.map((draft) => crewsOf(draft).map((crew) => ({ id: `M${++number}`, crew })));
  const idsAt = (index: number): string[] => groups[index]?.map(({ id }) => id) ?? [];
  if (number - lastNumber > LIMITS.missionsPerPlan) {
    const problem = `missions: with their attempts, over the limit of ${LIMITS.missionsPerPlan} items`;
    return { missions: [], warnings: [], problems: [problem] };
  }

  // To depend on one of this plan's attempts is to depend on whichever is chosen.
  const idsByName = new Map(
    groups.flatMap((group, index) => group.map(({ id }) => [id.toLowerCase(), idsAt(index)] as const)),
  );
  const keys = new Set<string>();
  drafts.forEach(({ key }, index) => {
    if (key === undefined) return;
    if (keys.has(key.toLowerCase())) problems.push(`missions[${index}].key: ${key} is used twice`);
    keys.add(key.toLowerCase());
    idsByName.set(key.toLowerCase(), idsAt(index));
  });
  const resolve = (name: string): string[] | undefined => {
    const earlier = Number(/^m([1-9]\d*)$/i.exec(name)?.[1]);
    return (
      idsByName.get(name.toLowerCase()) ?? (earlier <= lastNumber ? standingFor(`M${earlier}`) : undefined)
    );
  };

  const missions = drafts.flatMap((draft, index) => {
    for (const problem of [scopeProblem(draft), ...draft.scope.map(checkGlob)]) {
      if (problem) problems.push(`missions[${index}].scope: ${problem}`);
    }
    for (const name of draft.deps.filter((dep) => !resolve(dep))) {
      problems.push(`missions[${index}].deps: ${name} is neither a mission id nor a key of this plan`);
    }
    const deps = [...new Set(draft.deps.flatMap((name) => resolve(name) ?? []))];
    return (groups[index] ?? []).map(({ id, crew }, _, group): Mission => ({
      ...newMission(id, structuredClone({ ...draft, ...crew, deps }), at),
      ...(group.length > 1 && { attempts: idsAt(index) }),
    }));
  });

  const open = existing.filter(isOpen);
  const cyclic = inCycles([...open, ...missions]);
  drafts.forEach(({ title }, index) => {
    if (!idsAt(index).some((id) => cyclic.has(id))) return;
    problems.push(`missions[${index}].deps: "${title}" is part of a dependency cycle`);
  });
  if (problems.length > 0) return { missions, warnings: [], problems };

  const builds = (list: Mission[]): Mission[] => list.filter(({ kind }) => kind === 'build');
  orderOverlaps([...open, ...missions], findOverlaps(builds(open), builds(missions), situation));
  const warnings = [
    ...firstWarnings(unmatchedGlobs(missions, tracked), 'More globs match no tracked file.'),
    ...firstWarnings(addedOrders(missions), 'More missions overlap. Each lists its rivals in orderDeps.'),
  ];
  return { missions, warnings, problems };
}

/** Reads no further than it has to, since looking for a warning can be slow. */
function firstWarnings(warnings: Iterable<string>, more: string): string[] {
  const first: string[] = [];
  for (const warning of warnings) {
    if (first.length === MOST_WARNINGS_OF_A_KIND) return [...first, more];
    first.push(warning);
  }
  return first;
}

function* unmatchedGlobs(missions: readonly Mission[], tracked: TrackedFiles): Generator<string> {
  for (const { id, scope, attempts = [id] } of missions) {
    if (id !== attempts[0]) continue;
    for (const glob of scope) {
      if (isExclusion(glob) || !tracked.lacksMatchFor(glob)) continue;
      yield `${id}: ${glob} matches no tracked file. That is fine for new files; otherwise correct it.`;
    }
  }
}

function* addedOrders(missions: readonly Mission[]): Generator<string> {
  for (const { id, orderDeps } of missions) {
    for (const rival of orderDeps) {
      yield `${id} overlaps ${rival}, so it now depends on ${rival} and merges after it.`;
    }
  }
}

/** Makes each new build merge after the earlier ones that it overlaps, unless an order exists already. */
function orderOverlaps(missions: readonly Mission[], overlaps: ReadonlyMap<string, string[]>): void {
  const all = new Map(missions.map((mission) => [mission.id, mission]));
  const dependants = dependantsById(missions);
  const rank = (id: string): number => Number(id.slice(1));
  for (const mission of missions) {
    const siblings = siblingsOf(mission);
    const rivals = (overlaps.get(mission.id) ?? []).filter(
      (rival) => all.get(rival)?.base === mission.base && !siblings.includes(rival),
    );
    if (rivals.length === 0) continue;
    const after = reachable(mission.id, (id) => dependants.get(id) ?? []);
    const before = new Set<string>();
    const putBefore = (ids: readonly string[]): void => {
      const waiting = [...ids];
      for (const id of waiting) {
        if (before.has(id)) continue;
        before.add(id);
        for (const dep of all.get(id)?.deps ?? []) if (!before.has(dep)) waiting.push(dep);
      }
    };
    putBefore(mission.deps);
    for (const rival of rivals.sort((a, b) => rank(b) - rank(a))) {
      // To come after one attempt is to come after whichever is chosen.
      const earlier = (all.get(rival)?.attempts ?? [rival]).filter((id) => all.has(id));
      if (before.has(rival) || earlier.some((id) => after.has(id))) continue;
      putBefore(earlier);
      for (const id of earlier) dependants.get(id)?.push(mission.id);
      const added = earlier.filter((id) => !mission.deps.includes(id));
      mission.deps.push(...added);
      mission.orderDeps.push(...added);
    }
  }
}

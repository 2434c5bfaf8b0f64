import type { Mission } from '../model/records';
import { reachable } from './dependencies';
import { isOpen, type MissionDraft, newMission } from './lifecycle';
import type { ScopeIndex } from './overlap';
import { checkGlob, isExclusion } from './scope';

export type PlannedDraft = MissionDraft & { key?: string };

interface Situation {
  existing: readonly Mission[];
  /** Ids are given in order, so every number up to this one names a mission. */
  lastNumber: number;
  scopes: ScopeIndex;
  at: string;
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
  const { existing, lastNumber, scopes, at } = situation;
  const problems: string[] = [];
  const idAt = (index: number): string => `M${lastNumber + index + 1}`;

  const idsByKey = new Map<string, string>();
  drafts.forEach(({ key }, index) => {
    if (key === undefined) return;
    if (idsByKey.has(key.toLowerCase())) problems.push(`missions[${index}].key: ${key} is used twice`);
    idsByKey.set(key.toLowerCase(), idAt(index));
  });
  const resolve = (name: string): string | undefined => {
    const number = Number(/^m([1-9]\d*)$/i.exec(name)?.[1]);
    return (
      idsByKey.get(name.toLowerCase()) ?? (number <= lastNumber + drafts.length ? `M${number}` : undefined)
    );
  };

  const missions = drafts.map((draft, index) => {
    for (const problem of [scopeProblem(draft), ...draft.scope.map(checkGlob)]) {
      if (problem) problems.push(`missions[${index}].scope: ${problem}`);
    }
    for (const name of draft.deps.filter((dep) => !resolve(dep))) {
      problems.push(`missions[${index}].deps: ${name} is neither a mission id nor a key of this plan`);
    }
    const deps = [...new Set(draft.deps.flatMap((name) => resolve(name) ?? []))];
    return newMission(idAt(index), { ...draft, deps }, at);
  });

  const all = new Map([...existing.filter(isOpen), ...missions].map((mission) => [mission.id, mission]));
  missions.forEach(({ id, title }, index) => {
    if (reachable(id, (from) => all.get(from)?.deps ?? []).has(id)) {
      problems.push(`missions[${index}].deps: "${title}" is part of a dependency cycle`);
    }
  });
  if (problems.length > 0) return { missions, warnings: [], problems };

  const unmatched = missions.flatMap(({ id, scope }) =>
    scope
      .filter((glob) => !isExclusion(glob) && !scopes.matchesTrackedFile(glob))
      .map(
        (glob) => `${id}: ${glob} matches no tracked file. That is fine for new files; otherwise correct it.`,
      ),
  );
  return {
    missions,
    warnings: [...unmatched, ...orderOverlaps(all, new Set(missions), scopes)],
    problems,
  };
}

/** Makes each new build merge after the earlier ones that it overlaps, unless an order exists already. */
function orderOverlaps(all: Map<string, Mission>, added: Set<Mission>, scopes: ScopeIndex): string[] {
  const warnings: string[] = [];
  const depsOf = (id: string): string[] => all.get(id)?.deps ?? [];
  const rank = (id: string): number => Number(id.slice(1));
  for (const mission of [...all.values()].filter(({ kind }) => kind === 'build')) {
    const rivals = scopes.claim(mission.id, mission.scope);
    if (!added.has(mission)) continue;
    const before = reachable(mission.id, depsOf);
    const onSameBase = [...rivals].filter((rival) => all.get(rival)?.base === mission.base);
    for (const rival of onSameBase.sort((a, b) => rank(b) - rank(a))) {
      if (before.has(rival)) continue;
      const beforeRival = reachable(rival, depsOf);
      if (beforeRival.has(mission.id)) continue;
      for (const id of beforeRival) before.add(id);
      mission.deps.push(rival);
      mission.orderDeps.push(rival);
      warnings.push(`${mission.id} overlaps ${rival}, so it now depends on ${rival} and merges after it.`);
    }
  }
  return warnings;
}

interface Dependant {
  id: string;
  deps: readonly string[];
}

/** Everything that can be reached from `start`, itself included only through a cycle. */
export function reachable(start: string, next: (id: string) => readonly string[]): Set<string> {
  const found = new Set(next(start));
  for (const id of found) for (const further of next(id)) found.add(further);
  return found;
}

/** Dependencies before their dependants, and otherwise as given. */
export function inDependencyOrder<T extends Dependant>(missions: readonly T[]): T[] {
  const waiting = new Map(missions.map((mission) => [mission.id, mission]));
  const ordered: T[] = [];
  const place = (id: string): void => {
    const mission = waiting.get(id);
    if (!mission) return;
    waiting.delete(id);
    mission.deps.forEach(place);
    ordered.push(mission);
  };
  missions.forEach(({ id }) => place(id));
  return ordered;
}

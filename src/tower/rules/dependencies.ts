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

/** Each mission's id, with the ids of those that depend on it directly. */
export function dependantsById(missions: readonly Dependant[]): Map<string, string[]> {
  const dependants = new Map(missions.map(({ id }): [string, string[]] => [id, []]));
  for (const { id, deps } of missions) for (const dep of deps) dependants.get(dep)?.push(id);
  return dependants;
}

/** The missions that depend on themselves, directly or through others. */
export function inCycles(missions: readonly Dependant[]): Set<string> {
  const dependants = dependantsById(missions);
  const placed = new Set<string>();
  const cyclic = new Set<string>();
  // Kosaraju's algorithm: in this order, what a mission's dependants lead back to is its own cycle.
  for (const { id } of inDependencyOrder(missions).reverse()) {
    if (placed.has(id)) continue;
    const group = reachable(id, (from) => dependants.get(from)?.filter((each) => !placed.has(each)) ?? []);
    for (const member of group) cyclic.add(member);
    for (const member of [id, ...group]) placed.add(member);
  }
  return cyclic;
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

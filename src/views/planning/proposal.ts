import type * as z from 'zod';
import type { missionDrafts } from '../../tower/operations/plan';
import { crewsOf } from '../../tower/rules/attempts';
import { reachable } from '../../tower/rules/dependencies';

export type Draft = z.output<typeof missionDrafts>[number];

/** A mission that does not exist yet, and whether the person wants it. */
export interface Proposed {
  draft: Draft;
  ticked: boolean;
}

const sameName = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

/** The mission of this plan that a dependency names. Any other dependency is on a mission that exists. */
export function namedBy(plan: readonly Proposed[], dep: string): Proposed | undefined {
  return plan.find(({ draft }) => sameName(draft.key, dep));
}

/**
 * Makes the missions name each other by key. A plan may also use the `ids` that its missions would get,
 * but those shift as soon as one of them is left out.
 */
export function linkedByKeys(plan: readonly Proposed[], ids: readonly string[]): Proposed[] {
  const taken = new Set(plan.flatMap(({ draft }) => [draft.key ?? [], draft.deps].flat()));
  const keys = plan.map(({ draft }) => draft.key);
  const newKey = (number: number): string => {
    const key = `mission-${number}`;
    if ([...taken].some((name) => sameName(name, key))) return newKey(number + 1);
    taken.add(key);
    return key;
  };
  // A mission with attempts takes several ids.
  const places = plan.flatMap(({ draft }, at) => crewsOf(draft).map(() => at));
  const byKey = (dep: string): string => {
    const at = namedBy(plan, dep) ? -1 : (places[ids.findIndex((id) => sameName(id, dep))] ?? -1);
    return at < 0 ? dep : (keys[at] ??= newKey(at + 1));
  };
  const deps = plan.map(({ draft }) => draft.deps.map(byKey));
  return plan.map(({ draft, ticked }, at) => ({
    draft: { ...draft, deps: deps[at] ?? [], ...(keys[at] && { key: keys[at] }) },
    ticked,
  }));
}

function prerequisitesOf(plan: readonly Proposed[], { draft }: Proposed): Proposed[] {
  const depsOf = (name: string): string[] => namedBy(plan, name)?.draft.deps ?? [];
  const names = draft.deps.flatMap((dep) => [dep, ...reachable(dep, depsOf)]);
  return names.flatMap((name) => namedBy(plan, name) ?? []);
}

/** The unticked missions that ticked ones need, directly or through others, and those ticked ones. */
export function unmetNeeds(plan: readonly Proposed[]): { missing: Proposed[]; dependants: Proposed[] } {
  const missingFor = (each: Proposed): Proposed[] =>
    each.ticked ? prerequisitesOf(plan, each).filter(({ ticked }) => !ticked) : [];
  const missing = new Set(plan.flatMap(missingFor));
  return {
    missing: plan.filter((each) => missing.has(each)),
    dependants: plan.filter((each) => missingFor(each).length > 0),
  };
}

export function withTicks(
  plan: readonly Proposed[],
  which: readonly Proposed[],
  ticked: boolean,
): Proposed[] {
  return plan.map((each) => (which.includes(each) ? { ...each, ticked } : each));
}

/** The ticked missions. One that waited for an unticked mission waits for what that one waited for. */
export function tickedDrafts(plan: readonly Proposed[]): Draft[] {
  const isKept = (dep: string): boolean => namedBy(plan, dep)?.ticked ?? true;
  const inherited = (dep: string): string[] => (isKept(dep) ? [] : (namedBy(plan, dep)?.draft.deps ?? []));
  return plan
    .filter(({ ticked }) => ticked)
    .map(({ draft }) => {
      const deps = new Set(draft.deps.flatMap((dep) => [dep, ...reachable(dep, inherited)]));
      return { ...draft, deps: [...deps].filter(isKept) };
    });
}

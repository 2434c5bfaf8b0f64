import type { Mission } from '../model/records';
import { type Shape, shapeOf, shapesMeet } from './glob-shapes';
import { itemsOf } from './prefixes';
import { isExclusion, type PathTest, rootOf, scopeTest } from './scope';
import { ShapeIndex } from './shape-index';
import type { TrackedFiles } from './tracked-files';

type Scoped = Pick<Mission, 'id' | 'scope'>;

interface Claim {
  /** The place of its mission among all that are compared. */
  rank: number;
  /** The folders before the first wildcard. */
  root: string;
  shape: Shape;
  /** Whether its mission's scope excludes a path. */
  excludes: PathTest;
}

export interface Surroundings {
  tracked: TrackedFiles;
  shared: readonly string[];
}

/** The steps that one plan may spend on comparing globs. It is a few seconds' work. */
const MOST_STEPS = 20_000_000;
const STEPS_TO_PASS_BY = 0.2;

/**
 * For each added mission, the earlier ones whose scope could cover the same file, now or later. In doubt it says yes,
 * since the cost is only an order of merging. A mission that uses up its share of the steps is such a doubt.
 */
export function findOverlaps(
  existing: readonly Scoped[],
  added: readonly Scoped[],
  { tracked, shared }: Surroundings,
  mostSteps = MOST_STEPS,
): Map<string, string[]> {
  if (added.length === 0) return new Map();
  const missions = [...existing, ...added];
  const isShared = scopeTest(shared);
  const claims = missions.map(({ scope }, rank) => claimsOf(scope, rank, tracked, isShared));
  // Only the added missions are indexed, so two existing ones are never compared.
  const index = new ShapeIndex(claims.slice(existing.length).flat());
  const ranks = added.map((_, place) => existing.length + place).filter((rank) => claims[rank]?.length);
  const rivals = missions.map((): string[] => []);
  missions.forEach(({ id }, rank) => {
    const later = ranks.filter((other) => other > rank);
    for (const other of overlapped(claims[rank] ?? [], later, index, mostSteps / missions.length)) {
      rivals[other]?.push(id);
    }
  });
  return new Map(added.map(({ id }, place) => [id, rivals[existing.length + place] ?? []]));
}

function claimsOf(
  scope: readonly string[],
  rank: number,
  tracked: TrackedFiles,
  isShared: PathTest,
): Claim[] {
  const excludes = scopeTest(scope.filter(isExclusion).map((glob) => glob.slice(1)));
  return [...new Set(scope)]
    .filter((glob) => !isExclusion(glob) && !isShared(glob))
    .map((glob) => {
      const namesFiles = tracked.isFile(glob) || (/[^/]\.\w+$/.test(glob) && !tracked.isFolder(glob));
      return { rank, root: rootOf(glob), shape: shapeOf(glob, namesFiles), excludes };
    });
}

/** Those of the `later` missions that one of these claims collides with. */
function overlapped(claims: Claim[], later: number[], index: ShapeIndex<Claim>, mostSteps: number): number[] {
  const apart = new Set(later);
  let steps = 0;
  const collide = (a: Claim, b: Claim): boolean =>
    shapesMeet(a.shape, b.shape, () => steps++) && !a.excludes(b.root) && !b.excludes(a.root);
  for (const claim of claims) {
    if (apart.size === 0 || steps > mostSteps) return later;
    for (const other of itemsOf(index.candidatesFor(claim.shape, () => steps++))) {
      if ((steps += STEPS_TO_PASS_BY) > mostSteps) return later;
      if (apart.has(other.rank) && collide(claim, other)) apart.delete(other.rank);
    }
  }
  return later.filter((rank) => !apart.has(rank));
}

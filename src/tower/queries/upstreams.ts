import * as z from 'zod';
import { GitError } from '../git/git';
import { branchRef } from '../git/refs';
import { distanceBetween, mayHaveRemote, upstreamName, upstreamOf } from '../git/upstream';
import type { Project } from '../runtime/context';
import { stringField } from './results';

export { describeDrift } from './drift-wording';

export const driftResult = z
  .object({
    base: stringField('The local branch'),
    upstream: stringField('The branch that it follows, such as origin/main'),
    behind: z.int().describe('Commits that only the upstream has. `sync` brings them in'),
    ahead: z.int().describe('Commits that only the base has'),
  })
  .meta({ title: 'Drift', description: 'How a base differs from its upstream, as last fetched' });

export type Drift = z.infer<typeof driftResult>;

/** Those of the bases that differ from their upstreams as last fetched. With no remote it starts no git. */
export async function driftOf({ git, repository }: Project, bases: readonly string[]): Promise<Drift[]> {
  if (bases.length === 0 || !(await mayHaveRemote(repository.commonDir))) return [];
  const measure = async (base: string): Promise<Drift[]> => {
    const upstream = await upstreamOf(git, base);
    if (!upstream?.tip) return [];
    const distance = await distanceBetween(git, branchRef(base), upstream.tip.commit);
    return distance.behind + distance.ahead > 0
      ? [{ base, upstream: upstreamName(upstream), ...distance }]
      : [];
  };
  // A base that is gone is reported by the gates, and must not fail a listing.
  const orNothing = (error: unknown): Drift[] => {
    if (error instanceof GitError) return [];
    throw error;
  };
  return (await Promise.all([...new Set(bases)].map((base) => measure(base).catch(orNothing)))).flat();
}

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { checkoutFacts, readCheckout } from '../gates/checkout-facts';
import { judgeCheckout } from '../gates/judge';
import { type Distance, distanceBetween, upstreamName } from '../git/upstream';
import { moveBase, settleMove } from '../landing/move-base';
import type { Context, Project } from '../runtime/context';
import { underGitLock } from '../runtime/locks';
import { fetchUpstream } from './fetch';

/** `behind` is the count before the sync, so it says how many commits came in. */
export interface Synced extends Distance {
  ok: true;
  base: string;
  upstream: string;
  before: string;
  after: string;
}

/** What a rescue ref and the reflog name in the place of a mission. */
const SYNC = 'sync';

const intentSchema = z.object({ base: z.string(), baseTip: z.string(), target: z.string() });

/** Fetches a base's upstream, and fast-forwards the base to it. */
export async function syncBase(context: Context, base: string): Promise<Synced | Refusal> {
  await context.history.baseTip(base);
  const fetched = await fetchUpstream(context, base);
  const [upstream, target] = [upstreamName(fetched), fetched.tip.commit];
  return underGitLock(context, async (locked) => {
    const { git, history, config } = locked;
    await settleSync(locked);
    const before = (await history.baseTip(base)).commit;
    const distance = await distanceBetween(git, before, target);
    const synced: Synced = { ok: true, base, upstream, before, after: before, ...distance };
    if (distance.behind === 0) return synced;
    if (distance.ahead > 0) return refuse(diverged(synced));

    const [state, changes] = await Promise.all([readCheckout(locked, base), history.changes(before, target)]);
    const blockers = judgeCheckout({ base, checkout: await checkoutFacts(state, changes), config });
    if (blockers.length > 0) return refuse(...blockers);

    const intent = { base, baseTip: before, target };
    await writeAtomic(intentFile(locked), JSON.stringify(intent));
    const moved = await moveBase(locked, { id: SYNC, ...intent }, state.baseIsAt);
    await rm(intentFile(locked));
    return moved.hasMoved ? { ...synced, after: target } : refuse(moved.explain());
  });
}

/** Takes what a sync that was cut short has half written out of the checkout. The caller holds the git lock. */
export async function settleSync(context: Context): Promise<void> {
  const text = await readTextIfPresent(intentFile(context));
  if (text === undefined) return;
  const intent = parseIntent(text);
  if (intent) await settleMove(context, { id: SYNC, ...intent });
  await rm(intentFile(context));
}

/** It exists while the base is being moved. A sync belongs to no mission, so the state has no place for its intent. */
export function intentFile({ repository }: Project): string {
  return join(repository.stateDir, 'sync.json');
}

function parseIntent(text: string): z.infer<typeof intentSchema> | undefined {
  try {
    return intentSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

function diverged({ base, upstream, ahead, behind }: Synced): Blocker {
  return {
    code: 'base-diverged',
    detail: phrase(
      '{0} is {1} ahead of {2} and {3} behind it, so it cannot be fast-forwarded. Nothing was changed.',
      base,
      ahead,
      upstream,
      behind,
    ),
    remedy: [step(phrase('On {0}, run `git merge {1}` or `git rebase {1}`.', base, upstream))],
  };
}

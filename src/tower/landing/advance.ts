import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Blocker } from '../gates/blockers';
import { checkoutFacts, readCheckout } from '../gates/checkout-facts';
import { judgeCheckout } from '../gates/judge';
import { type GitOutcome, waitingForLocks } from '../git/git';
import { hasDiverged, mergeFastForward } from '../git/merge';
import { branchRef } from '../git/refs';
import { pathsOf } from '../git/status';
import type { Context } from '../runtime/context';
import { restoreCheckout } from './checkout';
import { explainFailure } from './merge-outcome';

/** A fast-forward of the base to a commit that was built and judged elsewhere. */
export interface Advance {
  baseTip: string;
  target: string;
}

export async function judgeAdvance(
  context: Context,
  base: string,
  { baseTip, target }: Advance,
): Promise<Blocker[]> {
  const [state, changes] = await Promise.all([
    readCheckout(context, base),
    context.history.changes(baseTip, target),
  ]);
  return judgeCheckout({ base, checkout: await checkoutFacts(state, base, changes) });
}

export function fastForward({ git }: Context, base: string, { target }: Advance): Promise<GitOutcome> {
  return waitingForLocks(() => mergeFastForward(git, { into: base, commit: target }));
}

/** Returns whether the base reached the target. If it did not, this puts the checkout back as it was. */
export async function settleAdvance(
  context: Context,
  id: string,
  base: string,
  { baseTip, target }: Advance,
): Promise<boolean> {
  if (await context.history.contains(branchRef(base), target)) return true;
  await restoreCheckout(
    context,
    id,
    target,
    new Set(pathsOf(await context.history.changes(baseTip, target))),
  );
  return false;
}

export function explainFailedAdvance(outcome: GitOutcome): Blocker {
  return hasDiverged(outcome)
    ? {
        code: 'base-moved',
        detail: phrase('The base moved meanwhile. Nothing was changed.'),
        remedy: [step('Try again.')],
      }
    : explainFailure(outcome);
}

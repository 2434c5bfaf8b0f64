import { listFirstFew } from '../../platform/phrase';
import type { Blocker } from '../gates/blockers';
import { checkoutFacts } from '../gates/checkout-facts';
import { FactFinder, type Facts, recordFacts } from '../gates/facts';
import { isMetByLanding, judge } from '../gates/judge';
import { pathsOf } from '../git/status';
import type { IntentOf } from '../model/records';
import { assertNoIntent } from '../rules/lifecycle';
import { type Context, update, withCurrentConfig } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { readVerdict } from '../store/receipts';
import { closeAsMerged } from '../store/transitions';
import { type Candidate, shapingSettings } from './candidate';
import { baseMoved, cancelled, configChanged, tipMoved } from './failures';
import { moveBase } from './move-base';

/** Candidates for one base, each built on the one before. */
export type Chain = readonly [Candidate, ...Candidate[]];

interface Stopped {
  ok: false;
  /** The first mission of the chain that was refused. */
  id: string;
  blockers: Blocker[];
}

export type Advanced = { ok: true; gitFailed: boolean } | Stopped;

/**
 * Moves a base to the end of a chain, all of it or none. Building and checking took time, so the configuration
 * is read and every gate is judged again first. The caller holds the git lock.
 * `known` saves a second look at git for a lone candidate that was built under that lock, in no time.
 */
export async function advance(
  context: Context,
  base: string,
  chain: Chain,
  known?: Facts,
): Promise<Advanced> {
  const [first] = chain;
  const move = { id: first.id, base, baseTip: first.onto, target: (chain.at(-1) ?? first).commit };
  const judged = await factsAsLanded(await withCurrentConfig(context), chain, known);
  const stopped = await update(context, (ledger): Stopped | undefined => {
    for (const [index, { candidate, facts }] of judged.entries()) {
      const now = { ...facts, ...recordFacts(ledger, candidate.id) };
      const blockers = context.signal.aborted
        ? [cancelled(candidate.id)]
        : judgeCandidate(now, base, chain, index);
      if (blockers.length > 0) return { ok: false, id: candidate.id, blockers };
      assertNoIntent(now.mission);
    }
    for (const { id, tip, onto, commit, regenerated } of chain) {
      if (regenerated.length > 0) {
        ledger.log(ledger.mission(id), `made again after a conflict: ${listFirstFew(regenerated)}`);
      }
      const { baseTip, target } = move;
      const intent: IntentOf<'batch'> = {
        kind: 'batch',
        baseTip,
        target,
        commit,
        landed: { before: onto, after: commit },
      };
      Object.assign(ledger.mission(id), { intent, ownTip: tip });
    }
    return undefined;
  });
  if (stopped) return stopped;

  for (const { id } of chain) context.progress(`${id}: merging`);
  const moved = await moveBase(context, move, judged[0]?.facts.checkout.baseIsAt);
  await update(context, (ledger) => recordAdvance(ledger, move.target, moved.hasMoved));
  return moved.hasMoved
    ? { ok: true, gitFailed: moved.gitFailed }
    : { ok: false, id: first.id, blockers: [moved.explain()] };
}

/** Ends the intents of the missions that were on their way to this target. */
export function recordAdvance(ledger: Ledger, target: string, hasMoved: boolean): void {
  for (const mission of ledger.openMissions) {
    const { intent } = mission;
    if (intent?.kind !== 'batch' || intent.target !== target) continue;
    delete mission.intent;
    if (hasMoved) closeAsMerged(ledger, mission, intent.commit, intent.landed);
    else ledger.log(mission, 'the merge did not go through');
  }
}

/** The missions before it in a chain land with it, so they do not hold it up. */
export function afterThose<T extends Facts>(facts: T, earlier: readonly { id: string }[]): T {
  const isStillOpen = (dep: string): boolean => !earlier.some(({ id }) => id === dep);
  return {
    ...facts,
    openDeps: facts.openDeps.filter(isStillOpen),
    overlapping: facts.overlapping.filter(isStillOpen),
  };
}

/** Each mission's facts, with what its candidate changes in place of what its branch does. */
async function factsAsLanded(
  context: Context,
  chain: Chain,
  known?: Facts,
): Promise<{ candidate: Candidate; facts: Facts }[]> {
  const { config } = context;
  const checks = await readVerdict(context, (chain.at(-1) ?? chain[0]).tree);
  if (known) return [{ candidate: chain[0], facts: { ...known, checks, config } }];

  const ledger = await context.store.read();
  const finder = new FactFinder(
    context,
    ledger,
    chain.map(({ id }) => ledger.mission(id)),
  );
  const judged = chain.map(async (candidate) => {
    const facts = await finder.factsOf(candidate.id);
    const checkout = await checkoutFacts(await finder.checkoutOf(facts.base), candidate.changes);
    const changedFiles = [...new Set([...(facts.branch?.changedFiles ?? []), ...pathsOf(candidate.changes)])];
    return {
      candidate,
      facts: { ...facts, checkout, checks, branch: facts.branch && { ...facts.branch, changedFiles } },
    };
  });
  return Promise.all(judged);
}

function judgeCandidate(facts: Facts, base: string, chain: Chain, index: number): Blocker[] {
  const { id, tip, settings } = chain[index] ?? chain[0];
  // The candidate holds the base, however far behind the branch is.
  const blockers = judge(afterThose(facts, chain.slice(0, index))).filter(
    ({ code }) => code !== 'stale-base',
  );
  if (facts.base !== base || facts.baseTip !== chain[0].onto) return [baseMoved()];
  const lasting = blockers.filter((blocker) => !isMetByLanding(blocker));
  if (lasting.length > 0) return lasting;
  if (facts.branch && facts.branch.tip !== tip) return [tipMoved(id, tip, facts.branch.tip)];
  return shapingSettings(facts.config) === settings ? blockers : [configChanged()];
}

import { messageOf } from '../../platform/errors';
import { Blame } from '../checks/blame';
import { checkCommit, type CheckOutcome, describePass } from '../checks/check-commit';
import { asBlocker, type Blocker, refuse } from '../gates/blockers';
import { longestPassingPrefix } from '../rules/bisect';
import { type Context, update, withCurrentConfig } from '../runtime/context';
import { underGitLock } from '../runtime/locks';
import { advance, type Chain } from './advance';
import type { Candidate } from './candidate';
import { buildChain, type LandRequest } from './chain';
import { baseMoved, cancelled, tipMoved } from './failures';
import { setAside } from './set-aside';

export interface Landing {
  landed: string[];
  failed: { missionId: string; blockers: Blocker[] }[];
  /** The checks that passed only on a retry. */
  flaky: string[];
  /** The lockfiles that conflicted, and that Tower made again. */
  regenerated: string[];
}

/** Something changed while a candidate was built and checked, and a new one may well land. */
const OUTDATED: readonly Blocker['code'][] = ['base-moved', 'tip-moved', 'config-changed', 'checks-missing'];
const MOST_REBUILDS = 3;

/** Lands missions in rounds. Each round builds a chain, checks it, and lands as much of it as passes. */
export class Queue {
  private waiting: string[];
  private readonly landed: string[] = [];
  private readonly failed = new Map<string, Blocker[]>();
  private readonly flaky = new Set<string>();
  private readonly regenerated = new Set<string>();
  /** Those that were refused behind other missions. Only a refusal on the real base is final. */
  private readonly alone = new Set<string>();
  private readonly rebuilds = new Map<string, number>();
  private readonly blame = new Blame();
  /** How many had landed when a base was first found failing. */
  private baseFailedAfter?: number;

  constructor(
    private readonly context: Context,
    private readonly ids: readonly string[],
    private request: LandRequest,
  ) {
    this.waiting = [...ids];
  }

  async run(): Promise<Landing> {
    await this.drain();
    // A mission that landed on a failing base has repaired it, so those that it had stopped get their turn.
    if (this.landed.length > (this.baseFailedAfter ?? Infinity) && !this.context.signal.aborted) {
      const wasHeldUp = ({ code }: Blocker): boolean => code === 'base-failing' || code === 'deps-unmerged';
      this.waiting = this.ids.filter((id) => this.failed.get(id)?.some(wasHeldUp));
      for (const id of this.waiting) this.failed.delete(id);
      await this.expectOwnRebases();
      await this.drain();
    }
    const failed = this.ids.flatMap((missionId) => {
      const blockers = this.failed.get(missionId);
      return blockers ? [{ missionId, blockers }] : [];
    });
    return { landed: this.landed, failed, flaky: [...this.flaky], regenerated: [...this.regenerated] };
  }

  private async drain(): Promise<void> {
    for (let [first] = this.waiting; first !== undefined; [first] = this.waiting) {
      if (this.context.signal.aborted) this.fail(first, [cancelled(first)]);
      else await this.round().catch((error: unknown) => this.failRound(first, error));
    }
  }

  /** If the round's first mission has landed, the next round meets the error again, and with the right mission. */
  private failRound(first: string, error: unknown): void {
    if (this.waiting.includes(first)) this.fail(first, [asBlocker(error)]);
    else this.context.log(messageOf(error));
  }

  /** Setting a mission aside has rebased it, which changes nothing of the work that the caller was shown. */
  private async expectOwnRebases(): Promise<void> {
    const ledger = await this.context.store.read();
    const tips = Object.entries(this.request.expectedTips ?? {}).map(([id, tip]): [string, string] => {
      const last = ledger.findMission(id)?.rebases.at(-1);
      return [id, last?.from.startsWith(tip) ? last.to : tip];
    });
    this.request = { ...this.request, expectedTips: Object.fromEntries(tips) };
  }

  /** Settles at least the first waiting mission, or counts a rebuild against it. */
  private async round(): Promise<void> {
    const context = await withCurrentConfig(this.context);
    const { config } = context;
    const hasChecks = config['checks.commands'].length > 0;
    // On a failing base every prefix fails, and a bisection would only cost more.
    const isBatch = hasChecks && config['checks.batch'] && this.baseFailedAfter === undefined;
    const longest = isBatch ? Infinity : hasChecks ? config['checks.parallel'] : 1;
    const { waiting: ids, alone } = this;
    const { base, chain, closed, refused } = await buildChain(context, {
      ...this.request,
      ids,
      longest,
      alone,
    });

    this.succeed(closed);
    for (const [id, { blockers }] of refused) {
      if (chain.length > 0) alone.add(id);
      else await this.refuse(context, id, blockers);
    }
    if (chain.length > 0) {
      await (isBatch ? this.landTogether(context, base, chain) : this.landInTurn(context, base, chain));
    }
  }

  /** Checks every candidate at once, and lands each as soon as it and those before it have passed. */
  private async landInTurn(context: Context, base: string, chain: readonly Candidate[]): Promise<void> {
    const unneeded = new AbortController();
    const speculative = { ...context, signal: AbortSignal.any([context.signal, unneeded.signal]) };
    const runs = chain.map((candidate) => ({ candidate, outcome: this.check(speculative, candidate) }));
    try {
      for (const { candidate, outcome } of runs) {
        const result = await outcome;
        if (result.ok && (await this.advance(context, base, [candidate]))) continue;
        unneeded.abort();
        if (!result.ok) await this.refuseForChecks(context, base, candidate, result);
        return;
      }
    } finally {
      unneeded.abort();
      await Promise.all(runs.map(({ outcome }) => outcome));
    }
  }

  /** Checks the end of the chain. If that fails, it finds the mission at fault, and lands those before it. */
  private async landTogether(context: Context, base: string, chain: readonly Candidate[]): Promise<void> {
    const outcomes = new Map<number, CheckOutcome>();
    const passing = await longestPassingPrefix(
      chain,
      context.config['checks.parallel'],
      async (last, length) => {
        const workedIn = chain
          .slice(0, length)
          .reverse()
          .flatMap((candidate) => candidate.workedIn);
        const outcome = await this.check(context, { ...last, workedIn });
        outcomes.set(length, outcome);
        return outcome.ok;
      },
    );
    const [first, ...rest] = chain.slice(0, passing);
    if (first && !(await this.advance(context, base, [first, ...rest]))) return;
    const [culprit, outcome] = [chain[passing], outcomes.get(passing + 1)];
    if (culprit && outcome && !outcome.ok) await this.refuseForChecks(context, base, culprit, outcome);
  }

  private async check(context: Context, candidate: Candidate): Promise<CheckOutcome> {
    try {
      const outcome = await checkCommit(context, candidate);
      if (!outcome.ok || outcome.cached) return outcome;
      for (const command of outcome.flaky) this.flaky.add(command);
      await update(context, (ledger) => ledger.log(ledger.mission(candidate.id), describePass(outcome)));
      return outcome;
    } catch (error) {
      return refuse(asBlocker(error));
    }
  }

  /** Returns whether the chain landed. */
  private async advance(context: Context, base: string, chain: Chain): Promise<boolean> {
    const result = await underGitLock(context, (locked) => advance(locked, base, chain));
    if (result.ok) {
      this.succeed(chain.map(({ id }) => id));
      for (const file of chain.flatMap(({ regenerated }) => regenerated)) this.regenerated.add(file);
      return true;
    }
    const { id, blockers } = result;
    if (id === chain[0].id) await this.rebuildOrRefuse(context, id, blockers);
    else this.alone.add(id);
    return false;
  }

  private async rebuildOrRefuse(context: Context, id: string, blockers: Blocker[]): Promise<void> {
    const rebuilds = this.rebuilds.get(id) ?? 0;
    const isOutdated = blockers.every(({ code }) => OUTDATED.includes(code));
    if (isOutdated && rebuilds < MOST_REBUILDS) this.rebuilds.set(id, rebuilds + 1);
    else await this.refuse(context, id, blockers);
  }

  /** All that came before the candidate has landed, so what it was built on is the base. */
  private async refuseForChecks(
    context: Context,
    name: string,
    candidate: Candidate,
    outcome: Exclude<CheckOutcome, { ok: true }>,
  ): Promise<void> {
    const { id, tip, onto } = candidate;
    const branch = (await context.store.read()).mission(id).worktree?.branch ?? '';
    const now = await context.history.tips([name, branch]);
    const [base, currentTip] = [now.get(name), now.get(branch)?.commit ?? tip];
    // A failure says nothing of a branch or a base that has changed since.
    if (base?.commit !== onto) return this.rebuildOrRefuse(context, id, [baseMoved()]);
    if (currentTip !== tip) return this.rebuildOrRefuse(context, id, [tipMoved(id, tip, currentTip)]);

    const blockers = await this.blame.blockersFor(context, candidate, outcome, { name, ...base });
    if (blockers.some(({ code }) => code === 'base-failing')) this.baseFailedAfter ??= this.landed.length;
    await this.refuse(context, id, blockers);
  }

  /** After a cancellation nobody is blamed, since the base may not have been tried. */
  private async refuse(context: Context, id: string, blockers: Blocker[]): Promise<void> {
    this.fail(id, context.signal.aborted ? [cancelled(id)] : await setAside(context, id, blockers));
  }

  private succeed(ids: readonly string[]): void {
    this.landed.push(...ids);
    this.waiting = this.waiting.filter((id) => !ids.includes(id));
  }

  private fail(id: string, blockers: Blocker[]): void {
    this.failed.set(id, blockers);
    this.waiting = this.waiting.filter((other) => other !== id);
  }
}

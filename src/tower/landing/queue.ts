import { Blame } from '../checks/blame';
import { checkCommit, type CheckOutcome } from '../checks/check-commit';
import { asBlocker, type Blocker, refuse } from '../gates/blockers';
import { treeOf } from '../git/commits';
import { longestPassingPrefix } from '../rules/bisect';
import { type Context, update, withCurrentConfig } from '../runtime/context';
import { underGitLock } from '../runtime/locks';
import { advance, type Chain } from './advance';
import type { Candidate } from './candidate';
import { buildChain, type LandRequest } from './chain';
import { cancelled } from './failures';
import { setAside } from './set-aside';

export interface Landing {
  landed: string[];
  failed: { missionId: string; blockers: Blocker[] }[];
  /** The checks that passed only on a retry. */
  flaky: string[];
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
  /** Those that were refused behind other missions. Only a refusal on the real base is final. */
  private readonly alone = new Set<string>();
  private readonly rebuilds = new Map<string, number>();
  private readonly blame = new Blame();
  /** How many had landed when a base was first found failing. */
  private baseFailedAfter?: number;

  constructor(
    private readonly context: Context,
    private readonly ids: readonly string[],
    private readonly request: LandRequest,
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
      await this.drain();
    }
    const failed = this.ids.flatMap((missionId) => {
      const blockers = this.failed.get(missionId);
      return blockers ? [{ missionId, blockers }] : [];
    });
    return { landed: this.landed, failed, flaky: [...this.flaky] };
  }

  private async drain(): Promise<void> {
    for (let [first] = this.waiting; first !== undefined; [first] = this.waiting) {
      if (this.context.signal.aborted) this.fail(first, [cancelled(first)]);
      else await this.round().catch((error: unknown) => this.fail(this.waiting[0], [asBlocker(error)]));
    }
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
      chain.length,
      context.config['checks.parallel'],
      async (length) => {
        const prefix = chain.slice(0, length).reverse();
        const workedIn = prefix.flatMap((candidate) => candidate.workedIn);
        const outcome = prefix[0] ? await this.check(context, { ...prefix[0], workedIn }) : refuse();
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
      const text = ['checks passed', ...outcome.flaky.map((command) => `flaky: ${command}`)].join('; ');
      await update(context, (ledger) => ledger.log(ledger.mission(candidate.id), text));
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
      return true;
    }
    const { id, blockers } = result;
    const rebuilds = this.rebuilds.get(id) ?? 0;
    if (id !== chain[0].id) this.alone.add(id);
    else if (rebuilds < MOST_REBUILDS && blockers.every(({ code }) => OUTDATED.includes(code))) {
      this.rebuilds.set(id, rebuilds + 1);
    } else await this.refuse(context, id, blockers);
    return false;
  }

  /** All that came before the candidate has landed, so what it was built on is the base. */
  private async refuseForChecks(
    context: Context,
    name: string,
    candidate: Candidate,
    outcome: Exclude<CheckOutcome, { ok: true }>,
  ): Promise<void> {
    const base = { name, commit: candidate.onto, tree: await treeOf(context.git, candidate.onto) };
    const blockers = await this.blame.blockersFor(context, candidate, outcome, base);
    if (blockers.some(({ code }) => code === 'base-failing')) this.baseFailedAfter ??= this.landed.length;
    await this.refuse(context, candidate.id, blockers);
  }

  /** After a cancellation nobody is blamed, since the base may not have been tried. */
  private async refuse(context: Context, id: string, blockers: Blocker[]): Promise<void> {
    this.fail(id, context.signal.aborted ? [cancelled(id)] : await setAside(context, id, blockers));
  }

  private succeed(ids: readonly string[]): void {
    this.landed.push(...ids);
    this.waiting = this.waiting.filter((id) => !ids.includes(id));
  }

  private fail(id: string | undefined, blockers: Blocker[]): void {
    if (id !== undefined) this.failed.set(id, blockers);
    this.waiting = this.waiting.filter((other) => other !== id);
  }
}

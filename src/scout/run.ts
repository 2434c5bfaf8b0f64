import { randomUUID } from 'node:crypto';
import type { Need } from '../platform/errors';
import type { Attempt } from './attempt/attempt';
import type { Launcher, RunPlan } from './attempt/plan';
import type { Ending } from './attempt/turn';
import type { Cards } from './cards';
import { cannotWrite } from './folder/cannot-write';
import type { Release } from './folder/probe-folder';
import type { Goal } from './goals/goal';
import { NOTICES } from './messages';
import { warningAbout } from './settings';
import { addToTotals, NO_TOTALS, outcomeOf, type Totals } from './tally';
import type { Comparison, PauseCause, ScoutConfig } from './wire';

const FAILURES_TO_PAUSE = 3;

type Phase = { is: 'running'; release: Release } | { is: 'paused'; by: PauseCause } | { is: 'stopped' };

export interface RunSetup {
  config: ScoutConfig;
  plan: RunPlan;
  goal: Goal;
  expectedTokens: number;
}

/** The pump: it keeps probes in flight until its goal, a cap, the breaker or a person says otherwise. */
export class Run {
  readonly config: ScoutConfig;
  readonly plan: RunPlan;
  readonly goal: Goal;
  readonly expectedTokens: number;
  launched = 0;
  tokens = 0;
  lastError?: { error: string; needs?: Need };
  private phase: Phase = { is: 'stopped' };
  private failuresInARow = 0;
  private readonly attempts = new Set<Attempt>();
  /** The catches since it was last started or resumed. */
  private readonly matches = new Set<Attempt>();
  private totalsWithoutCards = NO_TOTALS;

  constructor(
    setup: RunSetup,
    private readonly cards: Cards,
  ) {
    this.config = setup.config;
    this.plan = setup.plan;
    this.goal = setup.goal;
    this.expectedTokens = setup.expectedTokens;
  }

  get isRunning(): boolean {
    return this.phase.is === 'running';
  }

  get pausedBy(): PauseCause | null {
    return this.phase.is === 'paused' ? this.phase.by : null;
  }

  get canGoOn(): boolean {
    return this.phase.is !== 'stopped' && this.pausedBy !== 'cap';
  }

  summary(): { totals: Totals; comparison: Comparison | null; warning: string | null } {
    const cards = [...this.attempts].map((attempt) => attempt.view());
    const totals = cards.reduce((sum, card) => addToTotals(sum, card), this.totalsWithoutCards);
    const isOver = !this.isRunning && this.samplesOwed === 0;
    return {
      totals,
      comparison: this.goal.compare(cards, totals, isOver),
      warning: (isOver && !this.canGoOn ? this.goal.shortfall : null) ?? warningAbout(this.plan.model),
    };
  }

  /** Takes over a claim on the folder, and gives it up when it stops launching. */
  proceed(release: Release): void {
    this.enter({ is: 'running', release });
    this.failuresInARow = 0;
    this.lastError = undefined;
    this.matches.clear();
    this.pump();
  }

  /** A pause at a catch ends by itself if the catch is withdrawn, so any other cause replaces it. */
  pause(by: PauseCause): void {
    if (this.isRunning || this.pausedBy === 'match') this.enter({ is: 'paused', by });
  }

  /** It can never go on, but its live probes do. */
  end(): void {
    this.enter({ is: 'stopped' });
  }

  stop(): void {
    this.end();
    for (const attempt of this.attempts) if (attempt.isProbing) attempt.stop();
  }

  /** Probes of an earlier run that are still in flight take up places too. */
  pump(): void {
    const inFlight = (): number => this.cards.all.filter(({ isProbing }) => isProbing).length;
    while (this.isRunning) {
      if (this.goal.isReached(this.launched)) this.pause('cap');
      else if (inFlight() < this.config.concurrency && this.goal.wantsAnother(this.samplesOwed)) {
        this.launch();
      } else return;
    }
  }

  forget(attempt: Attempt): void {
    if (!this.attempts.delete(attempt)) return;
    const card = attempt.view();
    // Clear can take a card before its fade has ended.
    const outcome = card.status === 'pending-discard' ? 'discarded' : outcomeOf(card);
    this.totalsWithoutCards = addToTotals(this.totalsWithoutCards, card, outcome);
  }

  private get samplesOwed(): number {
    return [...this.attempts].filter(({ assessment }) => assessment.owesSample).length;
  }

  private launch(): void {
    const attempt = this.cards.add({ ...this.plan, id: `scout-${randomUUID()}` });
    this.attempts.add(attempt);
    this.launched++;
    const launcher: Launcher = {
      onSpend: (tokens) => this.onSpend(tokens),
      onMatch: (isMatch) => (isMatch ? this.onMatch(attempt) : this.onWithdrawal(attempt)),
      onEnd: (ending, isEmpty) => this.onEnd(ending, isEmpty),
    };
    if (this.goal.wantsSample(this.launched)) launcher.onSample = (text) => this.onSample(attempt, text);
    attempt.launch(this.config.prompt, launcher);
  }

  private onSpend(tokens: number): void {
    this.tokens += tokens;
    if (this.tokens < (this.config.maxTokens ?? Infinity)) return;
    this.lastError = { error: NOTICES.tokenLimit };
    this.stop();
  }

  private onMatch(attempt: Attempt): void {
    this.matches.add(attempt);
    if (this.config.autoPauseOnMatch) this.pause('match');
  }

  private onWithdrawal(attempt: Attempt): void {
    this.matches.delete(attempt);
    if (this.pausedBy !== 'match' || this.matches.size > 0) return;
    // The probe is live, so this window still has the folder.
    this.enter({ is: 'running', release: this.plan.folder.claimNow() });
    this.pump();
  }

  private onSample({ plan }: Attempt, text: string): void {
    this.goal.addSample(plan.id, text).catch((error: unknown) => {
      this.lastError = { error: cannotWrite(plan.folder.path, error).message };
      this.pause('failures');
      this.cards.placeFreed.emit();
    });
  }

  private onEnd(ending: Ending, isEmpty: boolean): void {
    const failure = ending.as === 'failed' ? ending : isEmpty ? { error: NOTICES.emptyProbes } : undefined;
    this.failuresInARow = failure ? this.failuresInARow + 1 : 0;
    if (this.failuresInARow >= FAILURES_TO_PAUSE) {
      this.lastError = failure;
      this.pause('failures');
    }
    this.cards.placeFreed.emit();
  }

  private enter(phase: Phase): void {
    if (this.phase.is === 'running') this.phase.release();
    this.phase = phase;
  }
}

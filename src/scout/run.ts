import { randomUUID } from 'node:crypto';
import type { Need } from '../platform/errors';
import type { Attempt, AttemptPlan, Launcher } from './attempt/attempt';
import type { Ending } from './attempt/turn';
import type { Cards } from './cards';
import type { Release } from './folder/probe-folder';
import { NOTICES } from './messages';
import { addScore, NO_SCORES, type Scores } from './tally';
import type { PauseCause, ScoutConfig } from './wire';

const FAILURES_TO_PAUSE = 3;

type Phase = { is: 'running'; release: Release } | { is: 'paused'; by: PauseCause } | { is: 'stopped' };

/** The pump: it keeps probes in flight until a cap, the breaker or a person says otherwise. */
export class Run implements Launcher {
  launched = 0;
  tokens = 0;
  lastError?: { error: string; needs?: Need };
  private phase: Phase = { is: 'stopped' };
  private failuresInARow = 0;
  private readonly attempts = new Set<Attempt>();
  private scoresWithoutCards = NO_SCORES;

  constructor(
    readonly config: ScoutConfig,
    readonly plan: Omit<AttemptPlan, 'id' | 'number'>,
    private readonly cards: Cards,
  ) {}

  get isRunning(): boolean {
    return this.phase.is === 'running';
  }

  get pausedBy(): PauseCause | null {
    return this.phase.is === 'paused' ? this.phase.by : null;
  }

  get scores(): Scores {
    return [...this.attempts].map((attempt) => attempt.view()).reduce(addScore, this.scoresWithoutCards);
  }

  /** Takes over a claim on the folder, and gives it up when it stops launching. */
  proceed(release: Release): void {
    this.enter({ is: 'running', release });
    this.failuresInARow = 0;
    this.lastError = undefined;
    this.pump();
  }

  pause(by: PauseCause): void {
    if (this.isRunning) this.enter({ is: 'paused', by });
  }

  stop(): void {
    this.enter({ is: 'stopped' });
    for (const attempt of this.attempts) if (attempt.isProbing) attempt.stop();
  }

  /** Probes of an earlier run that are still in flight take up places too. */
  pump(): void {
    const inFlight = (): number => this.cards.all.filter(({ isProbing }) => isProbing).length;
    while (this.isRunning && inFlight() < this.config.concurrency) {
      const attempt = this.cards.add({ ...this.plan, id: `scout-${randomUUID()}` });
      this.attempts.add(attempt);
      this.launched++;
      attempt.launch(this.config.prompt, this);
      if (this.launched >= this.config.maxProbes) this.pause('cap');
    }
  }

  forget(attempt: Attempt): void {
    if (!this.attempts.delete(attempt)) return;
    this.scoresWithoutCards = addScore(this.scoresWithoutCards, attempt.view());
  }

  onSpend(tokens: number): void {
    this.tokens += tokens;
    if (this.tokens < (this.config.maxTokens ?? Infinity)) return;
    this.lastError = { error: NOTICES.tokenLimit };
    this.stop();
  }

  onMatch(): void {
    if (this.config.autoPauseOnMatch) this.pause('match');
  }

  onEnd(ending: Ending): void {
    this.failuresInARow = ending.as === 'failed' ? this.failuresInARow + 1 : 0;
    if (ending.as === 'failed' && this.failuresInARow >= FAILURES_TO_PAUSE) {
      this.lastError = ending;
      this.pause('failures');
    }
    this.cards.placeFreed.emit();
  }

  private enter(phase: Phase): void {
    if (this.phase.is === 'running') this.phase.release();
    this.phase = phase;
  }
}

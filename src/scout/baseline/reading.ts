import type { Findings, Reading } from '../detector';
import type { Hit, Judgement } from '../wire';
import { type Decision, decide, type Rule } from './decision';
import { openingOf, writtenOpening } from './opening';

/** What a reading asks of its baseline. */
export interface Scorer {
  z(opening: readonly string[]): number;
  explain(text: string): Hit[];
}

const HALF_CHARACTER = /[\ud800-\udbff]$/;

/** Judges one stream. It looks only at fixed lengths, so where the chunks were cut makes no difference. */
export class BaselineReading implements Reading {
  judgement?: Judgement;
  private text = '';
  private decision: Decision = { read: 0 };
  private hits?: Hit[];
  private readonly zByLength = new Map<number, number>();

  constructor(
    private readonly rule: Rule,
    private readonly scorer: Scorer,
  ) {}

  get findings(): Findings {
    const { z, read, isKept } = this.decision;
    if (z === undefined) return { score: null, hits: [], read };
    const hits = isKept ? (this.hits ??= this.scorer.explain(this.text)) : [];
    return { score: 1 / (1 + Math.exp(this.rule.keepFrom - z)), hits, z, read };
  }

  push(text: string): void {
    if (this.judgement) return;
    this.text = writtenOpening((this.text + text).trimStart());
    this.judge(this.text.replace(HALF_CHARACTER, ''), false);
  }

  answerBegins(): void {
    if (!this.judgement && this.text !== '') this.judge(this.text, true);
  }

  finish(): Judgement {
    this.answerBegins();
    return (this.judgement ??= { verdict: 'unknown', reason: 'empty' });
  }

  private judge(text: string, hasEnded: boolean): void {
    const opening = openingOf(text);
    this.decision = decide(this.rule, { length: opening.length, hasEnded }, (length) => {
      const z = this.zByLength.get(length) ?? this.scorer.z(opening.slice(0, length));
      this.zByLength.set(length, z);
      return z;
    });
    const { isKept } = this.decision;
    if (isKept !== undefined) this.judgement = { verdict: isKept ? 'rollout' : 'old', reason: 'score' };
  }
}

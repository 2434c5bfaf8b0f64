import type { Findings, Reading } from '../detector';
import type { Hit, Judgement } from '../wire';
import { openingOf, READ_CHARS, writtenOpening } from './opening';

/** A length at which a probe is looked at, and the z that it needs there. The last is at `READ_CHARS`. */
export interface Stage {
  length: number;
  needs: number;
  z(text: string): number;
}

const HALF_CHARACTER = /[\ud800-\udbff]$/;

/** Judges one stream. It looks only at fixed lengths, so where the chunks were cut makes no difference. */
export class BaselineReading implements Reading {
  judgement?: Judgement;
  private text = '';
  private looks = 0;
  private z?: number;
  private length = 0;
  private hits: Hit[] = [];

  constructor(
    private readonly stages: readonly Stage[],
    private readonly threshold: number,
    private readonly explain: (text: string) => Hit[],
  ) {}

  get isFinal(): boolean {
    return this.judgement !== undefined;
  }

  get findings(): Findings {
    const { z, hits, length: read } = this;
    if (z === undefined) return { score: null, hits, read };
    return { score: 1 / (1 + Math.exp(this.threshold - z)), hits, z, read };
  }

  push(text: string): void {
    if (this.judgement) return;
    this.text = writtenOpening((this.text + text).trimStart());
    const opening = openingOf(this.text.replace(HALF_CHARACTER, ''));
    this.length = opening.length;
    for (const stage of this.stages.slice(this.looks)) {
      if (opening.length < stage.length || this.look(stage, opening)) return;
    }
  }

  answerBegins(): void {
    if (this.text !== '') this.finish();
  }

  finish(): Judgement {
    const last = this.stages.at(-1);
    if (!this.judgement && last && this.text !== '') this.look(last, openingOf(this.text));
    return (this.judgement ??= { verdict: 'unknown', reason: 'empty' });
  }

  /** Returns whether there is now a verdict. */
  private look(stage: Stage, opening: readonly string[]): boolean {
    const seen = opening.slice(0, stage.length);
    this.looks++;
    this.z = stage.z(seen.join(''));
    if (this.z >= stage.needs && stage.length < READ_CHARS) return false;
    const isKept = this.z >= stage.needs;
    this.judgement = { verdict: isKept ? 'rollout' : 'old', reason: 'score' };
    this.length = seen.length;
    if (isKept) this.hits = this.explain(this.text);
    return true;
  }
}

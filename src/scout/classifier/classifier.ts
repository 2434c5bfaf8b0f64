import type { Classification, Hit, Judgement } from '../wire';
import { EnvelopeFilter } from './envelope';
import { type Evidence, EvidenceReader } from './evidence';
import { Pace, type Timing, UNTIMED } from './pace';
import { Phrases } from './phrases';
import { DEFAULT_PROFILE } from './profile';
import { DEFAULT_THRESHOLDS, judge, scoreOf, type Thresholds } from './rules';

export interface Criteria {
  phrases: Phrases;
  thresholds: Thresholds;
}

export const DEFAULT_CRITERIA: Criteria = {
  phrases: new Phrases(DEFAULT_PROFILE),
  thresholds: DEFAULT_THRESHOLDS,
};

/** Judges one stream of reasoning. `old` is final, and only `old` overturns `rollout`. */
export class Classifier {
  private readonly envelope = new EnvelopeFilter();
  private readonly reader: EvidenceReader;
  private pace?: Pace;
  private judged?: Judgement;

  constructor(private readonly criteria: Criteria = DEFAULT_CRITERIA) {
    this.reader = new EvidenceReader(criteria.phrases);
  }

  /** Turns the timing rules on. From here, give each chunk its time of arrival. */
  startTiming(promptedAt: number): void {
    this.pace = new Pace(promptedAt);
  }

  /** Returns the part of the chunk that is reasoning. */
  push(chunk: string, now = 0): string {
    const text = this.envelope.push(chunk);
    if (text === '') return text;
    this.pace?.record(now, this.evidence.characters);
    this.reader.push(text);
    this.rejudge();
    return text;
  }

  /** Reads a last chunk, if there is one, and gives the verdict of a stream that ended normally. */
  finish(lastChunk = ''): Judgement {
    this.reader.push(this.envelope.push(lastChunk) + this.envelope.finish());
    this.reader.finish();
    if (this.evidence.paragraphs === 0) return (this.judged = { verdict: 'unknown', reason: 'empty' });
    this.rejudge();
    return (this.judged ??= { verdict: 'old', reason: 'ended' });
  }

  get judgement(): Judgement | undefined {
    return this.judged;
  }

  get evidence(): Evidence {
    return this.reader.evidence;
  }

  get hits(): Hit[] {
    return this.reader.hits;
  }

  get score(): number {
    return scoreOf(this.evidence, this.timing);
  }

  private get timing(): Timing {
    return this.pace?.timing ?? UNTIMED;
  }

  private rejudge(): void {
    if (this.judged?.verdict === 'old') return;
    const next = judge(this.evidence, this.timing, this.criteria.thresholds);
    if (!this.judged || next?.verdict === 'old') this.judged = next;
  }
}

/** Judges a text once, whole and without timing. */
export function classifyText(text: string, criteria: Criteria = DEFAULT_CRITERIA): Classification {
  const classifier = new Classifier(criteria);
  const judgement = classifier.finish(text);
  const { positive, negative, paragraphs } = classifier.evidence;
  return { ...judgement, score: classifier.score, positive, negative, paragraphs };
}

import type { Detector, Findings, Reading } from '../detector';
import type { Classification, Judgement } from '../wire';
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

export function phraseDetector(criteria: Criteria): Detector {
  return {
    read: (promptedAt) => new Classifier(criteria, promptedAt),
    highlight: (text) => criteria.phrases.highlight(text),
  };
}

/** Judges one stream of reasoning by its phrases. */
export class Classifier implements Reading {
  judgement?: Judgement;
  private readonly reader: EvidenceReader;
  private readonly pace?: Pace;

  constructor(
    private readonly criteria: Criteria = DEFAULT_CRITERIA,
    promptedAt?: number,
  ) {
    this.reader = new EvidenceReader(criteria.phrases);
    if (promptedAt !== undefined) this.pace = new Pace(promptedAt);
  }

  get evidence(): Evidence {
    return this.reader.evidence;
  }

  get score(): number {
    return scoreOf(this.evidence, this.timing);
  }

  get findings(): Findings {
    return { score: this.evidence.characters > 0 ? this.score : null, hits: this.reader.hits };
  }

  push(text: string, now = 0): void {
    this.pace?.record(now, this.evidence.characters);
    this.reader.push(text);
    this.rejudge();
  }

  answerBegins(): void {
    // A later paragraph of reasoning may still vote, so the phrases wait for the end of the turn.
  }

  /** `rest` is read with no verdict in between, so that a text given whole is judged once. */
  finish(rest = ''): Judgement {
    this.reader.push(rest);
    this.reader.finish();
    if (this.evidence.paragraphs === 0) return (this.judgement = { verdict: 'unknown', reason: 'empty' });
    this.rejudge();
    return (this.judgement ??= { verdict: 'old', reason: 'ended' });
  }

  private get timing(): Timing {
    return this.pace?.timing ?? UNTIMED;
  }

  private rejudge(): void {
    if (this.judgement?.verdict === 'old') return;
    const next = judge(this.evidence, this.timing, this.criteria.thresholds);
    if (!this.judgement || next?.verdict === 'old') this.judgement = next;
  }
}

/** Judges a text once, whole and without timing. */
export function classifyText(text: string, criteria: Criteria = DEFAULT_CRITERIA): Classification {
  const envelope = new EnvelopeFilter();
  const classifier = new Classifier(criteria);
  const judgement = classifier.finish(envelope.push(text) + envelope.finish());
  const { positive, negative, paragraphs } = classifier.evidence;
  return { ...judgement, score: classifier.score, positive, negative, paragraphs };
}

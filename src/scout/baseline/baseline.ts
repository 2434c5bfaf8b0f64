import { CodedError } from '../../platform/errors';
import type { Detector, Reading } from '../detector';
import type { FalseAlarms, Passage, Sensitivity } from '../wire';
import { CHECKPOINTS, decide, keepThreshold, type Rule } from './decision';
import { Fit } from './fit';
import { permutationTest } from './mix';
import { openingOf, READ_CHARS } from './opening';
import { BaselineReading, type Scorer } from './reading';
import { evenly, upperBound } from './statistics';
import { markWords, unusualWords } from './words';

export { READ_CHARS };
export const FEWEST_PROBES = 5;
export const ADVISED_PROBES = 20;
/** Of the old probes, and again of the catches. More add little, and the time to fit grows with their cube. */
export const MOST_FITTED = 100;
/** Where no more of the probes are unique, the model repeats a few texts, and its next probe will be one of them. */
const REPETITIVE_SHARE = 0.2;
/** The short ones are for reasoning that ends before the first look. */
const FIT_LENGTHS = [12, 25, 50, ...CHECKPOINTS.map(({ length }) => length)];

const openingsOf = (texts: readonly string[]): string[] =>
  texts.map((text) => openingOf(text).join('')).filter((opening) => opening !== '');

const cut = (text: string, length: number): string => Array.from(text).slice(0, length).join('').trimEnd();

/** Each text once, since a copy would vouch for its twin and make the spread look narrow. */
const toFit = (openings: readonly string[]): string[] =>
  evenly([...new Set(openings.map((opening) => opening.trimEnd()))], MOST_FITTED);

/** How today's model answers one prompt, learned from its probes and from any catches that a person labelled. */
export class Baseline {
  /** Each old probe's z at its full length, judged against the others. Blank probes are left out. */
  readonly spread: number[];
  private readonly old: string[];
  private readonly copies = new Map<string, number>();
  private readonly fitted: string[];
  private readonly catches: string[];
  private readonly isRepetitive: boolean;
  private readonly fits = new Map<number, Fit>();

  constructor(old: readonly string[], catches: readonly string[] = []) {
    this.old = openingsOf(old);
    if (this.old.length < FEWEST_PROBES) {
      throw new CodedError(
        'invalid-argument',
        `A baseline needs at least ${FEWEST_PROBES} probes with reasoning, and this one has ${this.old.length}. Record ${ADVISED_PROBES} or more.`,
      );
    }
    for (const text of this.old.map((probe) => probe.trimEnd())) {
      this.copies.set(text, (this.copies.get(text) ?? 0) + 1);
    }
    const unique = [...this.copies.values()].filter((count) => count === 1).length;
    this.isRepetitive = unique <= REPETITIVE_SHARE * this.old.length;
    this.fitted = toFit(this.old);
    this.catches = toFit(openingsOf(catches));
    this.spread = this.old.map((probe) => this.zAgainstOthers(probe, Array.from(probe).length));
  }

  /** Puts each old probe through the whole decision, against the others. */
  falseAlarms(sensitivity: Sensitivity): FalseAlarms {
    const rule = this.rule(sensitivity);
    const flagged = this.old.filter((probe) => {
      const whole = { length: Array.from(probe).length, hasEnded: true };
      return decide(rule, whole, (length) => this.zAgainstOthers(probe, length)).isKept;
    }).length;
    const of = this.old.length;
    // Jeffreys' estimate, which does not take none among a few for never.
    const rate = (flagged + 0.5) / (of + 1);
    return { threshold: rule.keepFrom, flagged, of, rate, atMost: upperBound(flagged, of) };
  }

  detector(sensitivity: Sensitivity): Detector {
    const rule = this.rule(sensitivity);
    const scorer: Scorer = {
      z: (opening) => this.fitFor(opening.length).z(opening.join('')),
      explain: (text) => unusualWords(text, this.fitFor(READ_CHARS), this.fitted),
    };
    const read = (): Reading => new BaselineReading(rule, scorer);
    const highlight = (text: string): Passage[] => {
      const reading = read();
      reading.push(text, 0);
      reading.finish();
      return markWords(text, reading.findings.hits);
    };
    return { read, highlight };
  }

  /** The chance of a sample so unlike the baseline, were both from one model. The sample must be a random one. */
  mixPValue(sample: readonly string[]): number {
    return permutationTest(evenly(this.old, MOST_FITTED), evenly(openingsOf(sample), MOST_FITTED));
  }

  private rule(sensitivity: Sensitivity): Rule {
    // Where differing probes all open with the same words, such as the prompt's, a new model may do so too.
    const isBoilerplate = (length: number): boolean => {
      const openings = new Set(this.fitted.map((text) => cut(text, length)));
      const sharers =
        this.fitted.length + this.catches.filter((text) => openings.has(cut(text, length))).length;
      return openings.size === 1 && sharers > 1;
    };
    return {
      checkpoints: CHECKPOINTS.filter(({ length }) => !isBoilerplate(length)),
      keepFrom: keepThreshold(sensitivity, this.catches.length > 0),
    };
  }

  /** A short text is compared with the beginnings of the others, so that being short is not what makes it differ. */
  private fitFor(textLength: number): Fit {
    const length = FIT_LENGTHS.find((fitted) => textLength <= fitted) ?? READ_CHARS;
    const cutAll = (texts: readonly string[]): string[] => texts.map((text) => cut(text, length));
    const fit =
      this.fits.get(length) ?? new Fit(cutAll(this.fitted), cutAll(this.catches), this.isRepetitive);
    this.fits.set(length, fit);
    return fit;
  }

  private zAgainstOthers(probe: string, length: number): number {
    const fit = this.fitFor(length);
    const position = this.fitted.indexOf(probe.trimEnd());
    // Without a probe that was not fitted, or that has a copy, the fit would be the same.
    const changesFit = position >= 0 && this.copies.get(probe.trimEnd()) === 1;
    return changesFit ? fit.zLeftOut(position) : fit.z(cut(probe, length));
  }
}

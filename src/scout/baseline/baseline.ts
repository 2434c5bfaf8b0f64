import { CodedError } from '../../platform/errors';
import type { Detector } from '../detector';
import type { FalseAlarms, Hit, Passage, Sensitivity } from '../wire';
import { CHECKPOINTS, keepThreshold } from './decision';
import { VectorIndex, vectorOf } from './features';
import { Fit } from './fit';
import { permutationTest } from './mix';
import { openingOf, READ_CHARS } from './opening';
import { BaselineReading, type Stage } from './reading';
import { evenly, upperBound } from './statistics';
import { markWords, unusualWords } from './words';

export { READ_CHARS };
export const FEWEST_PROBES = 5;
/** Of the old probes, and again of the catches. More add little, and fitting grows with their cube. */
const MOST_FITTED = 100;

const openingsOf = (texts: readonly string[]): string[] =>
  texts.map((text) => openingOf(text).join('').trimEnd()).filter((opening) => opening !== '');

const cut = (text: string, length: number): string => Array.from(text).slice(0, length).join('');

/** How today's model answers one prompt, learned from its probes and from any catches that a person labelled. */
export class Baseline {
  /** Each old probe's z at the full length, judged against the others. Blank probes are left out. */
  readonly spread: number[];
  private readonly old: string[];
  /** Each text once, since a copy would vouch for its twin and make the spread look narrow. */
  private readonly fitted: string[];
  private readonly catches: string[];
  private readonly fits = new Map<number, Fit>();
  private vocabulary?: VectorIndex;

  constructor(old: readonly string[], catches: readonly string[] = []) {
    this.old = openingsOf(old);
    if (this.old.length < FEWEST_PROBES) {
      throw new CodedError(
        'invalid-argument',
        `A baseline needs at least ${FEWEST_PROBES} probes with reasoning, and this one has ${this.old.length}. Record 20 or more.`,
      );
    }
    this.fitted = evenly([...new Set(this.old)], MOST_FITTED);
    this.catches = evenly([...new Set(openingsOf(catches))], MOST_FITTED);
    this.spread = this.old.map((probe) => this.zAgainstOthers(probe, READ_CHARS));
  }

  /** Puts each old probe through the whole decision, against the others. */
  falseAlarms(sensitivity: Sensitivity): FalseAlarms {
    const stages = this.stages(sensitivity);
    const flagged = this.old.filter((probe) =>
      stages
        .filter(({ length }) => length === READ_CHARS || length <= Array.from(probe).length)
        .every(({ length, needs }) => this.zAgainstOthers(probe, length) >= needs),
    ).length;
    const of = this.old.length;
    const rate = (flagged + 0.5) / (of + 1);
    return { threshold: this.threshold(sensitivity), flagged, of, rate, atMost: upperBound(flagged, of) };
  }

  detector(sensitivity: Sensitivity): Detector {
    const stages = this.stages(sensitivity);
    const explain = (text: string): Hit[] =>
      unusualWords(text, (this.vocabulary ??= new VectorIndex(this.fitted.map(vectorOf))));
    const read = (): BaselineReading => new BaselineReading(stages, this.threshold(sensitivity), explain);
    const highlight = (text: string): Passage[] => {
      const reading = read();
      reading.push(text);
      reading.finish();
      return markWords(text, reading.findings.hits);
    };
    return { read, highlight };
  }

  /** The chance of a sample so unlike the baseline, were both from one model. The sample must be a random one. */
  mixPValue(sample: readonly string[]): number {
    return permutationTest(evenly(this.old, MOST_FITTED), evenly(openingsOf(sample), MOST_FITTED));
  }

  private threshold(sensitivity: Sensitivity): number {
    return keepThreshold(sensitivity, this.catches.length > 0);
  }

  private stages(sensitivity: Sensitivity): Stage[] {
    return [...CHECKPOINTS, { length: READ_CHARS, discardBelow: this.threshold(sensitivity) }].map(
      ({ length, discardBelow }) => ({
        length,
        needs: discardBelow,
        z: (text) => this.fitAt(length).z(text),
      }),
    );
  }

  private fitAt(length: number): Fit {
    const cutAll = (texts: readonly string[]): string[] => texts.map((text) => cut(text, length));
    const fit = this.fits.get(length) ?? new Fit(cutAll(this.fitted), cutAll(this.catches));
    this.fits.set(length, fit);
    return fit;
  }

  private zAgainstOthers(probe: string, length: number): number {
    const fit = this.fitAt(length);
    const hasCopy = this.old.indexOf(probe) !== this.old.lastIndexOf(probe);
    // Without a probe that has a copy, or that was not fitted, the fit would be the same.
    return (hasCopy ? undefined : fit.leftOut[this.fitted.indexOf(probe)]) ?? fit.z(cut(probe, length));
  }
}

import type { Baseline } from '../baseline/baseline';
import type { Totals } from '../tally';
import type { AttemptView, Comparison, FalseAlarms } from '../wire';
import { mostByChance } from './chance';
import type { Goal } from './goal';

/** The sample for the mix is chosen before any text is seen: the first probes, and then one in so many. */
const FIRST_SAMPLED = 10;
const SAMPLED_EVERY = 10;
const LARGEST_SAMPLE = 30;
const SMALLEST_SAMPLE = 5;
const SIGNIFICANCE = 0.01;

/** Looks for a rollout. Against a baseline, it also says what its catches are worth. */
export class Search implements Goal {
  readonly purpose = 'search';
  readonly shortfall = null;
  private readonly sample: string[] = [];
  private mix: Comparison['mix'] = null;

  constructor(
    readonly probes: number,
    private readonly against?: { model: Baseline; falseAlarms: FalseAlarms },
  ) {}

  isReached(launched: number): boolean {
    return launched >= this.probes;
  }

  wantsAnother(): boolean {
    return true;
  }

  wantsSample(launch: number): boolean {
    const isChosen = launch <= FIRST_SAMPLED || launch % SAMPLED_EVERY === 0;
    return this.against !== undefined && isChosen && this.sample.length < LARGEST_SAMPLE;
  }

  addSample(_id: string, text: string): Promise<void> {
    this.sample.push(text);
    return Promise.resolve();
  }

  compare(cards: AttemptView[], { judged, caught }: Totals, isOver: boolean): Comparison | null {
    if (!this.against) return null;
    const { model, falseAlarms } = this.against;
    return {
      spread: model.spread,
      falseAlarms,
      probes: cards.flatMap(({ id, z, verdict }) =>
        z !== null && (verdict === 'old' || verdict === 'rollout') ? [{ id, z, verdict }] : [],
      ),
      judged,
      caught,
      byChance: { expected: judged * falseAlarms.rate, atMost: mostByChance(judged, falseAlarms) },
      mix: isOver ? this.testMix(model) : null,
    };
  }

  private testMix(model: Baseline): Comparison['mix'] {
    const { length } = this.sample;
    if (length >= SMALLEST_SAMPLE && length !== this.mix?.sample) {
      const pValue = model.mixPValue(this.sample);
      this.mix = { sample: length, pValue, hasChanged: pValue < SIGNIFICANCE };
    }
    return this.mix;
  }
}

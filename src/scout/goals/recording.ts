import type { BaselineFolder } from '../folder/baseline-folder';
import { ENOUGH_PROBES } from '../folder/baselines';
import { NOTICES } from '../messages';
import type { Goal } from './goal';

export const BASELINE_PROBES = 30;
/** Probes that fail or have no reasoning are replaced, up to this many launches in all. */
export const MOST_BASELINE_LAUNCHES = 40;

/** Stores the start of each probe as it comes, so that a stop loses none that was paid for. */
export class Recording implements Goal {
  readonly purpose = 'baseline';
  readonly probes = BASELINE_PROBES;
  private recorded = 0;

  constructor(private readonly baseline: BaselineFolder) {}

  get shortfall(): string | null {
    return this.recorded < ENOUGH_PROBES ? NOTICES.tooFewRecorded : null;
  }

  isReached(launched: number): boolean {
    return this.recorded >= BASELINE_PROBES || launched >= MOST_BASELINE_LAUNCHES;
  }

  wantsAnother(owed: number): boolean {
    return this.recorded + owed < BASELINE_PROBES;
  }

  wantsSample(): boolean {
    return true;
  }

  addSample(id: string, text: string): Promise<void> {
    this.recorded++;
    return this.baseline.add(id, text);
  }

  compare(): null {
    return null;
  }
}

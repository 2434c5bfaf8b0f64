import type { Totals } from '../tally';
import type { AttemptView, Comparison, Purpose } from '../wire';

/** What a run is for. The run itself only launches, counts and stops. */
export interface Goal {
  readonly purpose: Purpose;
  /** How many probes it plans for. */
  readonly probes: number;
  /** What to tell the user once the run can go no further. */
  readonly shortfall: string | null;
  /** Whether no probe is to be launched ever again. */
  isReached(launched: number): boolean;
  /** Whether to launch one now, while `owed` live probes have yet to give their sample. */
  wantsAnother(owed: number): boolean;
  /** Whether the probe of this number, from 1, is read as far as a baseline's, whatever its verdict. */
  wantsSample(launch: number): boolean;
  addSample(id: string, text: string): Promise<void>;
  compare(cards: AttemptView[], totals: Totals, isOver: boolean): Comparison | null;
}

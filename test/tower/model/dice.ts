import fc from 'fast-check';

/** The only source of chance, so that a seed repeats a run. */
export class Dice {
  private readonly numbers: Iterator<number>;

  constructor(seed: number) {
    [this.numbers] = fc.sample(fc.infiniteStream(fc.noBias(fc.nat())), { seed, numRuns: 1 });
  }

  pick<const T>(options: readonly T[]) {
    return options[this.numbers.next().value % options.length];
  }

  chance(percent: number) {
    return this.numbers.next().value % 100 < percent;
  }
}

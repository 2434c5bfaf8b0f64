export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number => sum(values) / values.length;

export function deviation(values: readonly number[]): number {
  const centre = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}

/** At most `most` of the items, taken evenly from first to last. */
export function evenly<T>(items: readonly T[], most: number): T[] {
  const step = most / items.length;
  return items.filter((_, index) => Math.floor((index + 1) * step + 1e-9) > Math.floor(index * step + 1e-9));
}

/** The highest rate under which so few `events` in `trials` still have a chance of 5% (Clopper and Pearson). */
export function upperBound(events: number, trials: number): number {
  const chanceOfSoFew = (rate: number): number => {
    let logTerm = trials * Math.log1p(-rate);
    let chance = Math.exp(logTerm);
    for (let count = 1; count <= events; count++) {
      logTerm += Math.log(((trials - count + 1) / count) * (rate / (1 - rate)));
      chance += Math.exp(logTerm);
    }
    return chance;
  };
  let [low, high] = [events / trials, 1];
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (chanceOfSoFew(middle) > 0.05) low = middle;
    else high = middle;
  }
  return high;
}

/** More probes in one round would save little time, and cost many more runs. */
const MOST_PROBES = 3;

/**
 * Finds a prefix that passes and is followed by one that fails, and returns its length. It is the list's own where
 * the whole passes. The empty prefix is taken to pass.
 */
export async function longestPassingPrefix<T extends object>(
  items: readonly T[],
  atOnce: number,
  test: (last: T, length: number) => Promise<boolean>,
): Promise<number> {
  const { length } = items;
  const passes = async (prefix: number): Promise<boolean> => {
    const last = items[prefix - 1];
    return last === undefined || test(last, prefix);
  };
  if (await passes(length)) return length;
  let [good, bad] = [0, length];
  while (bad - good > 1) {
    const count = Math.min(atOnce, MOST_PROBES, bad - good - 1);
    const stride = (bad - good) / (count + 1);
    const probes = Array.from({ length: count }, (_, index) => good + Math.floor(stride * (index + 1)));
    const verdicts = await Promise.all(probes.map(passes));
    bad = probes.find((_, index) => !verdicts[index]) ?? bad;
    good = probes.findLast((probe) => probe < bad) ?? good;
  }
  return good;
}

/** One line of the report. */
export interface Row {
  what: string;
  measured: string;
  target: string;
  met?: boolean;
}

export async function timed(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function percentile(samples: number[], share: number) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
}

export const median = (samples: number[]) => percentile(samples, 0.5);

export const ms = (value: number) => `${value.toFixed(value < 20 ? 1 : 0)} ms`;

/** Times one run, and returns its milliseconds. Whatever it must prepare stays outside them. */
type Side = () => Promise<number>;

/** The median ratio of pairs of runs. The order within a pair alternates. */
export async function paired(
  what: string,
  most: number,
  pairs: number,
  subject: Side,
  baseline: Side,
  warmsUp = true,
): Promise<Row> {
  const samples: [number, number][] = [];
  for (let pair = warmsUp ? 0 : 1; pair <= pairs; pair++) {
    const [first, second] =
      pair % 2 ? [await subject(), await baseline()] : [await baseline(), await subject()];
    if (pair > 0) samples.push(pair % 2 ? [first, second] : [second, first]);
  }
  const ratio = median(samples.map(([ours, theirs]) => ours / theirs));
  const [ours, theirs] = [0, 1].map((side) => ms(median(samples.map((sample) => sample[side]))));
  return {
    what,
    measured: `${ratio.toFixed(2)} × (${ours} against ${theirs})`,
    target: `at most ${most} ×`,
    met: ratio <= most,
  };
}

import { Matrix, solve } from 'ml-matrix';
import { VectorIndex, vectorOf } from './features';
import { deviation, mean, sum } from './statistics';

const RIDGE = 0.5;
/** Added to the baseline's deviation, which a few probes can understate. */
const NOISE = 0.05;
/** Fewer distinct texts show no spread, as at temperature 0. The fixed scale then keeps a text that is mostly new. */
const FEWEST_FOR_SPREAD = 4;
const FIXED_SCALE = { centre: 0.4, unit: 0.1 };

function scaleOf(residuals: readonly number[]): (residual: number) => number {
  const { centre, unit } =
    residuals.length < FEWEST_FOR_SPREAD
      ? FIXED_SCALE
      : { centre: mean(residuals), unit: Math.hypot(deviation(residuals), NOISE) };
  return (residual) => (residual - centre) / unit;
}

/** A ridge regression that gives old probes 1 and catches −1. What a text falls short of 1 is its residual. */
export class Fit {
  /** The z of each old text, under a fit and a scale that never saw it. */
  readonly leftOut: number[];
  private readonly index: VectorIndex;
  private readonly alphas: number[];
  private readonly scale: (residual: number) => number;

  constructor(old: readonly string[], catches: readonly string[]) {
    this.index = new VectorIndex([...old, ...catches].map(vectorOf));
    const identity = Matrix.eye(old.length + catches.length);
    const gram = new Matrix(this.index.gram()).add(Matrix.mul(identity, RIDGE));
    const inverse = solve(gram, identity);
    const alphas = inverse.mmul(Matrix.columnVector([...old.map(() => 1), ...catches.map(() => -1)]));
    this.alphas = alphas.to1DArray();

    // Leaving one text out, or two, needs no new inverse.
    const residual = (i: number): number => alphas.get(i, 0) / inverse.get(i, i);
    const residualWithout = (i: number, absent: number): number => {
      const share = inverse.get(i, absent) / inverse.get(absent, absent);
      return (
        (alphas.get(i, 0) - share * alphas.get(absent, 0)) /
        (inverse.get(i, i) - share * inverse.get(i, absent))
      );
    };
    const positions = [...old.keys()];
    this.scale = scaleOf(positions.map(residual));
    this.leftOut = positions.map((absent) => {
      const others = positions.filter((i) => i !== absent);
      return scaleOf(others.map((i) => residualWithout(i, absent)))(residual(absent));
    });
  }

  /** How many deviations a text lies from the baseline. */
  z(text: string): number {
    const similarities = this.index.similarities(vectorOf(text));
    return this.scale(1 - sum(similarities.map((similarity, i) => similarity * (this.alphas[i] ?? 0))));
  }
}

import { Matrix, solve } from 'ml-matrix';
import { dot, type Vector, vectorOf } from './features';
import { deviation, mean } from './statistics';
import { VectorIndex } from './vector-index';

const RIDGE = 0.5;
/** Added to the baseline's deviation. A few probes rarely show the odd openings that a model has now and then. */
const NOISE = 0.1;
/** Fewer texts, as temperature 0 gives, show no spread. A probe is then measured from a copy of them, in a fixed unit. */
const FEWEST_FOR_SPREAD = 4;
const FIXED_UNIT = 0.15;

/** An old text's weight in the fit, and its entry on the diagonal of the inverse. */
interface Term {
  alpha: number;
  diagonal: number;
}

/** Its residual under a fit to the others. */
const leftOutResidual = ({ alpha, diagonal }: Term): number => alpha / diagonal;

/** Turns a residual into a z. A repetitive baseline is measured like one of too few texts. */
function scaleOf(terms: readonly Term[], isRepetitive: boolean): (residual: number) => number {
  const residuals = terms.map(leftOutResidual);
  const [centre, unit] =
    isRepetitive || terms.length < FEWEST_FOR_SPREAD
      ? [RIDGE * mean(terms.map(({ alpha }) => alpha)), FIXED_UNIT]
      : [mean(residuals), Math.hypot(deviation(residuals), NOISE)];
  return (residual) => (residual - centre) / unit;
}

/** A ridge regression that gives old texts 1 and catches −1. What a text falls short of 1 is its residual. */
export class Fit {
  private readonly index: VectorIndex;
  private readonly inverse: Matrix;
  private readonly alphas: Matrix;
  private readonly weights: Vector;
  private readonly positions: number[];
  private readonly scale: (residual: number) => number;

  constructor(
    old: readonly string[],
    catches: readonly string[],
    private readonly isRepetitive: boolean,
  ) {
    const targets = [...old.map(() => 1), ...catches.map(() => -1)];
    const identity = Matrix.eye(targets.length);
    this.index = new VectorIndex([...old, ...catches].map(vectorOf));
    this.inverse = solve(Matrix.mul(identity, RIDGE).add(this.index.gram()), identity);
    this.alphas = this.inverse.mmul(Matrix.columnVector(targets));
    this.weights = this.index.weightedSum(this.alphas.to1DArray());
    this.positions = [...old.keys()];
    this.scale = scaleOf(
      this.positions.map((position) => this.term(position)),
      isRepetitive,
    );
  }

  /** How many deviations a text lies from the baseline. */
  z(text: string): number {
    return this.scale(1 - dot(vectorOf(text), this.weights));
  }

  /** The z of an old text under a fit and a scale that never saw it. That needs no new inverse. */
  zLeftOut(absent: number): number {
    const gone = this.term(absent);
    const others = this.positions
      .filter((position) => position !== absent)
      .map((position) => {
        const { alpha, diagonal } = this.term(position);
        const link = this.inverse.get(position, absent);
        return {
          alpha: alpha - (link * gone.alpha) / gone.diagonal,
          diagonal: diagonal - link ** 2 / gone.diagonal,
        };
      });
    return scaleOf(others, this.isRepetitive)(leftOutResidual(gone));
  }

  oldShareWith(feature: number): number {
    return this.index.shareWith(feature, this.positions.length);
  }

  private term(position: number): Term {
    return { alpha: this.alphas.get(position, 0), diagonal: this.inverse.get(position, position) };
  }
}

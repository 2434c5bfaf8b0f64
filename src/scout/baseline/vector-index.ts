import type { Vector } from './features';

/** Vectors, indexed by feature, so that comparing them touches only what they share. */
export class VectorIndex {
  private readonly holders = new Map<number, { position: number; weight: number }[]>();

  constructor(private readonly vectors: readonly Vector[]) {
    vectors.forEach((vector, position) => {
      for (const [feature, weight] of vector) {
        const holders = this.holders.get(feature);
        if (holders) holders.push({ position, weight });
        else this.holders.set(feature, [{ position, weight }]);
      }
    });
  }

  /** The sum of the vectors, each times its factor. */
  weightedSum(factors: readonly number[]): Vector {
    const total = new Map<number, number>();
    this.holders.forEach((holders, feature) => {
      total.set(
        feature,
        holders.reduce((sum, { position, weight }) => sum + weight * (factors[position] ?? 0), 0),
      );
    });
    return total;
  }

  /** The dot product of every pair. */
  gram(): number[][] {
    const rows = this.vectors.map(() => this.vectors.map(() => 0));
    for (const holders of this.holders.values()) {
      for (const one of holders) {
        const row = rows[one.position] ?? [];
        for (const { position, weight } of holders) {
          row[position] = (row[position] ?? 0) + one.weight * weight;
        }
      }
    }
    return rows;
  }

  /** The share of the first `count` vectors that have a feature. */
  shareWith(feature: number, count: number): number {
    return (this.holders.get(feature) ?? []).filter(({ position }) => position < count).length / count;
  }
}

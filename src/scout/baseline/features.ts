/** Each feature of a text with its weight, scaled to unit length. */
export type Vector = ReadonlyMap<string, number>;

const CJK = '\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}';
const TOKEN = new RegExp(`[${CJK}]|(?:(?![${CJK}])[\\p{L}\\p{M}])+|\\p{N}+|\\n+|\\S`, 'gu');

/** The offset at which a feature counts half. Models differ most in how they begin. */
const HALF_WEIGHT_AT = 100;

export interface Token {
  /** The token itself, and the pair that it ends. */
  features: string[];
  /** Where it ends, in UTF-16 units. */
  end: number;
  weight: number;
}

export function tokensOf(text: string): Token[] {
  let previous = '';
  return Array.from(text.trimEnd().matchAll(TOKEN), ({ 0: token, index }) => {
    const features = [token, `${previous} ${token}`];
    const end = index + token.length;
    previous = token;
    return { features, end, weight: 1 / (1 + end / HALF_WEIGHT_AT) };
  });
}

export function vectorOf(text: string): Vector {
  const vector = new Map<string, number>();
  for (const { features, weight } of tokensOf(text)) {
    for (const feature of features) if (!vector.has(feature)) vector.set(feature, weight);
  }
  const length = Math.hypot(...vector.values());
  for (const [feature, weight] of vector) vector.set(feature, weight / length);
  return vector;
}

/** Vectors, indexed by feature, so that a comparison with all of them touches only what they share. */
export class VectorIndex {
  private readonly holders = new Map<string, { position: number; weight: number }[]>();

  constructor(private readonly vectors: readonly Vector[]) {
    vectors.forEach((vector, position) => {
      for (const [feature, weight] of vector) {
        const holders = this.holders.get(feature);
        if (holders) holders.push({ position, weight });
        else this.holders.set(feature, [{ position, weight }]);
      }
    });
  }

  /** The dot product with each of the vectors. */
  similarities(vector: Vector): number[] {
    const sums = this.vectors.map(() => 0);
    for (const [feature, own] of vector) {
      for (const { position, weight } of this.holders.get(feature) ?? []) {
        sums[position] = (sums[position] ?? 0) + own * weight;
      }
    }
    return sums;
  }

  /** The dot product of every pair. */
  gram(): number[][] {
    return this.vectors.map((vector) => this.similarities(vector));
  }

  /** The share of the vectors that have a feature. */
  shareWith(feature: string): number {
    return (this.holders.get(feature)?.length ?? 0) / this.vectors.length;
  }
}

/** Each feature of a text with its weight, scaled to unit length. */
export type Vector = ReadonlyMap<string, number>;

const CJK = '\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}';
const TOKEN = new RegExp(`[${CJK}]|(?:(?![${CJK}])[\\p{L}\\p{M}])+|\\p{N}+|\\n+|\\S`, 'gu');

/** The offset at which a feature counts half. Models differ most in how they begin. */
const HALF_WEIGHT_AT = 100;

/** The lengths of the runs that are features: of tokens, of characters, and of the tokens' shapes. */
const TOKEN_RUN = 2;
const CHARACTER_RUN = 4;
const SHAPE_RUNS = [3, 5];

export interface Feature {
  key: string;
  /** Where it ends in the text, in UTF-16 units. */
  end: number;
  weight: number;
}

/** What is left of a token without its meaning. Runs of shapes show layout and punctuation. */
function shapeOf(token: string): string {
  if (/^\p{Lu}/u.test(token)) return 'A';
  if (/^\p{L}/u.test(token)) return 'a';
  return /^\p{N}/u.test(token) ? '0' : token;
}

/** Every occurrence of a feature. The first runs are shorter than the rest, which marks how the text begins. */
export function featuresOf(written: string): Feature[] {
  const text = written.trimEnd();
  const features: Feature[] = [];
  const add = (kind: string, run: string, end: number): void => {
    features.push({ key: kind + run, end, weight: 1 / (1 + end / HALF_WEIGHT_AT) });
  };
  const tokens: string[] = [];
  const shapes: string[] = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    tokens.push(token);
    shapes.push(shapeOf(token));
    add('t', lastRun(tokens, TOKEN_RUN), end);
    for (const length of SHAPE_RUNS) add('s', lastRun(shapes, length), end);
  }
  for (let end = CHARACTER_RUN - 1; end <= text.length; end++) {
    add('c', text.slice(Math.max(0, end - CHARACTER_RUN), end), end);
  }
  return features;
}

function lastRun(items: readonly string[], length: number): string {
  return ' '.repeat(Math.max(0, length - items.length)) + items.slice(-length).join(' ');
}

/** A feature counts once, where it first stands. */
export function vectorOf(text: string): Vector {
  const vector = new Map<string, number>();
  for (const { key, weight } of featuresOf(text)) if (!vector.has(key)) vector.set(key, weight);
  const length = Math.hypot(...vector.values());
  for (const [key, weight] of vector) vector.set(key, weight / length);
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
    const rows = this.vectors.map(() => new Float64Array(this.vectors.length));
    for (const holders of this.holders.values()) {
      for (const one of holders) {
        const row = rows[one.position];
        if (row)
          {for (const { position, weight } of holders)
            {row[position] = (row[position] ?? 0) + one.weight * weight;}}
      }
    }
    return rows.map((row) => Array.from(row));
  }

  /** The share of the first `count` vectors that have a feature. */
  shareWith(feature: string, count: number): number {
    return (this.holders.get(feature) ?? []).filter(({ position }) => position < count).length / count;
  }
}

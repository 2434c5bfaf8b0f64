/** A weight for each feature. */
export type Vector = ReadonlyMap<number, number>;

const CJK = '\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}';
const LETTER = `(?:(?![${CJK}])[\\p{L}\\p{M}])`;
/** The groups are a word with a capital, any other word or one CJK character, and a number. */
const TOKEN = new RegExp(`(\\p{Lu}${LETTER}*)|([${CJK}]|${LETTER}+)|(\\p{N}+)|\\n+|\\S`, 'gu');

/** The offset at which a feature counts half. Models differ most in how they begin. */
const HALF_WEIGHT_AT = 100;

/** A feature is a run of so many tokens, shapes of tokens, or characters. The first runs of a text are shorter. */
const RUNS = [
  { of: 'tokens', length: 2, shortest: 1 },
  { of: 'shapes', length: 3, shortest: 1 },
  { of: 'shapes', length: 5, shortest: 1 },
  { of: 'characters', length: 4, shortest: 3 },
] as const;

export interface Feature {
  /** A hash, since building and comparing strings would take most of the time. */
  key: number;
  /** Where it ends in the text, in UTF-16 units. */
  end: number;
  weight: number;
}

type Item = Pick<Feature, 'key' | 'end'>;

/** One step of FxHash. */
const mix = (hash: number, value: number): number =>
  Math.imul(((hash << 5) | (hash >>> 27)) ^ value, 0x9e3779b9);

function hashOf(text: string): number {
  let hash = 1;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

function itemsOf(text: string): Record<(typeof RUNS)[number]['of'], Item[]> {
  const [tokens, shapes, characters]: [Item[], Item[], Item[]] = [[], [], []];
  for (const { 0: token, 1: capital, 2: word, 3: digits, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    tokens.push({ key: hashOf(token), end });
    // A shape is what is left of a token without its meaning. Runs of shapes show layout and punctuation.
    shapes.push({ key: hashOf(capital ? 'A' : word ? 'a' : digits ? '0' : token), end });
  }
  for (let i = 0; i < text.length; i++) characters.push({ key: text.charCodeAt(i), end: i + 1 });
  return { tokens, shapes, characters };
}

/** Copying and saving a text change its spaces, so their kind and number are no evidence. */
export function withPlainSpaces(text: string): string {
  return text.replace(/[^\S\n]+/g, ' ').replaceAll(' \n', '\n');
}

/** Every occurrence of a feature. A run is padded before the start, which marks how the text begins. */
export function featuresOf(text: string): Feature[] {
  const itemsByKind = itemsOf(text.trimEnd());
  const features: Feature[] = [];
  RUNS.forEach(({ of, length, shortest }, kind) => {
    const items = itemsByKind[of];
    items.forEach(({ end }, last) => {
      if (last + 1 < shortest) return;
      let key = mix(1, kind);
      for (let i = last - length + 1; i <= last; i++) key = mix(key, i < 0 ? 0 : (items[i]?.key ?? 0));
      features.push({ key, end, weight: 1 / (1 + end / HALF_WEIGHT_AT) });
    });
  });
  return features;
}

/** Of unit length. A feature counts once, where it first stands. */
export function vectorOf(text: string): Vector {
  const vector = new Map<number, number>();
  let squares = 0;
  for (const { key, weight } of featuresOf(withPlainSpaces(text))) {
    if (vector.has(key)) continue;
    vector.set(key, weight);
    squares += weight ** 2;
  }
  vector.forEach((weight, key) => vector.set(key, weight / Math.sqrt(squares)));
  return vector;
}

export function dot(vector: Vector, other: Vector): number {
  let product = 0;
  vector.forEach((weight, key) => (product += weight * (other.get(key) ?? 0)));
  return product;
}

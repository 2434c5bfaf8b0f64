import { vectorOf } from './features';
import { sum } from './statistics';
import { VectorIndex } from './vector-index';

const PERMUTATIONS = 999;

/** Park and Miller's generator, from a fixed seed, so that the same texts give the same p. */
function seededRandom(): () => number {
  const modulus = 2 ** 31 - 1;
  let state = 123_456_789;
  return () => (state = (state * 48_271) % modulus) / modulus;
}

/** How often a random split of all the texts has its two sides as far apart as these are (by MMD). */
export function permutationTest(old: readonly string[], sample: readonly string[]): number {
  if (sample.length === 0) return 1;
  const gram = new VectorIndex([...sample, ...old].map(vectorOf)).gram();
  const rows = gram.map((similarities, position) => ({ similarities, position, total: sum(similarities) }));
  const total = sum(rows.map((row) => row.total));

  const distance = (side: typeof rows): number => {
    let within = 0;
    for (const { similarities } of side) {
      for (const { position } of side) within += similarities[position] ?? 0;
    }
    const across = sum(side.map((row) => row.total)) - within;
    const rest = total - within - 2 * across;
    return within / sample.length ** 2 + rest / old.length ** 2 - (2 * across) / (sample.length * old.length);
  };

  const random = seededRandom();
  const draw = (): typeof rows => {
    const pool = [...rows];
    return sample.flatMap(() => pool.splice(Math.floor(random() * pool.length), 1));
  };
  // The margin makes a tie count as one, whatever the rounding.
  const observed = distance(rows.slice(0, sample.length)) - 1e-9;
  let asFar = 1;
  for (let round = 0; round < PERMUTATIONS; round++) if (distance(draw()) >= observed) asFar++;
  return asFar / (PERMUTATIONS + 1);
}

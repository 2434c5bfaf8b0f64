import type { Shape } from './glob-shapes';
import { PrefixIndex, type Run, sizeOf, wholeRun } from './prefixes';

/** The places at which shapes are told apart: the first eight names of a path, and its last three. */
const PLACES = [0, 1, 2, 3, 4, 5, 6, 7, -1, -2, -3];
const LONGEST_KEY = 64;

/**
 * Two keys for each place: how the name there must start, and how it must end, read backwards. Two shapes can
 * meet only if, in each pair of their keys, one starts with the other.
 */
function keysOf(shape: Shape): string[] {
  const [first, last] = [shape.indexOf('**'), shape.lastIndexOf('**')];
  const keys: string[] = [];
  for (const place of PLACES) {
    const isHidden = first >= 0 && (place < 0 ? shape.length + place <= last : place >= first);
    const name = isHidden ? undefined : shape.at(place);
    if (name === undefined) keys.push('', '');
    else keys.push(startOf(name), startOf(Array.from(name).reverse().join('')));
  }
  return keys;
}

/** A slash marks the end of a name without wildcards, so that `a` does not agree with `ab`. */
function startOf(name: string): string {
  const wildcard = name.search(/[*?]/);
  return (wildcard < 0 ? `${name}/` : name.slice(0, wildcard)).slice(0, LONGEST_KEY);
}

interface Keyed<T> {
  item: T;
  keys: string[];
}

/** Shapes that have the same common keys, such as `src` and `.ts`, and differ only in rare ones. */
class Family<T> {
  private readonly all: Run<T>;
  private readonly indexes: PrefixIndex<T>[] = [];

  constructor(
    private readonly common: readonly (string | undefined)[],
    private readonly members: readonly Keyed<T>[],
  ) {
    this.all = wholeRun(members.map(({ item }) => item));
  }

  /** None if a common key disagrees. Otherwise those that agree at the rare key where the fewest do. */
  candidatesFor(keys: readonly string[]): Run<T>[] {
    const agrees = (key: string, slot: number): boolean => {
      const own = this.common[slot] ?? '';
      return key.startsWith(own) || own.startsWith(key);
    };
    if (!keys.every(agrees)) return [];
    let fewest = [this.all];
    for (const [slot, key] of keys.entries()) {
      if (key === '' || this.common[slot] !== undefined || sizeOf(fewest) <= 1) continue;
      this.indexes[slot] ??= new PrefixIndex(this.members.map((each) => [each.keys[slot] ?? '', each.item]));
      const runs = this.indexes[slot].agreeingWith(key);
      if (sizeOf(runs) < sizeOf(fewest)) fewest = runs;
    }
    return fewest;
  }
}

/** Finds the few shapes that might meet a given one, so that not every pair has to be compared. */
export class ShapeIndex<T extends { shape: Shape }> {
  private readonly families: Family<T>[];

  constructor(items: readonly T[]) {
    const keyed = items.map((item) => ({ item, keys: keysOf(item.shape) }));
    const counts: Map<string, number>[] = [];
    for (const { keys } of keyed) {
      keys.forEach((key, slot) => (counts[slot] ??= new Map()).set(key, (counts[slot].get(key) ?? 0) + 1));
    }
    // So each slot has at most 16 common keys, and there are few families.
    const often = Math.max(items.length / 16, 16);
    const groups = new Map<string, { common: (string | undefined)[]; members: Keyed<T>[] }>();
    for (const member of keyed) {
      const isCommon = (key: string, slot: number): boolean =>
        key === '' || (counts[slot]?.get(key) ?? 0) >= often;
      const common = member.keys.map((key, slot) => (isCommon(key, slot) ? key : undefined));
      const name = JSON.stringify(common);
      const group = groups.get(name) ?? { common, members: [] };
      group.members.push(member);
      groups.set(name, group);
    }
    this.families = [...groups.values()].map(({ common, members }) => new Family(common, members));
  }

  /** `countStep` is called for each family that is asked. */
  candidatesFor(shape: Shape, countStep: () => void): Run<T>[] {
    const keys = keysOf(shape);
    return this.families.flatMap((family) => {
      countStep();
      return family.candidatesFor(keys);
    });
  }
}

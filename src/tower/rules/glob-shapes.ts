import { PrefixIndex, type Run, sizeOf, wholeRun } from './prefixes';

/** A glob as a list of names that have only `*` and `?` in them, or are `**`. It matches all that the glob does. */
export type Shape = readonly string[];

/** With `namesFiles`, nothing is taken to lie under the glob's matches. */
export function shapeOf(glob: string, namesFiles: boolean): Shape {
  const names = glob.split('/');
  const firstVague = names.findIndex(maySpanFolders);
  const plain = (firstVague < 0 ? names : names.slice(0, firstVague)).map(withStarForChoices);
  return firstVague < 0 && namesFiles ? plain : [...plain, '**'];
}

/** A brace or bracket that is still open at the end of the name, or a `**` in braces. */
function maySpanFolders(name: string): boolean {
  if (!/[[{]/.test(name)) return false;
  let depth = 0;
  for (const character of name) {
    if (character === '{') depth++;
    else if (character === '}' && depth > 0) depth--;
  }
  return depth > 0 || name.lastIndexOf('[') > name.lastIndexOf(']') || name.includes('**');
}

function withStarForChoices(name: string): string {
  const start = name.search(/[[{]/);
  const end = Math.max(name.lastIndexOf(']'), name.lastIndexOf('}'));
  return start < 0 ? name : `${name.slice(0, start)}*${name.slice(end + 1)}`;
}

/** Whether some path fits both shapes. `countStep` is called for each step of the search. */
export function shapesMeet(a: Shape, b: Shape, countStep: () => void): boolean {
  const charactersMeet = (p: string, q: string): boolean => p === q || p === '?' || q === '?';
  const namesMeet = (x: string, y: string): boolean =>
    x === y ||
    (/[*?]/.test(x + y) && patternsMeet(Array.from(x), Array.from(y), '*', charactersMeet, countStep));
  return patternsMeet(a, b, '**', namesMeet, countStep);
}

/** Whether some sequence matches both patterns, where `star` stands for any run of items. */
function patternsMeet(
  a: readonly string[],
  b: readonly string[],
  star: string,
  itemsMeet: (x: string, y: string) => boolean,
  countStep: () => void,
): boolean {
  const tried = new Set<number>();
  const meetFrom = (i: number, j: number): boolean => {
    const position = i * (b.length + 2) + j;
    if (i > a.length || j > b.length || tried.has(position)) return false;
    tried.add(position);
    countStep();
    const [x, y] = [a[i], b[j]];
    if (x === star || y === star) return meetFrom(i + 1, j) || meetFrom(i, j + 1);
    if (x === undefined || y === undefined) return x === y;
    return itemsMeet(x, y) && meetFrom(i + 1, j + 1);
  };
  return meetFrom(0, 0);
}

/** The places at which shapes are told apart: the first eight names of a path, and its last three. */
const PLACES = [0, 1, 2, 3, 4, 5, 6, 7, -1, -2, -3];
const LONGEST_KEY = 64;

/** How the name at a place must start, and how it must end, read backwards. Undefined where a `**` hides it. */
function keysAt(shape: Shape, place: number): string[] | undefined {
  const name = shape.at(place);
  const way = place < 0 ? shape.slice(place) : shape.slice(0, place + 1);
  if (name === undefined || way.includes('**')) return undefined;
  // A slash marks the end of a name without wildcards, so that `a` does not agree with `ab`.
  return [name, Array.from(name).reverse().join('')].map((text) =>
    (`${text}/`.split(/[*?]/, 1)[0] ?? '').slice(0, LONGEST_KEY),
  );
}

/** Finds the few shapes that might meet a given one, so that not every pair has to be compared. */
export class ShapeIndex<T extends { shape: Shape }> {
  private readonly indexes = new Map<number, PrefixIndex<T>[]>();

  constructor(private readonly items: readonly T[]) {}

  /** Those that agree with the shape at the place where the fewest do. */
  candidatesFor(shape: Shape): Run<T>[] {
    let fewest = [wholeRun(this.items)];
    for (const place of PLACES) {
      if (sizeOf(fewest) <= 1) break;
      for (const [side, key] of (keysAt(shape, place) ?? []).entries()) {
        const runs = this.indexesAt(place)[side]?.agreeingWith(key) ?? fewest;
        if (sizeOf(runs) < sizeOf(fewest)) fewest = runs;
      }
    }
    return fewest;
  }

  private indexesAt(place: number): PrefixIndex<T>[] {
    let indexes = this.indexes.get(place);
    if (!indexes) {
      const keys = this.items.map(({ shape }) => keysAt(shape, place));
      indexes = [0, 1].map(
        (side) => new PrefixIndex(this.items.map((item, index) => [keys[index]?.[side] ?? '', item])),
      );
      this.indexes.set(place, indexes);
    }
    return indexes;
  }
}

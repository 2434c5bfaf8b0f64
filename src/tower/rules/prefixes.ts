/** A run of neighbours in a sorted list. */
export interface Run<T> {
  items: readonly T[];
  from: number;
  to: number;
}

export function wholeRun<T>(items: readonly T[]): Run<T> {
  return { items, from: 0, to: items.length };
}

export function sizeOf(runs: readonly Run<unknown>[]): number {
  return runs.reduce((sum, { from, to }) => sum + to - from, 0);
}

export function* itemsOf<T>(runs: readonly Run<T>[]): Generator<T> {
  for (const { items, from, to } of runs) {
    for (let index = from; index < to; index++) yield items[index] as T;
  }
}

/** Finds items by how their keys start. It answers in runs, so that they can be counted without being read. */
export class PrefixIndex<T> {
  private readonly keys: string[];
  private readonly items: T[];
  private readonly lengths: number[];

  constructor(entries: readonly (readonly [key: string, item: T])[]) {
    const sorted = entries.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b)));
    this.keys = sorted.map(([key]) => key);
    this.items = sorted.map(([, item]) => item);
    this.lengths = [...new Set(this.keys.map(({ length }) => length))];
  }

  withKey(text: string): Run<T> {
    return this.runFrom(text, (key) => key === text);
  }

  startingWith(text: string): Run<T> {
    return this.runFrom(text, (key) => key.startsWith(text));
  }

  /** The items whose key starts with the text, or is the start of it. */
  agreeingWith(text: string): Run<T>[] {
    const shorter = this.lengths.filter((length) => length < text.length);
    return [this.startingWith(text), ...shorter.map((length) => this.withKey(text.slice(0, length)))];
  }

  private runFrom(text: string, belongs: (key: string) => boolean): Run<T> {
    const from = this.firstNot((key) => key < text, 0);
    return { items: this.items, from, to: this.firstNot(belongs, from) };
  }

  private firstNot(holds: (key: string) => boolean, start: number): number {
    let [low, high] = [start, this.keys.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (holds(this.keys[middle] ?? '')) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

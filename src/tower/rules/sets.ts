/** A set, or the keys of a map. */
type Keys<T> = Pick<ReadonlySet<T>, 'size' | 'has' | 'keys'>;

/** Whether two sets share an item. It reads only the smaller one. */
export function intersect<T>(a: Keys<T>, b: Keys<T>): boolean {
  if (a.size > b.size) return intersect(b, a);
  for (const item of a.keys()) if (b.has(item)) return true;
  return false;
}

export function sharedBy<T>(a: Keys<T>, b: Keys<T>): T[] {
  return a.size > b.size ? sharedBy(b, a) : [...a.keys()].filter((item) => b.has(item));
}

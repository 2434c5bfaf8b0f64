/** Whether two sets share an item. It reads only the smaller one. */
export function intersect<T>(a: ReadonlySet<T>, b: ReadonlySet<T>): boolean {
  if (a.size > b.size) return intersect(b, a);
  for (const item of a) if (b.has(item)) return true;
  return false;
}

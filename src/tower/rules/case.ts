/**
 * The names that differ from another only in case, where one of them is new. A disk that ignores case can hold only
 * one of each such group. Twins that were there before are not reported.
 */
export function caseCollisions(names: readonly string[], before: readonly string[]): string[] {
  const old = new Set(before);
  const spellings = new Map<string, string[]>();
  for (const name of new Set(names)) {
    const folded = name.normalize('NFC').toLowerCase();
    spellings.set(folded, [...(spellings.get(folded) ?? []), name]);
  }
  return [...spellings.values()]
    .filter((twins) => twins.length > 1 && twins.some((name) => !old.has(name)))
    .flat();
}

import { ancestry } from './scope';

/**
 * The names that added paths bring in and that differ from another only in case, each with its twins.
 * A disk that ignores case can hold only one of them. Twins that were there before are not reported.
 */
export function caseCollisions(all: readonly string[], added: readonly string[]): string[] {
  const isAdded = new Set(added);
  const old = new Set(all.filter((path) => !isAdded.has(path)).flatMap(ancestry));
  const spellings = new Map<string, string[]>();
  for (const name of new Set(all.flatMap(ancestry))) {
    const folded = name.normalize('NFC').toLowerCase();
    spellings.set(folded, [...(spellings.get(folded) ?? []), name]);
  }
  return [...spellings.values()]
    .filter((twins) => twins.length > 1 && twins.some((name) => !old.has(name)))
    .flat();
}

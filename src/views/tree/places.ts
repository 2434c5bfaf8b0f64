import type { Target } from '../ui/target';
import type { Row } from './row';

/** A row's place in the tree. It outlives the row's look, and is what the editor hands to a command. */
export interface Place extends Target {
  /** The parent's id, a slash and the row's key. */
  id: string;
  row: Row;
  parent?: Place;
  below: Place[];
}

/**
 * Puts new rows under a place, and gives the outermost places that must be drawn again.
 * A row that keeps its key keeps its place.
 */
export function update(parent: Place, rows: readonly Row[]): Place[] {
  const before = parent.below;
  const byKey = new Map(before.map((place) => [place.row.key, place]));
  const stale: Place[] = [];
  parent.below = rows.map((row) => {
    const place = byKey.get(row.key) ?? { id: `${parent.id}/${row.key}`, row, parent, below: [] };
    const looksDifferent = lookOf(row) !== lookOf(place.row);
    const staleBelow = update(Object.assign(place, row, { row }), row.children ?? []);
    stale.push(...(looksDifferent ? [place] : staleBelow));
    return place;
  });
  const isSameList = before.length === rows.length && before.every((place, at) => place === parent.below[at]);
  return isSameList ? stale : [parent];
}

/** Every place under this one, the outermost first. */
export function placesUnder({ below }: Place): Place[] {
  const levels: Place[][] = [];
  for (let level = below; level.length > 0; level = level.flatMap((place) => place.below)) levels.push(level);
  return levels.flat();
}

function lookOf(row: Row): string {
  return JSON.stringify({ ...row, children: undefined });
}

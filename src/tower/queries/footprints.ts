import { inSlices } from '../../platform/slices';
import type { Change } from '../git/changes';
import type { Git } from '../git/git';
import type { History } from '../git/history';
import { type Range, readChangeLists, readRemovedFolders } from '../git/ranges';
import { ancestry } from '../rules/scope';
import { intersect } from '../rules/sets';

/** The paths that the change between two commits touches, in the forms that can collide with another change. */
export interface Footprint {
  from: string;
  to: string;
  files: ReadonlyMap<string, Change>;
  folders: ReadonlySet<string>;
  addsTo: ReadonlySet<string>;
  /** The folders that are gone, where files were added elsewhere. Git may take those for renamed. */
  movedAway: ReadonlySet<string>;
}

export function footprintOf(history: History, from: string, to: string): Promise<Footprint> {
  return history.remember(`footprint ${from} ${to}`, async () => {
    const changes = await history.changes(from, to);
    return footprint([from, to], changes, mayRename(changes) ? await history.removedFolders(from, to) : []);
  });
}

/** Few enough that parsing git's answer does not hold up the thread. */
const RANGES_AT_ONCE = 250;

/** The footprints of thousands of ranges, from few git processes. They are not remembered. Any may be missing. */
export async function readFootprints(git: Git, ranges: readonly Range[]): Promise<Footprint[]> {
  const footprints: Footprint[] = [];
  for (let first = 0; first < ranges.length; first += RANGES_AT_ONCE) {
    const changed = await readChangeLists(git, ranges.slice(first, first + RANGES_AT_ONCE));
    const renaming = [...changed].filter(([, changes]) => mayRename(changes)).map(([range]) => range);
    const removed = await readRemovedFolders(git, renaming);
    await inSlices(changed, ([range, changes]) => {
      const movedAway = mayRename(changes) ? removed.get(range) : [];
      if (movedAway) footprints.push(footprint(range, changes, movedAway));
    });
  }
  return footprints;
}

function mayRename(changes: readonly Change[]): boolean {
  return (
    changes.some(({ status }) => status === 'added') && changes.some(({ status }) => status === 'deleted')
  );
}

function footprint([from, to]: Range, changes: readonly Change[], movedAway: readonly string[]): Footprint {
  const foldersOf = (some: readonly Change[]): Set<string> =>
    new Set(some.flatMap(({ path }) => ancestry(path).slice(0, -1)));
  return {
    from,
    to,
    files: new Map(changes.map((change) => [change.path, change])),
    folders: foldersOf(changes),
    addsTo: foldersOf(changes.filter(({ status }) => status === 'added')),
    movedAway: new Set(movedAway),
  };
}

/** A file against a folder, or a new file in a folder that the other side may have renamed. */
export function foldersCollide(a: Footprint, b: Footprint): boolean {
  const oneWay = (x: Footprint, y: Footprint): boolean =>
    intersect(x.files, y.folders) || intersect(x.addsTo, y.movedAway);
  return oneWay(a, b) || oneWay(b, a);
}

export function canCollide(a: Footprint, b: Footprint): boolean {
  return intersect(a.files, b.files) || foldersCollide(a, b);
}

import type { Change } from '../git/changes';
import type { History } from '../git/history';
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
    const foldersOf = (some: Change[]): Set<string> =>
      new Set(some.flatMap(({ path }) => ancestry(path).slice(0, -1)));
    const added = changes.filter(({ status }) => status === 'added');
    const mayRename = added.length > 0 && changes.some(({ status }) => status === 'deleted');
    return {
      from,
      to,
      files: new Map(changes.map((change) => [change.path, change])),
      folders: foldersOf(changes),
      addsTo: foldersOf(added),
      movedAway: new Set(mayRename ? await history.removedFolders(from, to) : []),
    };
  });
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

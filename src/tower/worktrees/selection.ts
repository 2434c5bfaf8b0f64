import { listFirstFew } from '../../platform/phrase';
import { pathsOf, type StatusEntry } from '../git/status';
import { invalidArguments } from '../model/errors';
import type { Mission } from '../model/records';
import { ancestry, outsideScope } from '../rules/scope';

/** The uncommitted changes at or under these paths. A path with none is an error, since it is most likely a typo. */
export function selectChanges(entries: readonly StatusEntry[], paths: readonly string[]): StatusEntry[] {
  const wanted = new Set(paths.map((path) => path.normalize('NFC')));
  const used = new Set(['.']);
  const chosen = entries.filter(({ path }) => {
    const covering = ['.', ...ancestry(path.normalize('NFC'))].filter((part) => wanted.has(part));
    for (const part of covering) used.add(part);
    return covering.length > 0;
  });
  const idle = paths.filter((path) => !used.has(path.normalize('NFC')));
  if (idle.length > 0) throw invalidArguments([`paths: nothing is uncommitted in ${listFirstFew(idle)}`]);
  return chosen;
}

/** The changes that a mission may not make. A survey may make none. */
export function strayChanges(
  entries: readonly StatusEntry[],
  { kind, scope }: Mission,
  shared: readonly string[],
): StatusEntry[] {
  const strays = new Set(outsideScope(pathsOf(entries), scope, shared));
  return entries.filter(({ path }) => kind === 'survey' || strays.has(path));
}

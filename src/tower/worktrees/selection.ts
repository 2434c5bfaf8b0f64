import type { StatusEntry } from '../git/status';
import { some } from '../model/blockers';
import { invalidArguments } from '../model/errors';

/** The uncommitted changes at or under these paths. A path with none is an error, since it is most likely a typo. */
export function selectChanges(
  operation: string,
  entries: readonly StatusEntry[],
  paths: readonly string[],
): StatusEntry[] {
  const covers = (path: string, { path: file }: StatusEntry): boolean =>
    path === '.' || `${file}/`.normalize('NFC').startsWith(`${path}/`.normalize('NFC'));
  const idle = paths.filter((path) => path !== '.' && !entries.some((entry) => covers(path, entry)));
  if (idle.length > 0) throw invalidArguments(operation, [`paths: nothing is uncommitted in ${some(idle)}`]);
  return entries.filter((entry) => paths.some((path) => covers(path, entry)));
}

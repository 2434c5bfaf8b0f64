import { listFirstFew } from '../../platform/phrase';
import type { StatusEntry } from '../git/status';
import { invalidArguments } from '../model/errors';

/** The uncommitted changes at or under these paths. A path with none is an error, since it is most likely a typo. */
export function selectChanges(entries: readonly StatusEntry[], paths: readonly string[]): StatusEntry[] {
  const covers = (path: string, { path: file }: StatusEntry): boolean =>
    path === '.' || `${file}/`.normalize('NFC').startsWith(`${path}/`.normalize('NFC'));
  const idle = paths.filter((path) => path !== '.' && !entries.some((entry) => covers(path, entry)));
  if (idle.length > 0) throw invalidArguments([`paths: nothing is uncommitted in ${listFirstFew(idle)}`]);
  return entries.filter((entry) => paths.some((path) => covers(path, entry)));
}

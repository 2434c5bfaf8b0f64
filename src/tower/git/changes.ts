export interface Change {
  path: string;
  status: 'added' | 'deleted' | 'modified';
  /** The new mode and object. Zeros for a deleted path. */
  mode: string;
  object: string;
  oldMode: string;
  oldObject: string;
}

export const EXECUTABLE_MODE = '100755';
export const FOLDER_MODE = '040000';
export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

/** A moved file counts as a deletion and an addition, so that its old path meets the scope too. */
export const EVERY_CHANGE = ['-r', '-z', '--no-renames', '--ignore-submodules=none'];

const STATUSES: Record<string, Change['status']> = { A: 'added', D: 'deleted' };

export function parseRawChanges(output: string): Change[] {
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w+)\0([^\0]+)\0/g)].map(
    ([, oldMode = '', mode = '', oldObject = '', object = '', letter = '', path = '']) => ({
      path,
      status: STATUSES[letter] ?? 'modified',
      mode,
      object,
      oldMode,
      oldObject,
    }),
  );
}

/** What `diff-tree --stdin --always` prints: for each question a commit's id, and then its changes. */
export function parseChangeLists(output: string): Change[][] {
  const lists: Change[][] = [];
  for (const [record] of output.matchAll(/:[^\0]+\0[^\0]+\0|\w+\0/g)) {
    if (record.startsWith(':')) lists.at(-1)?.push(...parseRawChanges(record));
    else lists.push([]);
  }
  return lists;
}

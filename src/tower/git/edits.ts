import type { Change } from './changes';
import type { Git } from './git';

/** A change as a person reads it: a moved file is one, under its new path. Scopes and gates use `Change`. */
export interface Edit extends Omit<Change, 'status'> {
  status: Change['status'] | 'renamed';
  /** The path that a renamed file had. */
  from?: string;
  /** Missing where git takes the file for binary. */
  lines?: { added: number; removed: number };
}

export interface Rename {
  from: string;
  path: string;
}

const WITH_RENAMES = ['-z', '--find-renames', '--ignore-submodules=none'];
const STATUSES: Record<string, Edit['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

export async function readEdits(git: Git, from: string, to: string): Promise<Edit[]> {
  return parseEdits(
    await git.run(['diff-tree', '-r', ...WITH_RENAMES, '--raw', '--numstat', from, to, '--']),
  );
}

/** The files that were moved with `git mv` and not yet committed, edited or not. */
export async function uncommittedRenames(git: Git): Promise<Rename[]> {
  const output = await git.run(['diff-index', ...WITH_RENAMES, '--raw', '--diff-filter=R', 'HEAD', '--']);
  return parseEdits(output).flatMap(({ from, path }) => (from ? [{ from, path }] : []));
}

/** Git prints every raw record, and then the line counts in the same order. */
function parseEdits(output: string): Edit[] {
  const fields = output.split('\0').reverse();
  const next = (): string => fields.pop() ?? '';
  const edits: Edit[] = [];
  while (fields.at(-1)?.startsWith(':')) {
    const [oldMode = '', mode = '', oldObject = '', object = '', letter = ''] = next().slice(1).split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    const names = status === 'renamed' ? { from: next(), path: next() } : { path: next() };
    edits.push({ ...names, status, mode, object, oldMode, oldObject });
  }
  for (const edit of edits) {
    const [, added, removed] = /^(\d+)\t(\d+)\t/.exec(next()) ?? [];
    if (added) edit.lines = { added: Number(added), removed: Number(removed) };
    // Both paths of a renamed file follow its counts.
    if (edit.from) fields.splice(-2);
  }
  return edits;
}

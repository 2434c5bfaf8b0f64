import { join } from 'node:path';
import { exists } from '../../platform/files';
import { EXECUTABLE_MODE, LINK_MODE, SUBMODULE_MODE } from '../git/changes';
import { type Edit, type Rename, uncommittedRenames } from '../git/edits';
import type { History } from '../git/history';
import type { Landed, Mission } from '../model/records';
import type { Project } from '../runtime/context';
import { gitIn } from '../worktrees/location';

/** What line counts do not say of a change. */
export type FileTrait =
  'binary' | 'empty' | 'symlink' | 'submodule' | 'type-changed' | 'executable' | 'not-executable';

export interface ChangedFile extends Pick<Edit, 'path' | 'status' | 'from'> {
  added: number;
  removed: number;
  traits?: FileTrait[];
}

/** The files that differ between two commits, as a person is shown them. A renamed file is one. */
export async function changedFiles(history: History, { before, after }: Landed): Promise<ChangedFile[]> {
  return (await history.edits(before, after)).map((edit) => {
    const { path, status, from, lines } = edit;
    const traits = traitsOf(edit);
    // Git counts a link's target and a submodule's commit as a line.
    const counted = traits.includes('symlink') || traits.includes('submodule') ? undefined : lines;
    return {
      path,
      status,
      ...(counted ?? { added: 0, removed: 0 }),
      ...(from && { from }),
      ...(traits.length > 0 && { traits }),
    };
  });
}

/** Which of a worktree's uncommitted paths are the two names of one file. */
export async function renamesAmong(
  project: Project,
  { worktree }: Mission,
  uncommitted: readonly string[],
): Promise<Rename[]> {
  if (!worktree || uncommitted.length < 2) return [];
  // Most worktrees have lost no file, and that saves a process.
  const present = await Promise.all(uncommitted.map((path) => exists(join(worktree.path, path))));
  return present.includes(false) ? uncommittedRenames(gitIn(project, worktree)) : [];
}

const SPECIAL: Record<string, FileTrait> = { [LINK_MODE]: 'symlink', [SUBMODULE_MODE]: 'submodule' };

function traitsOf({ status, mode, oldMode, lines }: Edit): FileTrait[] {
  const hasBothSides = status !== 'added' && status !== 'deleted';
  const special = SPECIAL[status === 'deleted' ? oldMode : mode];
  if (hasBothSides && SPECIAL[oldMode] !== special) return ['type-changed', ...(special ? [special] : [])];
  if (special) return [special];
  const traits: FileTrait[] = [];
  if (!lines) traits.push('binary');
  else if (!hasBothSides && lines.added + lines.removed === 0) traits.push('empty');
  if (mode !== oldMode && mode === EXECUTABLE_MODE) traits.push('executable');
  else if (mode !== oldMode && hasBothSides) traits.push('not-executable');
  return traits;
}

import { l10n } from 'vscode';
import type { ChangedFile, FileTrait } from '../../tower/queries/changed-files';
import type { MissionSummary } from '../../tower/queries/overview';
import { oneLine } from '../ui/plain-text';
import { joined, lineCounts } from './wording';

/** A file in a list of a mission's changes. */
export interface ListedFile {
  path: string;
  /** Its path, and the one that it has left by a rename that is not committed. */
  names: string[];
  /** Such as "renamed from a.js" or "binary". */
  note: string;
  /** Empty where no line has changed. */
  lines: string;
  uncommitted: boolean;
}

/** The committed files and then the uncommitted ones, each once, whatever names it has had. */
export function listedFiles({ files, uncommitted, uncommittedRenames = [] }: MissionSummary): ListedFile[] {
  const committed = new Map(files.map((file) => [file.path, file]));
  const dirty = new Set(uncommitted);
  const movedFrom = new Map(uncommittedRenames.map(({ from, path }) => [path, from]));
  const left = new Set(movedFrom.values());
  return [...new Set([...committed.keys(), ...dirty])]
    .filter((path) => !left.has(path))
    .map((path) => {
      const moved = movedFrom.get(path);
      const file = committed.get(moved ?? path) ?? committed.get(path);
      const from = file?.from ?? moved;
      return {
        path,
        names: moved ? [path, moved] : [path],
        note: joined(from && l10n.t('renamed from {0}', oneLine(from)), ...(file ? notesOn(file) : [])),
        lines: file && file.added + file.removed > 0 ? lineCounts([file]) : '',
        uncommitted: dirty.has(path),
      };
    });
}

function notesOn({ status, added, removed, traits = [] }: ChangedFile): string[] {
  const names: Record<FileTrait, string> = {
    binary: l10n.t('binary'),
    empty: l10n.t('empty'),
    symlink: l10n.t('symbolic link'),
    submodule: l10n.t('submodule'),
    'type-changed': l10n.t('type changed'),
    executable: l10n.t('made executable'),
    'not-executable': l10n.t('no longer executable'),
  };
  // Without line counts, nothing else tells a new file from one that is gone.
  const fate = { added: l10n.t('added'), deleted: l10n.t('deleted'), modified: '', renamed: '' }[status];
  return [...traits.map((trait) => names[trait]), added + removed === 0 ? fate : ''];
}

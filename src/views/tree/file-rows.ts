import { posix } from 'node:path';
import { l10n, Uri } from 'vscode';
import type { MissionSummary } from '../../tower/queries/overview';
import { fileCount, joined, lineCounts } from '../missions/wording';
import { oneLine } from '../ui/plain-text';
import type { Target } from '../ui/target';
import { commandRows } from './command-rows';
import type { Row } from './row';

/** The diff editor and the mission page have the rest. */
const MOST_FILES = 200;

export function changeRows({ files, uncommitted }: MissionSummary, target: Target): Row[] {
  const committed = new Map(files.map((file) => [file.path, file]));
  const dirty = new Set(uncommitted);
  const paths = [...new Set([...committed.keys(), ...dirty])];
  if (paths.length === 0) return [];
  const children = paths.slice(0, MOST_FILES).map((path): Row => {
    const row = fileRow(path, target);
    const file = committed.get(path);
    const actions = dirty.has(path) ? (['openFile', 'discard'] as const) : (['openFile'] as const);
    return {
      ...row,
      description: joined(
        row.description,
        file && lineCounts([file]),
        dirty.has(path) && l10n.t('uncommitted'),
      ),
      onClick: { title: row.label, command: 'tower.showChanges', arguments: [{ ...target, files: [path] }] },
      menu: actions,
      buttons: actions,
    };
  });
  const rest = paths.length > MOST_FILES ? commandRows(['showChanges'], target) : [];
  const description = joined(fileCount(paths.length), lineCounts(files));
  return [
    {
      ...target,
      key: 'changes',
      label: l10n.t('Changes'),
      description,
      icon: 'diff',
      buttons: ['showChanges'],
      children: [...children, ...rest],
    },
  ];
}

export function fileRow(path: string, owner: Target): Row {
  const target = { ...owner, files: [path] };
  const folder = posix.dirname(path);
  return {
    ...target,
    key: `file ${path}`,
    label: oneLine(posix.basename(path)),
    description: folder === '.' ? undefined : oneLine(folder),
    tooltip: [path],
    icon: 'file',
    // A scheme of its own gives the file's icon without the decorations of the checkout's file.
    resource: Uri.from({ scheme: 'tower-row', path: `/${path}`.replace(/^\/+/, '/') }),
    onClick: { title: path, command: 'tower.openFile', arguments: [target] },
    menu: ['openFile'],
  };
}

import { posix } from 'node:path';
import { l10n, Uri } from 'vscode';
import type { MissionSummary } from '../../tower/queries/overview';
import { listedFiles } from '../missions/file-changes';
import { fileCount, joined, lineCounts } from '../missions/wording';
import { oneLine } from '../ui/plain-text';
import type { Target } from '../ui/target';
import { commandRows } from './command-rows';
import type { Row } from './row';

/** The diff editor and the mission page have the rest. */
const MOST_FILES = 200;

export function changeRows(summary: MissionSummary, target: Target): Row[] {
  const { files } = summary;
  const listed = listedFiles(summary);
  if (listed.length === 0) return [];
  const children = listed.slice(0, MOST_FILES).map(({ path, names, note, lines, uncommitted }): Row => {
    const row = fileRow(path, target);
    const actions = uncommitted ? (['openFile', 'discard'] as const) : (['openFile'] as const);
    return {
      ...row,
      files: names,
      description: joined(row.description, lines, note, uncommitted && l10n.t('uncommitted')),
      tooltip: note ? [path, note] : [path],
      onClick: { title: row.label, command: 'tower.showChanges', arguments: [{ ...target, files: names }] },
      menu: actions,
      buttons: actions,
    };
  });
  const rest = listed.length > MOST_FILES ? commandRows(['showChanges'], target) : [];
  const hasLines = listed.some(({ lines }) => lines);
  const description = joined(fileCount(listed.length), hasLines && lineCounts(files));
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

/** What an open merge brings in is nobody's change here, so it has no Discard. */
export function incomingRows({ mission, merge }: MissionSummary, target: Target): Row[] {
  if (!merge?.incoming.length) return [];
  return [
    {
      key: 'incoming',
      label: l10n.t('Incoming from {0}', oneLine(mission.base)),
      description: fileCount(merge.incoming.length),
      icon: 'arrow-down',
      children: merge.incoming.slice(0, MOST_FILES).map((path) => fileRow(path, target)),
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

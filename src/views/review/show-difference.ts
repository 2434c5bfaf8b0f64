import { commands, l10n } from 'vscode';
import { between } from '../../tower/queries/between';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { committedDifferences } from './differences';
import { sidesOf } from './show-changes';

/** Opens how one mission's commits differ from another's. It belongs to neither, so it takes no comment or verdict. */
export async function showDifference(
  { checkout, tower }: OpenRepository,
  from: string,
  to: string,
): Promise<void> {
  const [left, right] = await Promise.all([tower.missionDetail(from), tower.missionDetail(to)]);
  if (!left.range || !right.range) {
    tell('info', l10n.t('{0} has no changes to show.', left.range ? to : from));
    return;
  }
  const range = await between(tower.history, left.range, right.range);
  const differences = await committedDifferences(tower.history, range);
  if (differences.length === 0) {
    tell('info', l10n.t('{0} and {1} have committed the same.', from, to));
    return;
  }
  const title = `${from} ↔ ${to}`;
  const resources = differences.map((difference) => {
    const [before, after] = sidesOf({ checkout, missionId: title }, difference);
    return [after ?? before, before, after];
  });
  await commands.executeCommand('vscode.changes', title, resources);
  if (range.includesBase) {
    tell('warning', l10n.t('They began at different commits of the base, whose own changes show here too.'));
  }
}

import * as vscode from 'vscode';
import { isOpen } from '../../tower/rules/lifecycle';
import type { PickedMission } from '../missions/pick';
import { missionLabel, statusName } from '../missions/wording';
import { tell } from '../ui/notifications';
import { edit } from './missions';

const { l10n } = vscode;

/** Lists the open missions and the present dependencies. An abandoned one is unticked, so that Enter drops it. */
export async function editDependencies(picked: PickedMission): Promise<void> {
  const { repository, mission } = picked;
  const others = (await repository.current()).missions
    .map((summary) => summary.mission)
    .filter((other) => other.id !== mission.id && (isOpen(other) || mission.deps.includes(other.id)));
  // The overview leaves out missions that closed long ago.
  const older = mission.deps.filter((id) => !others.some((other) => other.id === id));
  for (const id of older) others.push((await repository.tower.missionDetail(id)).mission);
  if (others.length === 0) {
    tell('info', l10n.t('There is no other open mission for {0} to wait for.', mission.id));
    return;
  }
  const items = others.map((other) => ({
    id: other.id,
    label: missionLabel(other),
    description: mission.orderDeps.includes(other.id)
      ? l10n.t('its scope overlaps')
      : statusName(other.status),
    picked: mission.deps.includes(other.id) && other.status !== 'abandoned',
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: missionLabel(mission),
    placeHolder: l10n.t('Which missions must merge first?'),
    canPickMany: true,
    ignoreFocusOut: true,
  });
  const deps = chosen?.map(({ id }) => id);
  const isSame = deps?.length === mission.deps.length && deps.every((id) => mission.deps.includes(id));
  if (deps && !isSame) await edit(picked, { deps });
}

import * as vscode from 'vscode';
import type { MissionSummary } from '../../tower/queries/overview';
import type { OpenRepository } from '../repositories/open-repository';
import { repositoriesMeant } from '../repositories/pick';
import type { Repositories } from '../repositories/repositories';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import { type Target, targetOf } from '../ui/target';
import { tipsOf } from './groups';
import { joined, missionDescription, missionLabel } from './wording';

export interface MissionChoice {
  placeholder: string;
  /** Which missions to list. One that the argument names is taken as it is, and Tower judges it. */
  filter?: (summary: MissionSummary) => boolean;
}

export interface PickedMission extends MissionSummary {
  repository: OpenRepository;
  /** Names this mission to another command. */
  target: Target;
  /** What the person had in sight: the tips that the argument gave, or else this mission's as it was picked. */
  tips: Record<string, string>;
}

function picked(repository: OpenRepository, summary: MissionSummary, shown?: Target['tips']): PickedMission {
  const target = { checkout: repository.checkout, missionId: summary.mission.id };
  return { ...summary, repository, target, tips: { ...tipsOf([summary]), ...shown } };
}

export async function pickMission(
  repositories: Repositories,
  argument: unknown,
  { placeholder, filter = () => true }: MissionChoice,
): Promise<PickedMission | undefined> {
  const meant = await repositoriesMeant(repositories, argument);
  const [first] = meant;
  if (!first) return undefined;
  const { missionId, tips, commit } = targetOf(argument);
  if (missionId) {
    return picked(first, await first.tower.missionDetail(missionId), commit ? { [missionId]: commit } : tips);
  }

  // One broken repository must not hide the missions of the others.
  await (meant.length > 1 ? Promise.all(meant.map((repository) => repository.refresh())) : first.current());
  const missions = meant.flatMap(
    (repository) => repository.overview?.missions.map((summary) => picked(repository, summary)) ?? [],
  );
  const items = missions.filter(filter).map((choice) => ({
    label: missionLabel(choice.mission),
    description: joined(
      meant.length > 1 && oneLine(choice.repository.name),
      missionDescription(choice, choice.repository.overview?.base),
    ),
    choice,
  }));
  if (items.length > 0) {
    return (await vscode.window.showQuickPick(items, { placeHolder: placeholder }))?.choice;
  }
  if (missions.length > 0) tell('info', vscode.l10n.t('That applies to no mission just now.'));
  else tell('info', vscode.l10n.t('There are no missions yet.'), ['newMission']);
  return undefined;
}

import { l10n } from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import type { MissionView } from '../../tower/queries/results';
import { isUnstarted } from '../../tower/rules/lifecycle';
import { pickCrew } from '../agents/pick-crew';
import { isAtWork } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { missionLabel, sentences } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { commandFor, execute } from '../ui/commands';
import { choose, confirm, offer } from '../ui/notifications';
import { askAndKeep } from '../ui/questions';
import { unfinished } from '../ui/unfinished';
import { missionCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';

const MOST_UNDO_BUTTONS = 2;

type StartWorker = (mission: PickedMission, runtime?: 'manual') => Promise<void>;

export function registerAttempts(workbench: Workbench, startWorker: StartWorker): void {
  missionCommand(workbench, 'tryAgain', l10n.t('Make another attempt at which mission?'), (mission) =>
    tryAgain(workbench, mission, startWorker),
  );
  missionCommand(workbench, 'choose', l10n.t('Which attempt should land?'), chooseAttempt);
}

async function tryAgain(
  workbench: Workbench,
  picked: PickedMission,
  startWorker: StartWorker,
): Promise<void> {
  const { repository, mission, target } = picked;
  const agent = await pickCrew(workbench, picked, l10n.t('Who makes the new attempt?'));
  if (!agent) return;
  const topic = ['tryAgain', repository.checkout, mission.id, agent];
  const model =
    agent === 'manual'
      ? ''
      : await askAndKeep(topic, l10n.t('Which model? Leave this empty for the usual one.'), {
          title: missionLabel(mission),
          validateInput: () => undefined,
        });
  if (model === undefined) return;

  const crew = agent === 'manual' ? {} : { agent, model: model.trim() || undefined };
  const args = { missionId: mission.id, ...crew };
  const { forecast } = await repository.run('attempt', { ...args, dryRun: true });
  const [start, plan] = [l10n.t('Start'), l10n.t('Plan Only')];
  const detail = sentences(
    agent !== 'manual' && (forecast?.summary ?? false),
    l10n.t('No attempt lands until you choose it.'),
  );
  // A planned mission cannot say that it is to be done by hand, and a run would start an agent on it.
  const buttons = agent === 'manual' ? [start] : [start, plan];
  const answer = await choose(l10n.t('Start another attempt at {0}?', mission.id), detail, ...buttons);
  if (!answer) return;
  const added = { ...target, missionId: (await repository.run('attempt', args)).mission.id };
  unfinished.forget(topic);
  await execute('tower.showMission', added);
  const toStart = answer === start && (await workbench.pickMission(added, { placeholder: '' }));
  if (toStart) await startWorker(toStart, agent === 'manual' ? agent : undefined);
}

async function chooseAttempt({ repository, mission, target, tips }: PickedMission): Promise<void> {
  const atWork = (await repository.current()).missions
    .filter((other) => mission.rivals?.includes(other.mission.id) && other.agents.some(isAtWork))
    .map((other) => other.mission.id);
  if (atWork.length > 0) {
    const question = l10n.t('Choose {0} while {1} is still at work?', mission.id, listFirstFew(atWork));
    const detail = l10n.t(
      'The other attempts stop and are abandoned. Their files are kept, and Undo brings them back.',
    );
    if (!(await confirm(question, detail, l10n.t('Choose')))) return;
  }
  const { abandoned, warnings } = await repository.run('choose', { missionId: mission.id });
  const text = sentences(
    l10n.t('Chose {0}.', mission.id),
    abandoned.length > 0 && l10n.t('Abandoned {0}.', abandoned.join(', ')),
    ...warnings,
  );
  const land = mission.status === 'completed' ? [commandFor('land', { ...target, tips })] : [];
  const undo = abandoned.slice(0, MOST_UNDO_BUTTONS).map((missionId) => ({
    ...commandFor('undo', { ...target, missionId }),
    title: l10n.t('Bring {0} Back', missionId),
  }));
  offer(warnings.length > 0 ? 'warning' : 'info', text, [...land, ...undo]);
}

/** Says what the attempts among these missions will cost, where a run would start them. False where that is too much. */
export async function confirmAttempts(
  repository: OpenRepository,
  missions: readonly MissionView[],
): Promise<boolean> {
  const missionIds = missions
    .filter((mission) => mission.siblings && isUnstarted(mission))
    .map(({ id }) => id);
  if (missionIds.length === 0) return true;
  const { forecast } = await repository.run('spending', { forecastFor: missionIds });
  if (!forecast) return true;
  return confirm(
    l10n.t('Start the attempts {0}?', listFirstFew(missionIds, 8)),
    forecast.summary,
    l10n.t('Start'),
  );
}

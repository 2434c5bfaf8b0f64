import { l10n } from 'vscode';
import type { Log } from '../../platform/events';
import type { PickedMission } from '../missions/pick';
import { missionLabel, sentences } from '../missions/wording';
import { draftsIn } from '../review/drafts';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { withText } from '../ui/questions';
import { missionCommand, perform } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';
import { stopRequiringCheckout } from './before-landing';

/** Giving a mission up, and bringing a closed one back. */
export function registerTakingBack(workbench: Workbench): void {
  const { command, log, pickMission } = workbench;
  const placeholder = l10n.t('Undo which mission?');
  missionCommand(workbench, 'abandon', l10n.t('Abandon which mission?'), abandon);
  missionCommand(workbench, 'undo', placeholder, (mission) => undo(log, mission));
  command('tower.undoFromHere', async (argument) => {
    const picked = await pickMission(argument, { placeholder });
    if (picked) await undo(log, picked, await stopRequiringCheckout(picked.repository));
  });
}

async function abandon({ repository, mission, target }: PickedMission): Promise<void> {
  const prompt = l10n.t('Why is it abandoned? Its work is kept, and Undo brings it back.');
  const options = { title: missionLabel(mission), value: l10n.t('No longer needed') };
  await withText(['abandon', repository.checkout, mission.id], prompt, options, async (note) => {
    const result = await repository.run('mission', { missionId: mission.id, status: 'abandoned', note });
    const { warnings = [] } = result.ok ? result : {};
    const text = sentences(l10n.t('Abandoned {0}.', mission.id), ...warnings);
    tell(warnings.length > 0 ? 'warning' : 'info', text, ['undo'], target);
  });
}

/** `aside` says what else the click did. */
async function undo(log: Log, picked: PickedMission, aside: string | false = false): Promise<void> {
  const { repository, mission } = picked;
  const result = await perform(repository, l10n.t('Undoing {0}', mission.id), 'undo', {
    missionId: mission.id,
  });
  if (!result.ok) {
    const isElsewhere = result.blockers.some(({ code }) => code === 'base-wrong-branch');
    showRefusal(log, picked, result.blockers, isElsewhere ? ['undoFromHere'] : []);
    return;
  }
  await draftsIn(repository, log).move(mission.id, result.mission.id);
  const target = { ...picked.target, missionId: result.mission.id };
  tell(
    'info',
    sentences(
      l10n.t('Undid {0}. Its work is open again as {1}.', mission.id, result.mission.id),
      aside,
      ...(result.warnings ?? []),
    ),
  );
  await execute('tower.showMission', target);
}

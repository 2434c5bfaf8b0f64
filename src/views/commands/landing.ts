import { assertTrusted } from '../../tower/config/trust';
import * as vscode from 'vscode';
import type { Log } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import { isOutForReview, needsPullRequest, tipsOf } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { fileCount, missionLabel, sentences } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { confirm, tell } from '../ui/notifications';
import { withText } from '../ui/questions';
import type { Target } from '../ui/target';
import { missionCommand, perform, repositoryCommand, offerToSaveIn } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';
import { confirmLanding, stopRequiringCheckout } from './before-landing';
import type { Documents } from './documents';
import { type Attempt, describeFlaky, showLanding } from './landing-outcome';
import { settleSandbox } from './sandbox-questions';

const { l10n } = vscode;

/** The way from a completed mission into the base. */
export function registerLanding(workbench: Workbench, documents: Documents): void {
  const { log } = workbench;
  const whichToLand = l10n.t('Merge which mission?');
  const whichLog = l10n.t('Show the log of which mission?');
  missionCommand(workbench, 'preflight', l10n.t('Preflight which mission?'), (mission) =>
    preflight(log, mission),
  );
  missionCommand(workbench, 'merge', whichToLand, async (picked) => {
    if (await confirmLanding(log, picked.repository, [picked.mission.id])) await merge(log, picked);
  });
  missionCommand(workbench, 'land', whichToLand, async ({ repository, mission: { id }, tips }) => {
    if (await mayLand(log, repository, [id])) await land(log, repository, [id], { tips });
  });
  missionCommand(workbench, 'landWithMessage', whichToLand, (picked) => landWithMessage(log, picked));
  missionCommand(workbench, 'landFromHere', whichToLand, async ({ repository, mission, tips }, target) => {
    const { toLand = [mission.id], message } = target;
    if (!(await confirmLanding(log, repository, toLand))) return;
    await land(log, repository, toLand, { tips, message, aside: await stopRequiringCheckout(repository) });
  });
  missionCommand(workbench, 'rebase', l10n.t('Rebase which mission?'), (mission) => rebase(log, mission));
  missionCommand(workbench, 'runChecks', l10n.t('Check which mission?'), async (mission) => {
    if (await settleSandbox(workbench, mission.repository)) await runChecks(log, documents, mission);
  });
  missionCommand(workbench, 'showCheckLog', whichLog, (mission) => documents.follow(mission, 'checks'));
  missionCommand(workbench, 'showSetupLog', whichLog, (mission) => documents.follow(mission, 'setup'));
  repositoryCommand(workbench, 'landAll', (repository, target) => landAll(workbench, repository, target));
}

async function preflight(log: Log, picked: PickedMission): Promise<void> {
  const { repository, mission, target } = picked;
  const { ok, blockers, fileCount: count = 0 } = await repository.run('preflight', { missionId: mission.id });
  if (ok) {
    tell('info', l10n.t('{0} passes every gate, and changes {1}.', mission.id, fileCount(count)), ['merge'], {
      ...target,
      tips: tipsOf([picked]),
    });
  } else showRefusal(log, picked, blockers);
}

async function merge(log: Log, picked: PickedMission): Promise<void> {
  const { repository, mission, target } = picked;
  const result = await perform(repository, l10n.t('Merging {0}', mission.id), 'merge', {
    missionId: mission.id,
    expectedTip: picked.tips[mission.id],
  });
  if (!result.ok) {
    showRefusal(log, picked, result.blockers);
    return;
  }
  if (mission.kind === 'survey') {
    tell('info', l10n.t('Closed the survey {0}.', mission.id));
    return;
  }
  const rivals = result.conflicts.map((conflict) => conflict.with);
  const merged = l10n.t('Merged {0} into {1}.', mission.id, mission.base);
  tell(
    'info',
    rivals.length > 0 ? `${merged} ${l10n.t('Now in conflict with it: {0}.', listFirstFew(rivals))}` : merged,
    ['undo'],
    target,
  );
}

async function rebase(log: Log, picked: PickedMission): Promise<void> {
  const { repository, mission } = picked;
  const result = await perform(repository, l10n.t('Rebasing {0}', mission.id), 'rebase', {
    missionId: mission.id,
  });
  if (!result.ok) showRefusal(log, picked, result.blockers);
}

async function runChecks(log: Log, documents: Documents, picked: PickedMission): Promise<void> {
  const { repository, mission, target } = picked;
  const config = await repository.tower.config();
  assertTrusted(config);
  if (config['checks.commands'].length === 0) {
    tell('info', l10n.t('This repository has no check commands yet.'), ['configureCommands'], target);
    return;
  }
  if (!picked.checks?.passed) documents.follow(picked, 'checks');
  const result = await perform(repository, l10n.t('Checking {0}', mission.id), 'check', {
    missionId: mission.id,
  });
  if (!result.ok) {
    showRefusal(log, picked, result.blockers);
    return;
  }
  const flaky = describeFlaky(result.flaky ?? []);
  const text = sentences(l10n.t('The checks of {0} pass.', mission.id), flaky);
  tell(flaky ? 'warning' : 'info', text, flaky ? ['showCheckLog'] : [], target);
}

/** Asks where landing would publish the work, since its name does not say so. */
async function mayLand(
  log: Log,
  repository: OpenRepository,
  missionIds: readonly string[],
): Promise<boolean> {
  const { missions } = repository.overview ?? (await repository.current());
  const chosen = missions.filter(({ mission }) => missionIds.includes(mission.id));
  const named = (members: typeof chosen): string => listFirstFew(members.map(({ mission }) => mission.id));
  const toPush = chosen.filter(needsPullRequest);
  if (toPush.length > 0) {
    const mayPush = await confirm(
      l10n.t('Push {0} and open a pull request for each?', named(toPush)),
      l10n.t('Missions reach the base through pull requests here. Nothing is merged now.'),
      l10n.t('Create Pull Request'),
    );
    if (!mayPush) return false;
  }
  return confirmLanding(log, repository, missionIds);
}

/** A group's button names its missions. Any other means those that the tree shows as completed and not pushed. */
async function landAll(
  workbench: Workbench,
  repository: OpenRepository,
  { toLand, tips }: Target,
): Promise<void> {
  const { log } = workbench;
  const { missions } = repository.overview ?? (await repository.current());
  const completed = missions.filter(({ mission }) => mission.status === 'completed');
  const missionIds =
    toLand ?? completed.filter((each) => !isOutForReview(each)).map(({ mission }) => mission.id);
  if (missionIds.length === 0) {
    const text =
      completed.length > 0
        ? l10n.t('The completed missions are out for review, so there is nothing to land.')
        : l10n.t('No mission is completed, so there is nothing to land.');
    tell('info', text);
  } else if (
    (await offerToSaveIn(workbench, repository, missionIds)) &&
    (await mayLand(log, repository, missionIds))
  ) {
    await land(log, repository, missionIds, { tips: { ...tipsOf(missions), ...tips } });
  }
}

async function landWithMessage(log: Log, { repository, mission, tips }: PickedMission): Promise<void> {
  if (!(await confirmLanding(log, repository, [mission.id]))) return;
  const prompt = l10n.t('Message of the commit on {0}', mission.base);
  const options = { title: missionLabel(mission), value: mission.title };
  await withText(['land', repository.checkout, mission.id], prompt, options, (message) =>
    land(log, repository, [mission.id], { tips, message }),
  );
}

/** Whether all of them landed. */
async function land(
  log: Log,
  repository: OpenRepository,
  missionIds: string[],
  attempt: Attempt,
): Promise<boolean> {
  const { tips = {}, message } = attempt;
  const expectedTip = Object.fromEntries(Object.entries(tips).filter(([id]) => missionIds.includes(id)));
  const landing = await perform(repository, l10n.t('Landing'), 'land', { missionIds, expectedTip, message });
  showLanding(log, repository, landing, attempt);
  return landing.ok;
}

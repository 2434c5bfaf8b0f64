import * as vscode from 'vscode';
import type { Log } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import type { OutputOf } from '../../tower/registry';
import { isOpen } from '../../tower/rules/lifecycle';
import type { PickedMission } from '../missions/pick';
import { blockerTitle, describeBlockers } from '../missions/remedies';
import { fileCount, joined, missionLabel } from '../missions/wording';
import { edit } from '../planning/missions';
import type { OpenRepository } from '../repositories/open-repository';
import { draftsIn } from '../review/drafts';
import { execute } from '../ui/commands';
import { tell } from '../ui/notifications';
import { offerSetUp } from '../ui/offer-set-up';
import { askText } from '../ui/questions';
import { missionCommand, perform, repositoryCommand } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';
import { mayLeaveComments, mayMerge, withOpenDeps } from './before-landing';
import { offerSettingsOnce } from './suggested-settings';
import type { Documents } from './documents';

const { l10n } = vscode;

/** The way from a completed mission into the base, and back out. */
export function registerLanding(workbench: Workbench, documents: Documents): void {
  const { log } = workbench;
  const whichToLand = l10n.t('Merge which mission?');
  const whichToRebase = l10n.t('Rebase which mission?');
  const whichLog = l10n.t('Show the log of which mission?');
  missionCommand(workbench, 'preflight', l10n.t('Preflight which mission?'), (mission) =>
    preflight(log, mission),
  );
  missionCommand(workbench, 'merge', whichToLand, async (mission, { commit }) => {
    if (await mayMerge(log, mission, commit)) await merge(log, mission);
  });
  missionCommand(workbench, 'land', whichToLand, async (mission, { commit }) => {
    if (await mayMerge(log, mission, commit)) await land(log, mission.repository, [mission.mission.id]);
  });
  missionCommand(workbench, 'rebase', whichToRebase, (mission) => rebase(log, mission, false));
  missionCommand(workbench, 'resolveConflicts', whichToRebase, (mission) => rebase(log, mission, true));
  missionCommand(workbench, 'runChecks', l10n.t('Check which mission?'), (mission) =>
    runChecks(log, documents, mission),
  );
  missionCommand(workbench, 'showCheckLog', whichLog, (mission) => documents.follow(mission, 'checks'));
  missionCommand(workbench, 'showSetupLog', whichLog, (mission) => documents.follow(mission, 'setup'));
  missionCommand(workbench, 'pushBranch', l10n.t('Push which mission?'), (mission) => push(log, mission));
  missionCommand(workbench, 'abandon', l10n.t('Abandon which mission?'), abandon);
  missionCommand(workbench, 'undo', l10n.t('Undo which mission?'), (mission) => undo(log, mission));
  repositoryCommand(workbench, 'landAll', async (repository, { toLand }) => {
    if (await mayLeaveComments(log, repository, toLand)) await land(log, repository, toLand);
  });
  repositoryCommand(workbench, 'runPlan', (repository, { toRun }) =>
    runPlan(workbench, repository, toRun && withOpenDeps(repository, toRun)),
  );
}

async function preflight(log: Log, picked: PickedMission): Promise<void> {
  const { repository, mission, target } = picked;
  const { ok, blockers, changedFiles } = await repository.run('preflight', { missionId: mission.id });
  if (ok) {
    tell(
      'info',
      l10n.t('{0} passes every gate, and changes {1}.', mission.id, fileCount(changedFiles.length)),
      ['merge'],
      { ...target, commit: picked.range?.after },
    );
  } else showRefusal(log, picked, blockers);
}

async function merge(log: Log, picked: PickedMission): Promise<void> {
  const { repository, mission, target } = picked;
  const result = await perform(repository, l10n.t('Merging {0}', mission.id), 'merge', {
    missionId: mission.id,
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
  const merged = l10n.t('Merged {0} into {1}.', mission.id, repository.overview?.base ?? '');
  tell(
    'info',
    rivals.length > 0 ? `${merged} ${l10n.t('Now in conflict with it: {0}.', listFirstFew(rivals))}` : merged,
    ['undo'],
    target,
  );
}

async function rebase(log: Log, picked: PickedMission, resolve: boolean): Promise<void> {
  const { repository, mission } = picked;
  const result = await perform(repository, l10n.t('Rebasing {0}', mission.id), 'rebase', {
    missionId: mission.id,
    resolve,
  });
  if (!result.ok) showRefusal(log, picked, result.blockers);
}

async function runChecks(log: Log, documents: Documents, picked: PickedMission): Promise<void> {
  const { repository, mission, target } = picked;
  if ((await repository.tower.config())['checks.commands'].length === 0) {
    tell('info', l10n.t('This repository has no check commands yet.'), ['configureCommands'], target);
    return;
  }
  if (!picked.checks?.passed) documents.follow(picked, 'checks');
  const result = await perform(repository, l10n.t('Checking {0}', mission.id), 'check', {
    missionId: mission.id,
  });
  if (result.ok) tell('info', l10n.t('The checks of {0} pass.', mission.id));
  else showRefusal(log, picked, result.blockers);
}

async function push(log: Log, picked: PickedMission): Promise<void> {
  const { repository, mission } = picked;
  const result = await perform(repository, l10n.t('Pushing {0}', mission.id), 'push', {
    missionId: mission.id,
  });
  if (!result.ok) {
    showRefusal(log, picked, result.blockers);
    return;
  }
  log(result.output);
  tell(
    'info',
    l10n.t(
      'Pushed {0} to {1}. The mission closes once the base holds its work.',
      result.branch,
      result.remote,
    ),
    ['showLog'],
  );
}

async function abandon(picked: PickedMission): Promise<void> {
  const { mission, target } = picked;
  const note = await askText(l10n.t('Why is it abandoned? Its work is kept, and Undo brings it back.'), {
    title: missionLabel(mission),
    value: l10n.t('No longer needed'),
  });
  if (!note) return;
  await edit(picked, { status: 'abandoned', note });
  tell('info', l10n.t('Abandoned {0}.', mission.id), ['undo'], target);
}

async function undo(log: Log, picked: PickedMission): Promise<void> {
  const { repository, mission } = picked;
  const result = await perform(repository, l10n.t('Undoing {0}', mission.id), 'undo', {
    missionId: mission.id,
  });
  if (!result.ok) {
    showRefusal(log, picked, result.blockers);
    return;
  }
  await draftsIn(repository, log).move(mission.id, result.mission.id);
  const target = { ...picked.target, missionId: result.mission.id };
  tell('info', l10n.t('Undid {0}. Its work is open again as {1}.', mission.id, result.mission.id));
  await execute('tower.showMission', target);
}

async function land(log: Log, repository: OpenRepository, missionIds?: string[]): Promise<void> {
  const landing = await perform(repository, l10n.t('Landing'), 'land', { missionIds });
  if (landing.landed.length + landing.failed.length > 0) showLanding(log, repository, landing);
  else tell('info', l10n.t('No mission is completed, so there is nothing to land.'));
}

export async function runPlan(
  workbench: Workbench,
  repository: OpenRepository,
  missionIds?: string[],
): Promise<void> {
  if (!(await repository.current()).missions.some(({ mission }) => isOpen(mission))) {
    tell('info', l10n.t('There is no open mission to run.'), ['newMission'], {
      checkout: repository.checkout,
    });
    return;
  }
  if (!(await mayLeaveComments(workbench.log, repository, missionIds))) return;
  if (!(await offerSettingsOnce(workbench, repository))) return;
  showLanding(
    workbench.log,
    repository,
    await perform(repository, l10n.t('Running the plan'), 'run', { missionIds }),
  );
}

function showLanding(log: Log, repository: OpenRepository, { landed, failed }: OutputOf<'land'>): void {
  const { checkout } = repository;
  const done = landed.length > 0 && l10n.t('Landed {0}.', listFirstFew(landed, 8));
  const [first] = failed;
  if (!first) {
    tell('info', joined(done), landed.length === 1 ? ['undo'] : [], {
      checkout,
      missionId: landed[0],
    });
    return;
  }

  for (const { missionId, blockers } of failed) log(`${missionId}: ${describeBlockers(blockers)}`);
  // An agent that could not start is the same trouble for every mission, and has a way out of its own.
  const fault = failed.flatMap(({ blockers }) => blockers).find(({ needs }) => needs);
  if (fault) {
    offerSetUp(fault.detail);
    return;
  }
  const reasons = failed.map(({ missionId, blockers: [why] }) =>
    why ? `${missionId} (${blockerTitle(why.code)})` : missionId,
  );
  const text = [done, l10n.t('Not landed: {0}.', listFirstFew(reasons))].filter(Boolean).join(' ');
  tell('warning', text, ['showMission', 'showLog'], { checkout, missionId: first.missionId });
}

import { l10n } from 'vscode';
import type { Log } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import { Git } from '../../tower/git/git';
import { RemoteSettings } from '../../tower/git/upstream';
import type { PickedMission } from '../missions/pick';
import { describeBlockers } from '../missions/remedies';
import { sentences } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { missionCommand, perform, repositoryCommand } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';

export function registerRemote(workbench: Workbench): void {
  const { log } = workbench;
  repositoryCommand(workbench, 'sync', (repository, { base, missionId }) => {
    const named = repository.overview?.missions.find(({ mission }) => mission.id === missionId);
    return sync(log, repository, base ?? named?.mission.base);
  });
  missionCommand(workbench, 'pushBranch', l10n.t('Push which mission?'), (mission) => push(log, mission));
}

async function sync(log: Log, repository: OpenRepository, named?: string): Promise<void> {
  if ((await RemoteSettings.read(new Git(repository.checkout))).remotes.length === 0) {
    tell('info', l10n.t('This repository has no remote to sync with. Add one with `git remote add`.'));
    return;
  }
  const result = await perform(repository, l10n.t('Syncing'), 'sync', { base: named });
  if (!result.ok) {
    log(describeBlockers(result.blockers));
    const text = result.blockers.map(({ detail, remedy }) => `${detail} ${remedy}`).join(' ');
    tell('warning', text, ['showCheckout']);
    return;
  }
  const { base, upstream, behind, closed, warnings = [] } = result;
  const moved =
    behind > 0
      ? l10n.t('{0} has caught up with {1}.', base, upstream)
      : l10n.t('{0} has nothing new for {1}.', upstream, base);
  const merged = closed.length > 0 && l10n.t('Now merged: {0}.', listFirstFew(closed));
  tell(warnings.length > 0 ? 'warning' : 'info', sentences(moved, merged, ...warnings));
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

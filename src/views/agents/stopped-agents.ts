import { l10n } from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import { isAtWork, stoppedWithHost } from '../missions/groups';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import type { Target } from '../ui/target';
import type { Workbench } from '../workbench/workbench';

/** Says once that agents stopped with their host, and offers to resume them. Resuming spends, so it only offers. */
export function offerToResume({ context, repositories }: Workbench): void {
  const told = new Set<string>();

  function follow(): void {
    for (const { overview: { missions = [] } = {}, checkout } of repositories.all) {
      // A host that shuts down stops its agents one by one, and one notification is for them all.
      if (missions.some(({ agents }) => agents.some(isAtWork))) continue;
      const stopped = missions.flatMap(stoppedWithHost);
      const stops = stopped.map(({ name, lastActivity }) => JSON.stringify([checkout, name, lastActivity]));
      if (stops.every((stop) => told.has(stop))) continue;
      for (const stop of stops) told.add(stop);
      const text = l10n.t(
        'A reload, a closed window or a crash stopped {0}. No work is lost.',
        listFirstFew(stopped.map(({ name }) => name)),
      );
      const toResume = stopped.map(({ missionId }) => missionId);
      tell('warning', text, ['resumeAgents'], { checkout, toResume });
    }
  }

  follow();
  context.subscriptions.push(repositories.onDidChange(follow));
}

/** Resumes every interrupted agent. From the offer, only those that it named and that nobody has stopped since. */
export async function resumeAgents(repository: OpenRepository, { toResume }: Target): Promise<void> {
  const missionIds = toResume
    ? (await repository.current()).missions
        .filter((summary) => toResume.includes(summary.mission.id) && stoppedWithHost(summary).length > 0)
        .map(({ mission }) => mission.id)
    : [undefined];
  let count = 0;
  for (const missionId of missionIds) {
    count += (await repository.run('adopt', { resume: true, missionId })).resumed.length;
  }
  if (count === 0) tell('info', l10n.t('No agent was interrupted.'));
}

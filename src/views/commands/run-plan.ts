import { l10n } from 'vscode';
import type { Disposable } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import { isOpen } from '../../tower/rules/lifecycle';
import { ensureAgent } from '../agents/choose-agent';
import { tipsOf } from '../missions/groups';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
import { perform, repositoryCommand, offerToSaveIn } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { confirmAttempts } from './attempts';
import { confirmLanding } from './before-landing';
import { showLanding } from './landing-outcome';
import { offerSettingsOnce } from './suggested-settings';

export function registerRunPlan(workbench: Workbench): void {
  repositoryCommand(workbench, 'runPlan', (repository, { toRun }) =>
    runPlan(workbench, repository, toRun && withOpenDeps(repository, toRun)),
  );
}

export async function runPlan(
  workbench: Workbench,
  repository: OpenRepository,
  missionIds?: string[],
): Promise<void> {
  const open = (await repository.current()).missions.map(({ mission }) => mission).filter(isOpen);
  if (open.length === 0) {
    tell('info', l10n.t('There is no open mission to run.'), ['newMission'], {
      checkout: repository.checkout,
    });
    return;
  }
  const ids = missionIds ?? open.map(({ id }) => id);
  if (!(await offerToSaveIn(workbench, repository, ids))) return;
  if (!(await confirmLanding(workbench.log, repository, ids))) return;
  const needsReview = (await repository.tower.config())['review.requireReview'];
  const missions = open.filter(({ id }) => ids.includes(id));
  const jobs = missions.flatMap((mission) => [
    ...(mission.owner === null ? [{ role: 'worker', mission } as const] : []),
    ...(needsReview ? [{ role: 'reviewer', mission } as const] : []),
  ]);
  if ((await ensureAgent(workbench, repository, jobs)) === 'cancelled') return;
  if (!(await confirmAttempts(repository, missions))) return;
  if (!(await offerSettingsOnce(workbench, repository))) return;
  const questions = announceScopeRequests(repository, ids);
  const args = { missionIds, waitForScope: true };
  const landing = await perform(repository, l10n.t('Running the plan'), 'run', args).finally(() =>
    questions.dispose(),
  );
  showLanding(workbench.log, repository, landing, { tips: tipsOf(repository.overview?.missions ?? []) });
}

/** The run waits for the answer to each, so the person must hear of it before the run ends. */
function announceScopeRequests(repository: OpenRepository, missionIds: readonly string[]): Disposable {
  const told = new Map<string, string | undefined>();
  const announce = (): void => {
    for (const { id, scopeRequest } of repository.overview?.missions.map(({ mission }) => mission) ?? []) {
      const isNews = told.get(id) !== scopeRequest?.join();
      told.set(id, scopeRequest?.join());
      if (!scopeRequest || !isNews || !missionIds.includes(id)) continue;
      const text = l10n.t(
        '{0} asks for a wider scope: {1}. The run goes on once you answer.',
        id,
        listFirstFew(scopeRequest),
      );
      tell('warning', text, ['grantScope', 'declineScope', 'openMission'], {
        checkout: repository.checkout,
        missionId: id,
        scopeRequest,
      });
    }
  };
  announce();
  return repository.onDidChange(announce);
}

/** These missions, and the open ones that they wait for. */
function withOpenDeps({ overview }: OpenRepository, missionIds: readonly string[]): string[] {
  const open = overview?.missions.map(({ mission }) => mission).filter(isOpen) ?? [];
  const needed = new Set(missionIds);
  for (const id of needed) {
    for (const dep of open.find((mission) => mission.id === id)?.deps ?? []) needed.add(dep);
  }
  return open.map(({ id }) => id).filter((id) => needed.has(id));
}

import { l10n } from 'vscode';
import { missionCommand, repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { registerBranchCommands } from './branches';
import { editDependencies } from './dependencies';
import { registerMissionEditing } from './missions';

export function registerPlanning(workbench: Workbench): void {
  registerMissionEditing(workbench);
  registerBranchCommands(workbench);
  missionCommand(
    workbench,
    'editDependencies',
    l10n.t('Change the dependencies of which mission?'),
    editDependencies,
  );
  repositoryCommand(workbench, 'planFromGoal', async (repository) =>
    (await import('./plan-from-goal')).planFromGoal(workbench, repository),
  );
}

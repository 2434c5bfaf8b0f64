import { repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import { registerMissionEditing } from './missions';

export function registerPlanning(workbench: Workbench): void {
  registerMissionEditing(workbench);
  repositoryCommand(workbench, 'planFromGoal', async (repository) =>
    (await import('./plan-from-goal')).planFromGoal(workbench, repository),
  );
}

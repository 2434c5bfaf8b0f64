import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { missingObjects } from '../git/objects';
import type { Mission } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import type { Project } from '../runtime/context';

/** The commits and trees that starting or undoing a mission needs. */
function neededBy(mission: Mission): string[] {
  const { landed, worktree, rescue, origin } = mission;
  if (landed) return [landed.before, landed.after];
  const saved = isOpen(mission) ? origin : (rescue ?? origin);
  return worktree || !saved ? [] : [saved.commit, saved.files ?? saved.commit];
}

/** `git gc` deletes a mission's saved work once its ref is deleted, or once a rewritten base has dropped it. */
export async function assertWorkExists({ git }: Project, mission: Mission): Promise<void> {
  const [lost] = await missingObjects(git, neededBy(mission));
  if (lost === undefined) return;
  const otherwise = isOpen(mission)
    ? step('If not, abandon the mission.', 'mission', {
        missionId: mission.id,
        status: 'abandoned',
        note: 'Its work was lost.',
      })
    : step('If not, take the work out or bring it back by hand.');
  throw new CodedError('git-failed', `Git no longer has ${lost}, which holds the work of ${mission.id}.`, {
    steps: [step('Fetch that object from another clone or a backup if you can.'), otherwise],
  });
}

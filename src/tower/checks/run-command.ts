import { CodedError } from '../../platform/errors';
import { exists } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Config } from '../config/schema';
import { assertTrusted } from '../config/trust';
import type { Mission, Worktree } from '../model/records';
import { REPAIR, spawnStep } from '../model/steps';
import { isOpen } from '../rules/lifecycle';
import type { Project } from '../runtime/context';
import { isUnderWay, latestRun } from '../worktrees/run-record';
import { describeRunning, holderOfPort } from '../worktrees/running';

// What must hold before a person's command starts in a worktree. The editor and the terminal both ask here.

type Place = Pick<Worktree, 'path' | 'port' | 'setup'>;
type Subject = Pick<Mission, 'id' | 'status'> & { worktree: Place | null };

/** A closed mission keeps its worktree until the teardown. */
export async function placeOf(mission: Subject): Promise<Place> {
  const { id, status, worktree } = mission;
  if (!worktree) {
    throw isOpen(mission)
      ? new CodedError('invalid-transition', `${id} has no worktree yet.`, { steps: [spawnStep(id)] })
      : new CodedError('invalid-transition', `${id} is ${status}, and has no worktree.`);
  }
  if (await exists(worktree.path)) return worktree;
  throw new CodedError('invalid-transition', `worktree-missing: ${worktree.path} is gone.`, {
    steps: [REPAIR],
  });
}

/**
 * Refuses where `worktrees.run` could not start, whatever its command is.
 * `runningAs` names the process where the mission's work runs already, as after Run or when its agent started a server.
 */
export async function checkRun(
  project: Pick<Project, 'repository'>,
  config: Config,
  mission: Subject,
): Promise<{ place: Place; runningAs?: number }> {
  const { id } = mission;
  const place = await placeOf(mission);
  const run = await latestRun(project, id);
  if (isUnderWay(run)) return { place, runningAs: run?.process.pid };
  const taken = await holderOfPort(place);
  if (taken?.isOwn) return { place, runningAs: taken.holder.pid };

  assertTrusted(config);
  if (place.setup !== 'done') {
    const state = place.setup === 'failed' ? 'failed' : 'has not finished';
    const retry = step(phrase('Start {0} again, which runs its set-up.', id), 'spawn', { missionId: id });
    throw new CodedError('invalid-transition', `The set-up of ${id} ${state}, so its work cannot run.`, {
      steps: isOpen(mission) ? [retry] : [],
    });
  }
  if (taken) {
    throw new CodedError(
      'invalid-transition',
      `The port of ${id} is taken by ${describeRunning([taken.holder])}. Stop that, then try again.`,
    );
  }
  return { place };
}

/** The address on the machine that has the worktree. */
export function addressOf({ port }: Pick<Worktree, 'port'>): string {
  return `http://localhost:${port}/`;
}

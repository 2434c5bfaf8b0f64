import { phrase, type Phrase } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { type Caller, TOWER_NAME } from './callers';
import type { Mission } from './records';

// Steps that several remedies share.

export const REPAIR = step('Have Tower repair it.', 'doctor', { fix: true });
export const TRY_AGAIN = step('Fix that, then try again.');
export const IMPORT_AGAIN = step('Then import again.', 'import');
export const LIST_AGENTS = step('List the agents.', 'roster');

export const REPLACE_MISSING_BASE = [
  step('Restore the branch if you can.'),
  step('If not, close the open missions and make the current branch the base.', 'init', { reanchor: true }),
];
export const START_AFRESH = step('To start again and keep the old file, make a fresh state.', 'doctor', {
  restore: 'fresh',
});
export const RESTORE_STATE = [
  step('To go back and keep the old file, restore the last good copy.', 'doctor', { restore: 'last-good' }),
  START_AFRESH,
];

export const RESTORE_OR_SET_ASIDE = [
  step('Restore the file from a backup if you can.'),
  step('If not, have Tower set it aside and go on without it.', 'doctor', { fix: true }),
];

export function spawnStep(missionId: string): Step {
  return step(phrase('Start {0}.', missionId), 'spawn', { missionId });
}

export function activateStep(missionId: string): Step {
  return step(phrase('Set {0} active.', missionId), 'mission', { missionId, status: 'active' });
}

export function resolveStep(missionId: string): Step {
  return step('Hand the conflict to the worker.', 'rebase', { missionId, resolve: true });
}

/** Empty for a caller that has no tower above it. */
export function askTheTower({ missionId }: Caller): Step[] {
  const message = { to: TOWER_NAME, subject: `${missionId ?? ''} needs help`, body: '' };
  return missionId === undefined ? [] : [step('Ask the tower.', 'send', message)];
}

/** Marks a step as the job of a mission's worker. `manualName` is set if that worker is manual. */
export function byWorker(manualName: string | undefined, task: Step): Step {
  return { ...task, worker: { manualName } };
}

export function commitStep({ id, title }: Mission, manualWorker?: string): Step {
  return byWorker(manualWorker, step('Commit the work.', 'commit', { missionId: id, message: title }));
}

export function landStep(missionId: string): Step {
  return step('Land it, which checks and merges it on top of the base.', 'land', { missionIds: [missionId] });
}

export function settingStep(text: Phrase, key: string, value: unknown): Step {
  return step(text, 'config', { key, value });
}

export function liftLimitStep(missionId: string): Step {
  return { ...activateStep(missionId), needsPerson: true };
}

/** For an attempt whose work the base has from another. */
export function afterAnotherLanded(missionId: string): Step[] {
  return [
    {
      ...step('To replace the attempt that landed, undo it, and choose again.', 'undo', { missionId }),
      needsPerson: true,
    },
    step("To land both, plan a new mission from this one's branch."),
  ];
}

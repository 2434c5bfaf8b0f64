import { firstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Blocker } from '../gates/blockers';
import { classify, type GitOutcome } from '../git/git';
import { mergeError } from '../git/merge';
import { landStep, resolveStep } from '../model/steps';

export function cancelled(id: string): Blocker {
  return { code: 'cancelled', detail: phrase('The landing was cancelled.'), remedy: [landStep(id)] };
}

export const UNDO_LATER_FIRST = step('Undo the later missions first, or revert by hand.');

export function baseMoved(): Blocker {
  return {
    code: 'base-moved',
    detail: phrase('The base moved meanwhile. Nothing was changed.'),
    remedy: [step('Try again.')],
  };
}

export function configChanged(): Blocker {
  const detail = phrase('The configuration changed meanwhile. Nothing was changed.');
  return { code: 'config-changed', detail, remedy: [step('Try again.')] };
}

export function tipMoved(missionId: string, expected: string, tip: string): Blocker {
  return {
    code: 'tip-moved',
    detail: phrase(
      'The branch is at {0}, not at {1}. Nothing was merged.',
      tip.slice(0, 8),
      expected.slice(0, 8),
    ),
    remedy: [step('Read its changes as they are now, then try again.', 'diff', { missionId })],
  };
}

export function conflict(id: string, base: string, files: string[]): Blocker {
  const detail = phrase('Conflicts with {0} in {1}.', base, firstFew(files));
  return { code: 'rebase-conflict', detail, remedy: [resolveStep(id)], files };
}

/** Whatever a hook prints is its own words, and says nothing about git. */
export function hookRefused(outcome: GitOutcome): Blocker {
  return explainFailure(outcome, outcome.stopped === 'timeout' ? 'timeout' : 'other');
}

/** Why git made no commit, or did not move the base. */
export function explainFailure(outcome: GitOutcome, cause = classify(outcome)): Blocker {
  const said = outcome.output || phrase('Git printed nothing.');
  switch (cause) {
    case 'timeout':
      return {
        code: 'merge-timeout',
        detail: phrase('The merge passed its deadline and was stopped. {0}', said),
        remedy: [
          step('Fix the hook or unlock the signing key that it waited for, or raise merge.timeoutMs.'),
        ],
      };
    case 'signing':
      return {
        code: 'merge-signing-failed',
        detail: said,
        remedy: [step('Make `git commit -S` work, then merge again.')],
      };
    case 'overwrite':
      return {
        code: 'base-dirty',
        detail: said,
        remedy: [step('Commit or move these files, then merge again.')],
      };
    case 'locked':
    case 'disk':
    case 'identity':
      throw mergeError(outcome);
    case 'other':
      return {
        code: 'merge-hook-failed',
        detail: said,
        remedy: [
          step('Fix what the hook reports, then merge again.'),
          step(
            'If it refuses the message, set merge.message. If it lacks a program, have worktrees.setup install it.',
          ),
        ],
      };
  }
}

import { firstFew, phrase, type Text } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { clip } from '../../platform/text';
import type { Config } from '../config/schema';
import type { StoredPullRequest } from '../model/pull-request';
import type { Mission } from '../model/records';
import { outsideScope, widenedScope } from '../rules/scope';
import { isShort } from '../rules/short-lists';
import type { Objection } from './gate';
import type { UndoneWork } from './undone-work';

// Objections that both a gate and an operation raise.

const MOST_QUOTED = 100;

/** Empty unless the mission is completed and has a worker to take it back. */
export function sendBack({ id, status, owner }: Mission): Step[] {
  if (status !== 'completed' || owner === null) return [];
  return [step('Send it back to its worker.', 'mission', { missionId: id, status: 'active' })];
}

export function withSendBack<T extends Objection>(mission: Mission, objection: T): T {
  return { ...objection, remedy: [...sendBack(mission), ...objection.remedy] };
}

export function isSendBack({ action }: Step): boolean {
  return action?.operation === 'mission' && action.arguments.status === 'active';
}

export function checkStep(missionId: string): Step {
  return step('Run the checks.', 'check', { missionId });
}

/** The worktree is in the middle of a git operation, or has left its branch. */
export function offItsBranch(
  { branch, underWay }: { branch?: string; underWay?: string },
  ownBranch: string,
): Objection | false {
  if (underWay) {
    return {
      detail: phrase('A {0} is under way in the worktree.', underWay),
      remedy: [step('Finish it there first.')],
    };
  }
  return (
    branch !== ownBranch && {
      detail: phrase('The worktree is on {0}.', branchOrDetached(branch)),
      remedy: [step(phrase('Switch it back to {0}.', ownBranch))],
    }
  );
}

export function branchOrDetached(branch?: string): Text {
  return branch ?? phrase('a detached HEAD');
}

export function surveyChanged(mission: Mission, files: readonly string[]): Objection | false {
  return (
    files.length > 0 && {
      detail: phrase('A survey may not change files: {0}.', firstFew(files)),
      remedy: [step('Revert them, and plan a build for the change.'), ...sendBack(mission)],
      files: [...files],
    }
  );
}

export function leftItsScope(
  mission: Mission,
  changed: readonly string[],
  config: Config,
): Objection | false {
  const files = outsideScope(changed, mission.scope, config['scope.shared']);
  return (
    files.length > 0 && {
      detail: phrase('Outside the scope: {0}.', firstFew(files)),
      remedy: [
        step('Revert the files that do not belong to the mission.'),
        widenScopeStep(mission, files),
        ...sendBack(mission),
      ],
      files,
    }
  );
}

export function undoesTheBase(base: string, undone: readonly UndoneWork[]): Objection | false {
  const places = undone.map(({ path, line }) => (line ? `${path} (\`${clip(line, MOST_QUOTED)}\`)` : path));
  return (
    undone.length > 0 && {
      detail: phrase('The resolution undoes work of {0} outside the conflicts: {1}.', base, firstFew(places)),
      remedy: [
        step(phrase('Put back what {0} changed there, and commit.', base)),
        step('If the mission must undo it, do so afterwards, in a commit of its own.'),
      ],
      files: undone.map(({ path }) => path),
    }
  );
}

export function widenScopeStep({ id, scope }: Mission, files: readonly string[]): Step {
  const text = phrase('If the mission needs them, widen its scope.');
  const wider = isShort(files) && widenedScope(scope, files);
  return wider ? step(text, 'mission', { missionId: id, scope: wider }) : step(text);
}

export function checksFailed(missionId: string, summary: Text): Objection {
  const again = step('Fix the cause, commit, and run the checks again.', 'check', { missionId });
  return { detail: summary, remedy: [again] };
}

export function baseFailing(base: string, command: string): Objection {
  return {
    detail: phrase('`{0}` fails on {1} too, without this mission.', command, base),
    remedy: [step(phrase('Repair {0} or the check, then land the mission again.', base))],
  };
}

export function commandNotFound(command: string): Objection {
  return {
    detail: phrase('The shell cannot find a program that `{0}` needs.', command),
    remedy: [
      step(
        'Install it, or have worktrees.setup do so. Commands do not see PATH entries inside your checkout.',
      ),
    ],
  };
}

/** For a pull request that is over while its mission still has work that the base lacks. */
export function pullRequestEnded(
  missionId: string,
  { number, state }: StoredPullRequest,
  config: Config,
): Objection {
  const forget = step('To go on without a pull request, have Tower forget it.', 'pr', {
    missionId,
    forget: true,
  });
  return {
    detail:
      state === 'merged'
        ? phrase('Pull request #{0} was merged, but without some of the work that is on the branch.', number)
        : phrase('Pull request #{0} was closed without a merge. The work is still on its branch.', number),
    remedy: [
      step('To propose the work again, open a new pull request.', 'pr', { missionId, again: true }),
      ...(config['merge.via'] === 'local' ? [forget] : []),
      step('If the work is not wanted, the mission can be abandoned.'),
    ],
  };
}

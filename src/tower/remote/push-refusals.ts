import { firstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { printable } from '../../platform/text';
import type { Blocker } from '../gates/blockers';
import type { GitOutcome } from '../git/git';
import { upstreamName } from '../git/upstream';
import type { Buildable } from '../landing/candidate';
import { saidBy } from './failures';
import type { PushTarget } from './push-target';

const PROTECTED = /protected branch|branch .* is protected|GH006|GH013|non-fast-forward|force.push/i;

export function remoteBranchMoved({ mission }: Buildable, target: PushTarget, theirs: string): Blocker {
  const merge = step(
    phrase('In {0}, run `git merge {1}`. Then try again.', mission.worktree.path, theirs.slice(0, 12)),
  );
  const rename = step(
    "If that is other work under the same name, rename the mission's branch with `git branch -m`.",
  );
  return {
    code: 'remote-branch-moved',
    detail: phrase('{0} has commits that {1} lacks. Nothing was pushed.', upstreamName(target), mission.id),
    remedy: mission.pushed ? [merge] : [merge, rename],
  };
}

export function unpushedWork({ mission, base }: Buildable, remote: string, commits: string[]): Blocker {
  return {
    code: 'unpushed-work',
    detail: phrase(
      'Pushing {0} would also publish commits of {1} that {2} lacks: {3}.',
      mission.id,
      base,
      remote,
      firstFew(commits.map(printable), 3),
    ),
    remedy: [
      step(phrase('If they are meant to go out, push {0} first.', base)),
      step(phrase('If not, move them from {0} to another branch, and rebase the mission.', base), 'rebase', {
        missionId: mission.id,
      }),
    ],
  };
}

/** Whether the remote's branch was not where the push expected it. */
export function hasLostLease({ output }: GitOutcome): boolean {
  return /^ ! \[rejected\].*\(stale info\)$|^remote: error: cannot lock ref/m.test(output);
}

/** Undefined where neither the hook nor the remote said no, so that the push may even have arrived. */
export function refusalOfPush(target: PushTarget, outcome: GitOutcome): Blocker | undefined {
  if (outcome.stopped) return undefined;
  const said = saidBy(outcome);
  if (/^ ! \[(remote )?rejected\]/m.test(said)) {
    const next = PROTECTED.test(said)
      ? phrase(
          'Have {0} unprotected on the remote, or allow your account to push and force-push there.',
          target.branch,
        )
      : phrase(
          'Do what the remote asks, then try again. `remote.{0}.push` can give branches other names there.',
          target.remote,
        );
    const detail = phrase('{0} refused the push to {1}.\n{2}', target.remote, target.branch, said);
    return { code: 'push-rejected', detail, remedy: [step(next)] };
  }
  // Git does not name the hook. It ends with this line alone, where it would otherwise have reported on the transfer.
  const isHook =
    /^error: failed to push some refs/m.test(said) &&
    !/^(error: RPC failed|fatal: the remote end hung up|send-pack: | ! \[)/m.test(said);
  if (!isHook) return undefined;
  return {
    code: 'push-hook-failed',
    detail: phrase('The pre-push hook refused the push.\n{0}', said),
    remedy: [step('Fix what the hook reports in the worktree, commit that, then try again.')],
  };
}

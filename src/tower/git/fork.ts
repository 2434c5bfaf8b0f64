import { CodedError } from '../../platform/errors';
import { scaffoldCommit } from './commits';
import type { Git } from './git';
import type { History, TrialMerge } from './history';

interface Reader {
  git: Git;
  history: History;
}

/** Where a line of work begins. The work is the change from here to its tip. */
export interface Fork {
  commit: string;
  /** False where the base was rewritten, so that the branch still carries commits that the base has dropped. */
  isInBase: boolean;
}

/**
 * A mission's work is its commits since the recorded start that the base does not hold. The merge base alone
 * would count as work whatever the base has lost by an amend, a rebase or a reset.
 */
export async function findFork(
  { git, history }: Reader,
  { baseTip, tip, start }: { baseTip: string; tip: string; start?: string },
): Promise<Fork> {
  const shared = await history.mergeBase(baseTip, tip);
  const started = start === undefined || start === shared ? shared : await history.mergeBase(start, tip);
  if (shared === undefined) {
    if (started === undefined) throw await noSharedHistory(git);
    return { commit: started, isInBase: false };
  }
  const older = started === undefined ? undefined : await history.mergeBase(shared, started);
  if (started === undefined || older === started) return { commit: shared, isInBase: true };
  if (older === shared) return { commit: started, isInBase: false };
  // The branch holds both the old base and the rewritten one, and neither is its work.
  const { tree } = await history.trialMerge(shared, started);
  return { commit: await scaffoldCommit(git, tree, [shared, started]), isInBase: false };
}

/** The tree that the base would have with the work from this fork to this tip in it. */
export function combine(history: History, baseTip: string, fork: Fork, tip: string): Promise<TrialMerge> {
  return fork.isInBase ? history.trialMerge(baseTip, tip) : history.applyChange(baseTip, fork.commit, tip);
}

async function noSharedHistory(git: Git): Promise<CodedError> {
  const isShallow = (await git.ask(['rev-parse', '--is-shallow-repository'])) === 'true';
  return new CodedError(
    'git-failed',
    isShallow
      ? 'The history is shallow, so git cannot see where the branch left the base. Run `git fetch --unshallow`, then try again.'
      : 'The branch and the base share no history. Rebase the branch onto the base by hand.',
  );
}

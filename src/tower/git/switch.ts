import { classify, type Git, gitError, type GitOutcome, waitingForLocks } from './git';
import { withPhantomsAway } from './phantoms';
import { readStatus } from './status';

/** Runs a command that rewrites the `touched` files, and once more if only phantoms were in its way. */
export async function movingFiles(
  git: Git,
  touched: () => Promise<readonly string[]>,
  move: () => Promise<GitOutcome>,
): Promise<GitOutcome> {
  const outcome = await waitingForLocks(move, git.options);
  if (outcome.exitCode === 0 || classify(outcome) !== 'overwrite') return outcome;
  const paths = new Set(await touched());
  const phantoms = (await readStatus(git, 'tracked')).phantoms.filter((path) => paths.has(path));
  return phantoms.length > 0 ? withPhantomsAway(git.folder, phantoms, move) : outcome;
}

/** Checks out a commit on a detached HEAD, so no branch moves. It overwrites no edit and no ignored file. */
export async function checkOutDetached(git: Git, commit: string, touched: readonly string[]): Promise<void> {
  const args = ['checkout', '--quiet', '--detach', '--no-overwrite-ignore', commit, '--'];
  const outcome = await movingFiles(
    git,
    () => Promise.resolve(touched),
    () => git.attempt(args),
  );
  if (outcome.exitCode !== 0) throw gitError(args, outcome);
}

/** Ends an unfinished rebase or merge where HEAD is, and keeps unstaged edits. False where it cannot keep them. */
export async function tryAbandonRebase(git: Git): Promise<boolean> {
  await git.attempt(['rebase', '--quit']);
  return (await git.attempt(['reset', '--quiet', '--merge'])).exitCode === 0;
}

/** Creates a branch at HEAD and checks it out. No file changes, and `post-checkout` runs. */
export async function switchToNewBranch(git: Git, branch: string): Promise<void> {
  await git.run(['switch', '--quiet', '--no-track', '--no-recurse-submodules', '--create', branch]);
}

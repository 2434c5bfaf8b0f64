import { type Git, gitError } from './git';

/**
 * Replays the commits up to `tip` on `onto`, on a detached HEAD, so no branch moves. False where git did
 * not get to the end, which may leave the rebase unfinished. Throws where git had to be stopped.
 */
export async function rebaseDetached(
  git: Git,
  { tip, onto }: { tip: string; onto: string },
): Promise<boolean> {
  const options = [
    '--merge',
    '--strategy=ort',
    '--no-autosquash',
    '--no-autostash',
    '--no-update-refs',
    '--no-fork-point',
  ];
  const outcome = await git
    .withConfig(['rerere.enabled=false', 'rebase.rebaseMerges=false'])
    .attempt(['rebase', '--quiet', ...options, onto, tip]);
  if (outcome.stopped) throw gitError(['rebase'], outcome);
  return outcome.exitCode === 0;
}

/** Ends an unfinished rebase or merge where HEAD is, and keeps unstaged edits. False where it cannot keep them. */
export async function tryAbandonRebase(git: Git): Promise<boolean> {
  await git.attempt(['rebase', '--quit']);
  return (await git.attempt(['reset', '--quiet', '--merge'])).exitCode === 0;
}

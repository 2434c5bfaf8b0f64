import type { Subject } from '../model/records';

/** In an entry of `permissions.allow`, it stands for the worktree of whichever mission asks. */
const WORKTREE = '{worktree}';

/** Entries match whole, with no prefixes or wildcards: `npm test` must never allow `npm test; rm -rf ~`. */
export function isAllowed(entries: readonly string[], { kind, value }: Subject, worktree: string): boolean {
  return entries.some((entry) => entry.split(WORKTREE).join(worktree) === `${kind}:${value}`);
}

/** The entry that allows exactly this, for every mission. Undefined where no entry can say that. */
export function entryFor({ kind, value }: Subject, worktree: string): string | undefined {
  // Settings are trimmed when they are read, and may hold no NUL.
  if (!/\S$/.test(value) || value.includes('\0') || value.includes(WORKTREE)) return undefined;
  // Only the whole path counts. `/work/m1` is not the worktree in `/work/m10`, nor in `/old/work/m1`.
  const path = worktree.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const whole = new RegExp(`(?<=^|[\\s"'=])${path}(?=$|[\\s"'/\\\\;&|)])`, 'g');
  return `${kind}:${value.replace(whole, WORKTREE)}`;
}

import type { ProcessResult } from '../../platform/process';

export type GitFailure = 'timeout' | 'locked' | 'disk' | 'signing' | 'identity' | 'overwrite' | 'other';

const DISK_TROUBLE = [
  // What a server says of its own disk starts with "remote:".
  /^(?!remote:).*: (No space left on device|Read-only file system|Dis[ck] quota exceeded|File too large|Input\/output error)/im,
  // A hook, a signer or a server can be denied too, so this counts only where git itself names a file.
  /^(error|fatal): (?!cannot (exec|run|spawn) |unable to access '\w+:\/\/|Load key ).*: (Permission denied|Operation not permitted)\.?$/im,
  // Git gives no reason with these.
  /^(error|fatal): .*(Out of diskspace|insufficient permission for adding|unable to write (new.index|file )|couldn't write '|reftable: .*I\/O error)/im,
];

/** `git merge` says only "Unable to write index" when the index is locked. The last form is reftable's. */
const LOCK_HELD = /\.lock': File exists|unable to write index|cannot lock references/i;

/** Why a git command failed, as far as its output tells. */
export function classify({
  stopped,
  signal,
  output,
}: Pick<ProcessResult, 'stopped' | 'signal'> & { output: string }): GitFailure {
  if (stopped === 'timeout') return 'timeout';
  if (signal === 'SIGXFSZ' || DISK_TROUBLE.some((pattern) => pattern.test(output))) return 'disk';
  if (LOCK_HELD.test(output)) return 'locked';
  if (/tell me who you are|auto-detect(ion is disabled| email)|empty ident name/i.test(output)) {
    return 'identity';
  }
  if (/failed to sign|failed to write commit object/i.test(output)) return 'signing';
  if (/would be (overwritten|removed) by|would lose untracked files|not uptodate/i.test(output)) {
    return 'overwrite';
  }
  return 'other';
}

export const ADVICE: Record<GitFailure, string> = {
  timeout: 'A hook, a filter or a passphrase prompt may be waiting. Fix that, or raise merge.timeoutMs.',
  locked: 'Another git holds a lock. Try again; if no git is running, remove the .lock file yourself.',
  disk: 'The disk is full or read-only, or access was denied. Free some space or fix the permissions, then try again.',
  signing: 'Unlock your signing key, then try again.',
  identity: 'Set `git config user.name` and `git config user.email`, then try again.',
  overwrite: 'Commit or move those files, then try again.',
  other: 'Fix what git names, then try again.',
};

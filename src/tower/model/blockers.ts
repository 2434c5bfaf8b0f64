import { toCodedError } from '../../platform/errors';

/** Every reason for which Tower refuses, with what it means. Programs match on these, so none may go. */
export const BLOCKER_CODES = {
  'mission-not-completed': 'The mission is not completed.',
  'tasks-open': 'A task is neither done nor dropped.',
  'blockers-present': 'The mission has a blocker.',
  'worktree-missing': 'The mission has no worktree, or its folder is gone.',
  'branch-missing': 'The mission has no branch, or it was deleted.',
  'worktree-dirty': 'The worktree has uncommitted files, or is not on its branch.',
  'stale-base': 'The base has commits that the branch lacks.',
  'nothing-to-merge': 'A build has no commit of its own.',
  'read-only-survey': 'A survey changed files.',
  'out-of-scope': 'A build changed files outside its scope.',
  'base-wrong-branch': 'The main checkout is not on the base branch.',
  'base-dirty':
    'The merge would overwrite a file in the checkout, something is staged, or git is mid-operation.',
  'deps-unmerged': 'A dependency is neither merged nor abandoned.',
  'no-review': 'A review is required and there is none.',
  'not-clean': 'The latest review found problems.',
  'review-not-approved': 'The latest review does not say merge.',
  'tip-moved': 'The branch has changed since it was reviewed or gated.',
  'checks-missing': 'The checks have not run on this tree.',
  'checks-failed': 'A check failed on this tree.',
  'approval-required': 'No person has approved this commit in the editor.',
  'worker-busy': "One of the mission's agents is running.",
  'base-moved': 'The base changed between the gates and the merge.',
  'merge-conflict': 'Git could not combine the branch with the base.',
  'merge-hook-failed': 'A git hook refused the merge.',
  'merge-signing-failed': 'Git could not sign the merge commit.',
  'merge-timeout': 'The merge passed its deadline and was stopped.',
  'rebase-conflict': 'The branch conflicts with the base.',
  'revert-conflict': 'Later changes on the base conflict with the undo.',
  'conflict-markers': 'A file still has conflict markers.',
  'unread-messages': 'The worker has messages that it has not read.',
  'setup-failed': 'A set-up command failed in the worktree.',
  'dsh-tower-busy': 'The dsh-tower plugin holds a lock or has an unfinished operation, so import waits.',
  'operation-failed': 'An error stopped the work on this mission.',
  cancelled: 'The caller cancelled before this step.',
  'in-progress': 'The operation goes on in the host. Call again for its result.',
} as const;

export type BlockerCode = keyof typeof BLOCKER_CODES;

export interface Blocker {
  code: BlockerCode;
  detail: string;
  remedy: string;
  files?: string[];
}

export interface Refusal {
  ok: false;
  blockers: Blocker[];
}

export function refuse(...blockers: Blocker[]): Refusal {
  return { ok: false, blockers };
}

/** Names the first few of a list, for a sentence. */
export function some(items: readonly string[], shown = 5): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export function describeBlockers(blockers: readonly Blocker[]): string {
  return blockers.map(({ code, detail, remedy }) => `${code}: ${detail}\n${remedy}`).join('\n\n');
}

export function asBlocker(error: unknown): Blocker {
  const { code, message } = toCodedError(error);
  return { code: 'operation-failed', detail: `${code}: ${message}`, remedy: 'Fix that, then try again.' };
}

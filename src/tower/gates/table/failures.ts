import { phrase } from '../../../platform/phrase';
import type { BlockerTraits } from '../gate';

/** The blockers that no gate foresees. An operation meets them while it runs. */
export const FAILURES = {
  'base-moved': {
    meaning: 'The base changed between the gates and the merge.',
    title: phrase('The base moved meanwhile'),
  },
  'config-changed': {
    meaning: 'A setting that affects the commit or its checks changed during the landing.',
    title: phrase('The configuration changed meanwhile'),
  },
  'merge-conflict': {
    meaning: 'Only a host of an earlier release gives this. It means the same as `rebase-conflict`.',
    title: phrase('Conflicts with the base'),
    workerIs: 'told',
  },
  'merge-hook-failed': {
    meaning: 'A git hook refused the merge.',
    title: phrase('A git hook refused the merge'),
    evidence: 'log',
    workerIs: 'told',
  },
  'merge-signing-failed': {
    meaning: 'Git could not sign the merge commit.',
    title: phrase('Git could not sign the merge'),
    evidence: 'log',
  },
  'merge-timeout': {
    meaning: 'The merge passed its deadline and was stopped.',
    title: phrase('The merge timed out'),
    evidence: 'log',
  },
  'rebase-conflict': {
    meaning: 'The branch conflicts with the base.',
    title: phrase('Conflicts with the base'),
    workerIs: 'told',
  },
  'revert-conflict': {
    meaning: 'Later changes on the base conflict with the undo.',
    title: phrase('Later changes conflict with the undo'),
    evidence: 'log',
  },
  'base-diverged': {
    meaning: 'The base and its upstream each have commits that the other lacks, so `sync` changed nothing.',
    title: phrase('The base and its upstream have diverged'),
    showsDetail: true,
    evidence: 'checkout',
  },
  'remote-branch-moved': {
    meaning: "The remote's branch has commits that the mission's lacks. Nothing was pushed.",
    title: phrase('Someone else has pushed to the branch'),
    showsDetail: true,
    evidence: 'worktree',
  },
  'unpushed-work': {
    meaning: "The push would publish commits of the base that are not the mission's own.",
    title: phrase('The branch carries other unpushed work'),
    showsDetail: true,
    evidence: 'checkout',
  },
  'push-hook-failed': {
    meaning: 'The pre-push hook refused the push.',
    title: phrase('A git hook refused the push'),
    evidence: 'log',
    workerIs: 'told',
  },
  'push-rejected': {
    meaning: 'The remote refused the push, for a protected branch or by a rule of its own.',
    title: phrase('The remote refused the push'),
    evidence: 'log',
  },
  'case-collision': {
    meaning: 'The merge would add a name that differs from another only in case.',
    title: phrase('Names differ only in case'),
    showsDetail: true,
    evidence: 'changes',
    workerIs: 'sent-back',
  },
  'conflict-markers': {
    meaning: 'A file still has conflict markers.',
    title: phrase('Conflict markers are left'),
    evidence: 'changes',
  },
  'unread-messages': {
    meaning: 'The worker has messages that it has not read.',
    title: phrase('The worker has unread messages'),
  },
  'setup-failed': {
    meaning: 'A set-up command failed in the worktree.',
    title: phrase('Set-up failed'),
    evidence: 'setup-log',
  },
  'sandbox-unavailable': {
    meaning: '`sandbox.commands` asks for the sandbox, and it cannot start. No command was run.',
    title: phrase('The sandbox cannot start'),
    showsDetail: true,
  },
  'pull-request-not-ready': {
    meaning: 'On the forge, a check has failed or is still running, or a reviewer requests changes.',
    title: phrase('The pull request is not ready'),
    showsDetail: true,
  },
  'already-pushed': {
    meaning: 'The mission was pushed, so Tower merges it in this clone only if you name it explicitly.',
    title: phrase('Left to the remote'),
  },
  'dsh-tower-busy': {
    meaning: 'The dsh-tower plugin holds a lock or has an unfinished operation, so import waits.',
    title: phrase('dsh-tower is still at work'),
  },
  'operation-failed': {
    meaning: 'An error stopped the work on this mission.',
    title: phrase('Something went wrong'),
    showsDetail: true,
    evidence: 'diagnosis',
    matters: 'always',
    severity: 'broken',
  },
  cancelled: {
    meaning: 'The caller cancelled before this step.',
    title: phrase('Cancelled'),
  },
  'in-progress': {
    meaning: 'The operation goes on in the host. Call again for its result.',
    title: phrase('Still running'),
  },
} satisfies Record<string, BlockerTraits>;

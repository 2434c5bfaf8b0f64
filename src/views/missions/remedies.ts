import { l10n } from 'vscode';
import type { BlockerCode } from '../../tower/model/blockers';
import type { MissionSummary } from '../../tower/queries/overview';
import type { CommandName } from '../contributions/commands';
import { actionsFor, APPLIES } from './actions';

const REVIEW: CommandName[] = ['showChanges', 'spawnReviewer'];
const LOOK: CommandName[] = ['showLog'];

/** Each refusal as a person reads it, with the commands that deal with it. */
const REMEDIES: Record<BlockerCode, () => [title: string, commands: CommandName[]]> = {
  'mission-not-completed': () => [l10n.t('Not completed yet'), ['complete']],
  'tasks-open': () => [l10n.t('Tasks are open'), ['finishTask', 'sendBack']],
  'blockers-present': () => [l10n.t('Blocked'), ['resolveConflicts', 'resume']],
  'worktree-missing': () => [l10n.t('The worktree is missing'), ['repair']],
  'branch-missing': () => [l10n.t('The branch is missing'), ['repair']],
  'worktree-dirty': () => [l10n.t('Uncommitted changes'), ['commit', 'sendBack', 'discard', 'openTerminal']],
  'stale-base': () => [l10n.t('Behind the base'), ['rebase']],
  'nothing-to-merge': () => [l10n.t('Nothing is committed'), ['commit', 'sendBack']],
  'read-only-survey': () => [l10n.t('A survey changed files'), ['sendBack', 'showChanges']],
  'out-of-scope': () => [l10n.t('Outside the scope'), ['widenScope', 'sendBack']],
  'base-wrong-branch': () => [l10n.t('Your checkout is not on the base'), ['showCheckout']],
  'base-dirty': () => [l10n.t('Your checkout has changes in the way'), ['showCheckout']],
  'deps-unmerged': () => [l10n.t('Waits for other missions'), []],
  'no-review': () => [l10n.t('Needs a review'), REVIEW],
  'not-clean': () => [l10n.t('The review found problems'), ['sendBack', 'spawnReviewer']],
  'review-not-approved': () => [l10n.t('The review does not say merge'), REVIEW],
  'tip-moved': () => [l10n.t('Changed since the review'), REVIEW],
  'checks-missing': () => [l10n.t('Checks have not run'), ['runChecks']],
  'checks-failed': () => [l10n.t('Checks failed'), ['showCheckLog', 'sendBack', 'runChecks']],
  'approval-required': () => [l10n.t('Needs your approval'), ['showChanges', 'approve']],
  'worker-busy': () => [l10n.t('An agent is at work'), ['interrupt']],
  'base-moved': () => [l10n.t('The base moved meanwhile'), ['land']],
  'merge-conflict': () => [l10n.t('Conflicts with the base'), ['resolveConflicts']],
  'merge-hook-failed': () => [l10n.t('A git hook refused the merge'), LOOK],
  'merge-signing-failed': () => [l10n.t('Git could not sign the merge'), LOOK],
  'merge-timeout': () => [l10n.t('The merge timed out'), LOOK],
  'rebase-conflict': () => [l10n.t('Conflicts with the base'), ['resolveConflicts']],
  'revert-conflict': () => [l10n.t('Later changes conflict with the undo'), LOOK],
  'conflict-markers': () => [l10n.t('Conflict markers are left'), ['showChanges']],
  'unread-messages': () => [l10n.t('The worker has unread messages'), ['complete']],
  'setup-failed': () => [l10n.t('Set-up failed'), ['showSetupLog', 'retrySetup']],
  'dsh-tower-busy': () => [l10n.t('dsh-tower is still at work'), ['import']],
  'operation-failed': () => [l10n.t('Something went wrong'), ['doctor']],
  cancelled: () => [l10n.t('Cancelled'), []],
  'in-progress': () => [l10n.t('Still running'), []],
};

/** With a mission, only the commands that it allows just now. */
export function remedyFor(
  code: BlockerCode,
  summary?: MissionSummary,
): { title: string; commands: CommandName[] } {
  const [title, commands] = REMEDIES[code]();
  const allowed: string[] = summary ? actionsFor(summary) : [];
  return { title, commands: commands.filter((name) => !(name in APPLIES) || allowed.includes(name)) };
}

import { l10n } from 'vscode';
import { render, type Text } from '../../platform/phrase';
import { type Action, PLAIN_VOICE, type Voice } from '../../platform/remedy';
import type { OperationName } from '../../tower/registry';
import type { CommandName } from '../contributions/commands';

/** The editor translates a remedy's sentences, and shows its actions as buttons. */
export const EDITOR_VOICE: Voice = { ...PLAIN_VOICE, translate: (template) => l10n.t(template) };

export function translated(text: Text): string {
  return render(text, EDITOR_VOICE.translate);
}

/** The commands that carry out an action. Of several, the mission's state decides which applies. */
const COMMANDS_BY_OPERATION: Partial<Record<string, (args: Action['arguments']) => CommandName[]>> = {
  adopt: ({ resume }) => (resume ? ['resume'] : []),
  check: () => ['runChecks'],
  choose: () => ['choose'],
  commit: () => ['commit'],
  compare: () => ['compare'],
  complete: () => ['complete'],
  config({ key }) {
    if (key === 'sandbox.runUnconfined') return ['runUnconfined'];
    return [key === 'merge.requireCheckout' ? 'landFromHere' : 'openConfig'];
  },
  discard: () => ['discard'],
  doctor: ({ fix, restore }) => [restore ? 'recover' : fix ? 'repair' : 'doctor'],
  import: () => ['import'],
  // Completing as a person reads the worker's messages first.
  inbox: () => ['complete'],
  interrupt: () => ['interrupt'],
  land: () => ['land'],
  merge: () => ['merge'],
  mission({ status, clearBlockers, taskDone, scope, scopeAdd, grantScope, deps, base }) {
    if (grantScope !== undefined) return [grantScope ? 'grantScope' : 'declineScope'];
    if (status === 'active') return ['sendBack', 'resume'];
    if (clearBlockers) return ['resume'];
    if (deps) return ['editDependencies'];
    if (base) return ['changeBase'];
    return taskDone ? ['finishTask'] : (scope ?? scopeAdd) ? ['widenScope'] : [];
  },
  pr({ merge, again, forget }) {
    if (merge) return ['mergePullRequest'];
    if (again) return ['createNewPullRequest'];
    return forget ? ['forgetPullRequest'] : ['createPullRequest', 'updatePullRequest'];
  },
  push: () => ['pushBranch'],
  rebase: ({ resolve }) => [resolve ? 'resolveConflicts' : 'rebase'],
  review: () => ['approve'],
  send: () => ['resume', 'sendMessage'],
  spawn({ role, runtime }) {
    if (role === 'reviewer') return runtime === undefined ? ['spawnReviewer'] : ['spawnReviewerWith'];
    return [runtime === undefined ? 'spawnWorker' : 'spawnWorkerWith'];
  },
  sync: () => ['sync'],
  trust: () => ['trustConfig'],
  undo: () => ['undo'],
} satisfies Partial<Record<OperationName, (args: Action['arguments']) => CommandName[]>>;

/** The buttons for these actions. A button acts on one mission, so actions on other missions get none. */
export function commandsForActions(actions: readonly Action[], missionId?: string): CommandName[] {
  const commands = actions
    .filter(({ arguments: args }) =>
      [args.missionId ?? args.missionIds ?? []].flat().every((id) => id === missionId),
    )
    .flatMap(({ operation, arguments: args }) => COMMANDS_BY_OPERATION[operation]?.(args) ?? []);
  return [...new Set(commands)];
}

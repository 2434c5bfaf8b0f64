import { isDeepStrictEqual } from 'node:util';
import type { ConfigKey, Values } from './schema';

/** Whether a committed value needs trust, given the person's own: the editor's setting, or else the default. */
type Rule<Value> = (committed: Value, own: Value) => boolean;

const never = (): boolean => false;
const ifDifferent: Rule<unknown> = (committed, own) => !isDeepStrictEqual(committed, own);
const ifSwitchedOn: Rule<boolean> = (committed, own) => committed && !own;
const ifSwitchedOff: Rule<boolean> = (committed, own) => !committed && own;
/** Null means no limit. */
const ifHigher: Rule<number | null> = (committed, own) => (committed ?? Infinity) > (own ?? Infinity);
const ifAdding: Rule<string[]> = (committed, own) => committed.some((entry) => !own.includes(entry));
const ifRemoving: Rule<string[]> = (committed, own) => ifAdding(own, committed);
/** A list of patterns can match more with fewer entries, since one may negate another. */
const ifOtherPatterns: Rule<string[]> = (committed, own) =>
  committed.length > 0 && ifDifferent(committed, own);
const ifMatchingLess: Rule<string[]> = (committed, own) =>
  ifRemoving(committed, own) ||
  (ifDifferent(committed, own) && committed.some((each) => each.startsWith('!')));

function ifLooser<Value>(...strictestFirst: Value[]): Rule<Value> {
  return (committed, own) => strictestFirst.indexOf(committed) > strictestFirst.indexOf(own);
}

/**
 * When each key of `.tower/config.json` needs a person's trust: if it runs a program, widens access, sends a token or
 * work somewhere, spends more, or loosens a gate. Any other value binds at once.
 */
const NEEDS_TRUST: { [Key in ConfigKey]: Rule<Values[Key]> } = {
  'review.requireReview': ifSwitchedOff,
  'review.maxRounds': ifHigher,
  'merge.timeoutMs': never,
  'merge.requireApproval': ifSwitchedOff,
  'merge.requireCheckout': ifSwitchedOff,
  'merge.via': ifLooser('pull-request', 'local'),
  'merge.strategy': never,
  'merge.message': never,
  'merge.regenerate': ifDifferent,
  'merge.allowCaseCollisions': ifSwitchedOn,
  'forge.kind': ifDifferent,
  'forge.url': ifDifferent,
  'forge.requestsPerMinute': ifHigher,
  // Without {id}, it could name a branch that means something, such as one that is deployed.
  'branch.template': (committed, own) => committed !== own && !committed.includes('{id}'),
  'checks.commands': ifDifferent,
  'checks.timeoutMs': never,
  'checks.batch': ifSwitchedOn,
  'checks.parallel': ifHigher,
  'checks.retries': ifHigher,
  'worktrees.root': ifDifferent,
  'worktrees.copy': ifOtherPatterns,
  'worktrees.setup': ifDifferent,
  'worktrees.spares': ifHigher,
  'worktrees.inputs': ifMatchingLess,
  'worktrees.keep': ifOtherPatterns,
  'worktrees.run': ifDifferent,
  'worktrees.teardown': ifDifferent,
  'worktrees.ports': never,
  'spawn.runtime': ifDifferent,
  'spawn.workerAgent': ifDifferent,
  'spawn.reviewerAgent': ifDifferent,
  'spawn.plannerAgent': ifDifferent,
  'spawn.maxLiveWorkers': ifHigher,
  'spawn.workerModel': ifDifferent,
  'spawn.reviewerModel': ifDifferent,
  'spawn.plannerModel': ifDifferent,
  'spawn.maxWakes': ifHigher,
  'spawn.maxTokens': ifHigher,
  'spawn.maxCost': ifHigher,
  'spawn.maxTurnMs': ifHigher,
  'sandbox.agents': ifLooser('required', 'auto', 'off'),
  'sandbox.commands': ifLooser('required', 'auto', 'off'),
  'sandbox.runUnconfined': ifSwitchedOn,
  'sandbox.writable': ifAdding,
  'sandbox.readable': ifAdding,
  'sandbox.unixSockets': ifSwitchedOn,
  'permissions.allow': ifAdding,
  'permissions.alsoAllow': ifAdding,
  'scope.shared': ifOtherPatterns,
  'agents.dsh.command': ifDifferent,
  'agents.acp.command': ifDifferent,
  'send.maxPerMinute': ifHigher,
  'mode.allowAgentControl': ifSwitchedOn,
  'mode.workspaceLock': ifSwitchedOff,
  'mode.denyTools': ifRemoving,
  'dev.hotReload': ifSwitchedOn,
};

export function needsTrust<Key extends ConfigKey>(
  key: Key,
  committed: Values[Key],
  own: Values[Key],
): boolean {
  return NEEDS_TRUST[key](committed, own);
}

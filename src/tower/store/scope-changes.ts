import { LIMITS } from '../../platform/limits';
import { listFirstFew } from '../../platform/phrase';
import type { Caller } from '../model/callers';
import { invalidArguments } from '../model/errors';
import type { Mission } from '../model/records';
import { scopeProblem } from '../rules/planning';
import type { Ledger } from './ledger';
import { notifyTower, nudgeWorker } from './mail';

interface ScopeEdit {
  /** The whole new scope. */
  scope?: string[];
  scopeAdd?: string[];
  /** The answer to the worker's request. */
  grantScope?: boolean;
}

export function requestScope(ledger: Ledger, target: Mission, globs: string[], why = ''): void {
  const wanted = globs.filter((each) => !target.scope.includes(each));
  if (wanted.length === 0) return;
  target.scopeRequest = wanted;
  ledger.log(target, `asked for scope: ${listFirstFew(wanted)}`);
  const body = `${wanted.join(', ')}\n${why}\nGrant or decline the request on the mission.`;
  notifyTower(ledger, target, `${target.id} asks for a wider scope`, body, 'scope');
}

export function decideScope(
  ledger: Ledger,
  target: Mission,
  { scope, scopeAdd = [], grantScope }: ScopeEdit,
  caller: Caller,
): void {
  const request = target.scopeRequest;
  if (grantScope !== undefined && !request) {
    throw invalidArguments([`grantScope: ${target.id} has no scope request`]);
  }
  const granted = [...(grantScope ? (request ?? []) : []), ...scopeAdd];
  target.scope = [
    ...new Set([
      ...(scope ?? target.scope).filter((each) => !granted.includes(each.replace(/^!/, ''))),
      ...granted,
    ]),
  ];
  const problem =
    target.scope.length > LIMITS.listItems
      ? `over the limit of ${LIMITS.listItems} globs`
      : scopeProblem(target);
  if (problem) throw invalidArguments([`scope: ${problem}`]);
  delete target.scopeRequest;
  ledger.log(target, `scope: ${listFirstFew(target.scope)}`);
  if (!request) return;
  const subject = grantScope === false ? 'Your scope request was declined' : 'Your scope has changed';
  nudgeWorker(ledger, target, caller, subject, `The scope is: ${target.scope.join(', ')}`);
}

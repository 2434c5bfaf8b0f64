import { CodedError } from '../../platform/errors';
import { phrase } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { ADVICE, classify } from '../git/failure';
import type { GitOutcome } from '../git/git';
import { withoutCredentials } from '../git/upstream';

const NO_SIGN_IN =
  /could not read (Username|Password)|unable to get password|Authentication failed|Permission denied \(|Host key verification failed|returned error: 40[13]|Access denied|Permission to \S+ denied/i;
const NO_REPOSITORY = /does not appear to be a git repository|repository (\S+ )?not found/i;
const NO_ANSWER =
  /Could not resolve|(Failed|unable) to connect|Connection (refused|reset|timed out|closed)|unreachable|returned error: (5\d\d|429)|hung up|RPC failed|Empty reply|too slow/i;

export function noRemote(named?: string): CodedError {
  const called = named === undefined ? '' : ` called ${withoutCredentials(named)}`;
  return new CodedError('invalid-argument', `There is no remote${called}. Add one with \`git remote add\`.`);
}

/** What git printed, fit to be shown. */
export function saidBy({ output }: GitOutcome): string {
  return withoutCredentials(output);
}

/** The remote did not answer, which may well be over by the next try. */
export class RemoteUnreachable extends CodedError {}

function isTurnedAway({ output }: GitOutcome): boolean {
  return NO_SIGN_IN.test(output) || NO_REPOSITORY.test(output);
}

/** Why a fetch or a push did not get through. It has no `cause`, because git's own words may hold credentials. */
export function transferError(verb: 'fetch' | 'push', remote: string, outcome: GitOutcome): CodedError {
  const code = outcome.stopped === 'timeout' ? 'git-timeout' : 'git-failed';
  const [what, next] = explain(verb, remote, outcome);
  const Failure = NO_ANSWER.test(outcome.output) && !isTurnedAway(outcome) ? RemoteUnreachable : CodedError;
  return new Failure(code, [what, saidBy(outcome)].filter(Boolean).join('\n'), { steps: [next] });
}

function explain(verb: 'fetch' | 'push', remote: string, outcome: GitOutcome): [what: string, next: Step] {
  const transfer = `The ${verb === 'fetch' ? 'fetch from' : 'push to'} ${remote}`;
  if (outcome.stopped === 'cancelled') return [`${transfer} was cancelled.`, step('Try again.')];
  if (outcome.stopped === 'timeout') {
    return [
      `${transfer} passed its deadline and was stopped.`,
      step('Check the network, and whether a hook or a prompt is waiting. Or raise merge.timeoutMs.'),
    ];
  }
  if (NO_SIGN_IN.test(outcome.output)) {
    const signIn = phrase(
      'Set up a credential helper or an SSH key, until `git {0} {1}` asks for nothing. Then try again.',
      verb === 'fetch' ? verb : 'push --dry-run',
      remote,
    );
    return [`Git is not signed in to ${remote}, or the account lacks access.`, step(signIn)];
  }
  if (NO_REPOSITORY.test(outcome.output)) {
    return [
      `There is no repository at the address of ${remote}, or the account may not see it.`,
      step('Check the address that `git remote -v` shows, then try again.'),
    ];
  }
  if (NO_ANSWER.test(outcome.output)) {
    return [
      `The remote ${remote} cannot be reached.`,
      step('Check the network and the address that `git remote -v` shows, then try again.'),
    ];
  }
  const failure = classify(outcome);
  const advice = failure === 'disk' || failure === 'locked' ? ` ${ADVICE[failure]}` : '';
  return [`${transfer} failed.${advice}`, step('Fix that, then try again.')];
}

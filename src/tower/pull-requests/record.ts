import { isDeepStrictEqual } from 'node:util';
import type { PullRequest } from '../../forges/forge';
import { type ErrorCode, toCodedError } from '../../platform/errors';
import { joinTexts, render, type Text } from '../../platform/phrase';
import { asBlocker } from '../gates/blockers';
import type { Objection } from '../gates/gate';
import type { Trouble } from '../model/pull-request';
import type { Mission } from '../model/records';
import { RemoteUnreachable } from '../remote/failures';
import { isOpen } from '../rules/lifecycle';
import type { WithPullRequest } from '../rules/pull-requests';
import { type Context, update } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { notifyTower } from '../store/mail';

// What the state keeps of a pull request.

type Change = (ledger: Ledger, mission: WithPullRequest) => void;

/** Skips the change if the mission has closed, or has been given another pull request, while the forge was asked. */
export function changePullRequest(context: Context, known: WithPullRequest, change: Change): Promise<void> {
  return update(context, (ledger) => {
    const mission = ledger.mission(known.id);
    if (
      isOpen(mission) &&
      hasPullRequest(mission) &&
      mission.pullRequest.number === known.pullRequest.number
    ) {
      change(ledger, mission);
    }
  });
}

export function hasPullRequest(mission: Mission): mission is WithPullRequest {
  return mission.pullRequest !== undefined;
}

export async function reread({ store }: Context, known: WithPullRequest): Promise<WithPullRequest> {
  const mission = (await store.read()).mission(known.id);
  return hasPullRequest(mission) ? mission : known;
}

/** Takes over what the forge says of the pull request itself. */
export function noteState(ledger: Ledger, mission: WithPullRequest, now: PullRequest): void {
  const { pullRequest } = mission;
  const { number, url, state, head, revision, mergedCommit } = now;
  if (state !== pullRequest.state || head !== pullRequest.head) delete pullRequest.trouble;
  if (state !== pullRequest.state) {
    ledger.log(mission, `pull request #${number} is ${state}`);
    if (state === 'closed') {
      notifyTower(
        ledger,
        mission,
        `The pull request of ${mission.id} was closed without a merge`,
        url,
        'pull-request-closed',
      );
    }
  }
  Object.assign(pullRequest, { url, state, head, revision, ...(mergedCommit && { mergedCommit }) });
}

const PASSING: readonly ErrorCode[] = ['forge-rate-limited', 'forge-unavailable', 'git-timeout'];

/** Whether a failure ends without anybody's help, so that Tower only has to try again. */
export function isPassing(error: unknown): boolean {
  return error instanceof RemoteUnreachable || PASSING.includes(toCodedError(error).code);
}

export function troubleFrom(error: unknown): Trouble {
  return { detail: toCodedError(error).detail, steps: asBlocker(error).remedy, passes: isPassing(error) };
}

export function troubleWith(objections: readonly Objection[]): Trouble {
  return {
    detail: joinTexts(
      objections.map(({ detail }) => detail),
      ' ',
    ),
    steps: objections.flatMap(({ remedy }) => remedy),
    passes: false,
  };
}

/** For a warning, which has no place of its own for the next step. */
export function inWords({ detail, steps }: Trouble): Text {
  return joinTexts([detail, ...steps.map(({ text }) => text)], ' ');
}

/** Shows why a pull request is held up, or with no trouble that it no longer is. The tower hears of it once. */
export async function noteTrouble(
  context: Context,
  known: WithPullRequest,
  field: 'trouble' | 'watchTrouble',
  trouble?: Trouble,
): Promise<void> {
  if (isDeepStrictEqual(known.pullRequest[field], trouble)) return;
  await changePullRequest(context, known, (ledger, mission) => {
    const before = mission.pullRequest[field];
    mission.pullRequest[field] = trouble;
    if (!trouble || before?.passes === trouble.passes) return;
    ledger.log(mission, `pull request held up: ${render(trouble.detail)}`);
    if (!trouble.passes) {
      notifyTower(
        ledger,
        mission,
        `The pull request of ${mission.id} needs a person`,
        render(trouble.detail),
        'pull-request-trouble',
      );
    }
  });
}

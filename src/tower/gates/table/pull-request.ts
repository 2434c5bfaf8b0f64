import { firstFew, joinTexts, phrase } from '../../../platform/phrase';
import { step } from '../../../platform/remedy';
import type { StoredPullRequest } from '../../model/pull-request';
import type { Mission } from '../../model/records';
import { goesByPullRequest } from '../../rules/lifecycle';
import { lastingTrouble, unfixedChecks } from '../../rules/pull-requests';
import type { Gate, Objection } from '../gate';
import { pullRequestEnded, sendBack } from '../objections';

const TRAITS = {
  passed: phrase('Merged on the forge'),
  guards: ['merge'],
  applies: goesByPullRequest,
  showsDetail: true,
} satisfies Partial<Gate>;

/** The gates that keep a mission from being merged in this clone when it is the forge's to merge. One always fails. */
export const PULL_REQUEST_GATES = {
  'pull-request-required': {
    ...TRAITS,
    meaning: '`merge.via` is `pull-request`, and the mission has none yet.',
    title: phrase('Has no pull request yet'),
    showsDetail: false,
    landing: 'fixes',
    judge: ({ mission }) =>
      !mission.pullRequest && {
        detail: phrase('Missions reach the base through pull requests here.'),
        remedy: [step('Open a pull request.', 'pr', { missionId: mission.id })],
      },
  },
  'pull-request-closed': {
    ...TRAITS,
    meaning: "The mission's pull request was closed without a merge.",
    title: phrase('The pull request was closed'),
    matters: 'always',
    severity: 'broken',
    judge: ({ mission: { id, pullRequest }, config }) =>
      pullRequest?.state === 'closed' && pullRequestEnded(id, pullRequest, config),
  },
  'pull-request-stalled': {
    ...TRAITS,
    meaning: "The mission's pull request cannot go on without a person.",
    title: phrase('The pull request needs you'),
    matters: 'always',
    severity: 'broken',
    judge: ({ mission }) => stall(mission),
  },
  'pull-request-open': {
    ...TRAITS,
    meaning: 'The mission has a pull request, so it is merged on the forge.',
    title: phrase('Waits for its pull request'),
    severity: 'waiting',
    judge({ mission }) {
      const { id, pullRequest } = mission;
      if (!pullRequest || pullRequest.state === 'closed' || stall(mission)) return false;
      return pullRequest.state === 'open' ? stillOpen(id, pullRequest) : awaitsSync(pullRequest);
    },
  },
} satisfies Record<string, Gate>;

function stall(mission: Mission): Objection | false {
  const { pullRequest } = mission;
  if (!pullRequest || pullRequest.state === 'closed') return false;
  const trouble = lastingTrouble(pullRequest);
  if (trouble) return { detail: trouble.detail, remedy: trouble.steps };

  const failed = unfixedChecks(mission);
  return (
    failed.length > 0 && {
      detail: phrase('No fix is on its way for what failed on the forge: {0}.', firstFew(failed)),
      remedy: [
        step('If the failure was not its fault, run the check again on the forge.'),
        ...sendBack(mission),
      ],
    }
  );
}

function stillOpen(missionId: string, { number, head, trouble, watchTrouble }: StoredPullRequest): Objection {
  const delay = trouble ?? watchTrouble;
  return {
    detail: joinTexts([phrase('Pull request #{0} is open.', number), ...(delay ? [delay.detail] : [])], ' '),
    remedy: [
      step('Merge it on the forge, or have Tower do so.', 'pr', {
        missionId,
        merge: true,
        expectedTip: head,
      }),
    ],
  };
}

function awaitsSync({ number }: StoredPullRequest): Objection {
  return {
    detail: phrase('Pull request #{0} is merged. The mission closes once the base here holds it.', number),
    remedy: [step('Bring the base up to date.', 'sync')],
  };
}

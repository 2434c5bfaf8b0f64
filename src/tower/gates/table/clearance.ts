import { firstFew, phrase } from '../../../platform/phrase';
import { step, type Step } from '../../../platform/remedy';
import { isInSharedFolder } from '../../config/committed';
import { awaitedTrust } from '../../config/trust';
import type { Mission } from '../../model/records';
import { type Approval, approvalOf } from '../../rules/approval';
import { covers } from '../../rules/lifecycle';
import type { Facts } from '../facts';
import { BEFORE_LEAVING, type Gate, isBuild } from '../gate';
import { baseFailing, checksFailed, checkStep, commandNotFound, sendBack, withSendBack } from '../objections';

const REVIEW_TRAITS = {
  passed: phrase('Reviewed and clean'),
  guards: BEFORE_LEAVING,
  applies: (_, config) => config['review.requireReview'],
  needsBranch: true,
} satisfies Partial<Gate>;

const CHECK_TRAITS = {
  passed: phrase('Checks pass'),
  guards: BEFORE_LEAVING,
  applies: (mission, config) => isBuild(mission) && config['checks.commands'].length > 0,
} satisfies Partial<Gate>;

/** The gates that wait for others: missions, reviewers, the checks, a person and running agents. */
export const CLEARANCE_GATES = {
  'deps-unmerged': {
    meaning:
      'A mission that it depends on is still open. If Tower added that dependency for overlapping scopes, it counts only if both missions changed the same file.',
    title: phrase('Waits for other missions'),
    passed: phrase('Dependencies are closed'),
    guards: BEFORE_LEAVING,
    applies: ({ deps }) => deps.length > 0,
    showsDetail: true,
    matters: 'while-planned',
    severity: 'waiting',
    judge({ openDeps, overlapping }) {
      const missionIds = [...new Set([...openDeps, ...overlapping])];
      return (
        missionIds.length > 0 && {
          detail: phrase('Waiting for {0}.', firstFew(missionIds)),
          remedy: [step('Land those first, or abandon them.', 'land', { missionIds })],
        }
      );
    },
  },
  'deps-abandoned': {
    meaning: 'A mission that has not started depends on an abandoned one, so Run Plan leaves it to a person.',
    title: phrase('Depends on an abandoned mission'),
    passed: phrase('Dependencies are closed'),
    guards: BEFORE_LEAVING,
    applies: ({ deps }) => deps.length > 0,
    showsDetail: true,
    matters: 'while-planned',
    judge({ mission: { id: missionId, deps }, abandonedDeps }) {
      const rest = { missionId, deps: deps.filter((id) => !abandonedDeps.includes(id)) };
      return (
        abandonedDeps.length > 0 && {
          detail: phrase('It was planned to build on {0}, which was abandoned.', firstFew(abandonedDeps)),
          remedy: [
            {
              ...step('If it makes sense without that work, drop the dependency.', 'mission', rest),
              needsPerson: true,
            },
            step('If not, it can be abandoned too.'),
          ],
        }
      );
    },
  },
  'no-review': {
    ...REVIEW_TRAITS,
    meaning: 'A review is required and there is none.',
    title: phrase('Needs a review'),
    evidence: 'changes',
    judge: ({ mission, reviews }) =>
      reviews.length === 0 && { detail: phrase('A review is required.'), remedy: newReview(mission) },
  },
  'not-clean': {
    ...REVIEW_TRAITS,
    meaning: 'The latest review found problems.',
    title: phrase('The review found problems'),
    judge({ mission, reviews }) {
      const latest = reviews.at(-1);
      return (
        latest &&
        latest.status !== 'clean' && {
          detail: phrase('The latest review is {0}.', latest.status),
          remedy: [
            step('Its findings must be fixed, and the mission completed again.'),
            ...sendBack(mission),
            ...newReview(mission),
          ],
        }
      );
    },
  },
  'review-not-approved': {
    ...REVIEW_TRAITS,
    meaning: 'The latest review does not say merge.',
    title: phrase('The review does not say merge'),
    evidence: 'changes',
    judge({ mission, reviews }) {
      const latest = reviews.at(-1);
      return (
        latest &&
        latest.merge !== 'merge' && {
          detail: phrase('The latest review says {0}.', latest.merge),
          remedy: newReview(mission),
        }
      );
    },
  },
  'tip-moved': {
    ...REVIEW_TRAITS,
    meaning: 'The branch has changed since it was reviewed or gated.',
    title: phrase('Changed since the review'),
    evidence: 'changes',
    judge({ mission, reviews, branch }) {
      const latest = reviews.at(-1);
      return (
        latest &&
        branch &&
        !covers(mission, latest.commit, branch.tip) && {
          detail: phrase('The branch has changed since the review of {0}.', latest.commit.slice(0, 8)),
          remedy: newReview(mission),
        }
      );
    },
  },
  'checks-missing': {
    ...CHECK_TRAITS,
    meaning: 'The checks have not run on this tree.',
    title: phrase('Checks have not run'),
    landing: 'fixes',
    judge: ({ mission, checks }) =>
      !checks && {
        detail: phrase('The checks have not run on this commit.'),
        remedy: [
          mission.pullRequest
            ? step('Update the pull request, which runs them.', 'pr', { missionId: mission.id })
            : checkStep(mission.id),
        ],
      },
  },
  'checks-failed': {
    ...CHECK_TRAITS,
    meaning: 'A check failed on this tree.',
    title: phrase('Checks failed'),
    showsDetail: true,
    evidence: 'check-log',
    matters: 'always',
    landing: 'retries',
    workerIs: 'sent-back',
    judge: ({ mission, checks }) =>
      checks && !checks.passed && withSendBack(mission, checksFailed(mission.id, checks.summary)),
  },
  'base-failing': {
    ...CHECK_TRAITS,
    meaning: 'The check that failed also fails on the base.',
    title: phrase('The base fails this check too'),
    showsDetail: true,
    matters: 'always',
    landing: 'retries',
    workerIs: 'spared',
    judge: ({ base, checks }) => checks?.failsOnBase && baseFailing(base, checks.command ?? ''),
  },
  'command-not-found': {
    ...CHECK_TRAITS,
    meaning: 'The shell cannot find a program that a configured command needs.',
    title: phrase('A command was not found'),
    showsDetail: true,
    matters: 'always',
    landing: 'retries',
    workerIs: 'spared',
    judge: ({ checks }) => checks?.notFound && commandNotFound(checks.command ?? ''),
  },
  'approval-required': {
    meaning: 'No person has approved this commit.',
    title: phrase('Needs your approval'),
    passed: phrase('Approved'),
    guards: BEFORE_LEAVING,
    applies: (_, config) => config['merge.requireApproval'],
    evidence: 'changes',
    judge(facts) {
      const approval = approvalIn(facts);
      return (
        !approval?.isCurrent && {
          detail: approval
            ? phrase('The branch has changed since {0} was approved.', approval.commit.slice(0, 8))
            : phrase('No person has approved this commit.'),
          remedy: [approve(facts.mission)],
        }
      );
    },
  },
  'config-unapproved': {
    meaning: 'The mission changes something under `.tower/`, and no person has approved this commit.',
    title: phrase("Changes Tower's configuration, and needs your approval"),
    // It shares that line of the checklist, since few missions touch the folder.
    passed: phrase('Within its scope'),
    guards: BEFORE_LEAVING,
    applies: isBuild,
    needsBranch: true,
    evidence: 'changes',
    judge(facts) {
      const files = facts.branch?.changedFiles.filter(isInSharedFolder) ?? [];
      return (
        files.length > 0 &&
        !approvalIn(facts)?.isCurrent && {
          detail: phrase('It changes {0}, which only a person may approve.', firstFew(files)),
          files,
          remedy: [approve(facts.mission)],
        }
      );
    },
  },
  'config-untrusted': {
    meaning: 'The committed configuration has settings that no person has trusted in this clone.',
    title: phrase('The committed settings wait for your trust'),
    passed: phrase('The committed settings are trusted'),
    guards: ['checks', 'rebase', ...BEFORE_LEAVING],
    applies: (_, config) => config.untrusted !== undefined,
    showsDetail: true,
    matters: 'always',
    judge: ({ config }) => config.untrusted && awaitedTrust(config.untrusted),
  },
  'worker-busy': {
    meaning: "One of the mission's agents is running.",
    title: phrase('An agent is at work'),
    passed: phrase('No agent is at work'),
    guards: ['rebase', ...BEFORE_LEAVING],
    matters: 'never',
    judge: ({ mission, runningAgents }) =>
      runningAgents.length > 0 && {
        detail: phrase('{0} is running.', firstFew(runningAgents)),
        remedy: [
          step('Wait for it.', 'wait', { missionIds: [mission.id] }),
          ...runningAgents.map((to) =>
            step(phrase('If that takes too long, stop {0}.', to), 'interrupt', { to }),
          ),
        ],
      },
  },
} satisfies Record<string, Gate>;

function newReview({ id, status }: Mission): Step[] {
  if (status !== 'completed') return [step('It can be reviewed once it is completed.')];
  return [
    step('Start a reviewer.', 'spawn', { missionId: id, role: 'reviewer' }),
    step('A person can also review it.'),
  ];
}

function approvalIn({ mission, reviews, branch }: Facts): Approval | undefined {
  return approvalOf(mission, reviews, branch?.tip);
}

function approve({ id }: Mission): Step {
  const approval = { missionId: id, status: 'clean', merge: 'merge' };
  return { ...step('Read the changes, and approve them.', 'review', approval), needsPerson: true };
}

import { render } from '../../platform/phrase';
import type { Config } from '../config/schema';
import { type Blocker, type BlockerCode, some } from '../model/blockers';
import type { Mission, Review } from '../model/records';
import { covers } from '../rules/lifecycle';
import { outsideScope } from '../rules/scope';

export interface RecordFacts {
  mission: Mission;
  reviews: readonly Review[];
  openDeps: readonly string[];
  runningAgents: readonly string[];
}

export interface CheckoutFacts {
  path: string;
  /** Undefined on a detached HEAD. */
  branch?: string;
  /** The worktree that has the base checked out, where the checkout has not. */
  baseIsAt?: string;
  underWay?: string;
  staged: readonly string[];
  /** Files of the user's that the change would overwrite. */
  inTheWay: readonly string[];
}

export interface GitFacts {
  base: string;
  baseTip: string;
  checkout: CheckoutFacts;
  branch?: { tip: string; tree: string; mergeBase: string; changedFiles: readonly string[] };
  worktree?: { branch?: string; underWay?: string; uncommitted: readonly string[] };
  /** The receipt for the tip's tree and the configured commands. */
  checks?: { passed: boolean; summary: string };
}

export type Facts = RecordFacts & GitFacts & { config: Config };

type Gate<F = Facts> = (facts: F) => Blocker | false | undefined;

function blocker(code: BlockerCode, detail: string, remedy: string, files?: readonly string[]): Blocker {
  return { code, detail, remedy, ...(files?.length ? { files: [...files] } : {}) };
}

const completed: Gate = ({ mission }) =>
  mission.status !== 'completed' &&
  blocker(
    'mission-not-completed',
    `${mission.id} is ${mission.status}.`,
    'Have its worker finish and call tower_complete.',
  );

const tasksClosed: Gate = ({ mission }) => {
  const open = mission.tasks.filter(({ status }) => status === 'open').map(({ text }) => text);
  return (
    open.length > 0 &&
    blocker('tasks-open', `Open tasks: ${some(open)}.`, 'Finish or drop them with tower_mission.')
  );
};

const unblocked: Gate = ({ mission }) =>
  mission.blockers.length > 0 &&
  blocker(
    'blockers-present',
    `Blocked by: ${some(mission.blockers.map(({ text }) => render(text)))}`,
    'Resolve this, then call tower_mission with clearBlockers.',
  );

const restoreAdvice = (mission: Mission): string =>
  mission.worktree ? 'Restore it with `tower doctor --fix`.' : 'Start the mission with tower_spawn.';

const hasWorktree: Gate = ({ mission, worktree }) =>
  !worktree &&
  blocker(
    'worktree-missing',
    mission.worktree ? `The worktree at ${mission.worktree.path} is gone.` : `${mission.id} has no worktree.`,
    restoreAdvice(mission),
  );

const hasBranch: Gate = ({ mission, branch }) =>
  !branch &&
  blocker(
    'branch-missing',
    mission.worktree ? `The branch ${mission.worktree.branch} is gone.` : `${mission.id} has no branch.`,
    restoreAdvice(mission),
  );

const worktreeClean: Gate = ({ mission, worktree, branch }) => {
  // Without its branch, git lists every file of a worktree as new.
  if (!worktree || !mission.worktree || !branch) return false;
  const { underWay, uncommitted } = worktree;
  if (underWay) {
    return blocker(
      'worktree-dirty',
      `A ${underWay} is under way in the worktree.`,
      'Finish it there first.',
      uncommitted,
    );
  }
  if (worktree.branch !== mission.worktree.branch) {
    const detail = `The worktree is on ${worktree.branch ?? 'a detached HEAD'}.`;
    return blocker('worktree-dirty', detail, `Switch it back to ${mission.worktree.branch}.`, uncommitted);
  }
  return (
    uncommitted.length > 0 &&
    blocker(
      'worktree-dirty',
      `Uncommitted: ${some(uncommitted)}.`,
      'Commit them with tower_commit, or drop them with tower_discard. What a check writes belongs in .gitignore.',
      uncommitted,
    )
  );
};

const upToDate: Gate = ({ base, baseTip, branch }) =>
  branch &&
  branch.mergeBase !== baseTip &&
  blocker(
    'stale-base',
    `${base} has commits that the branch lacks.`,
    'Call tower_rebase, or tower_land to rebase and merge.',
  );

const hasCommits: Gate = ({ mission, branch }) =>
  mission.status === 'completed' &&
  branch &&
  branch.tip === branch.mergeBase &&
  blocker(
    'nothing-to-merge',
    'The branch has no commit that the base lacks.',
    'If it was merged by hand, tower_merge records that. Otherwise commit the work, or abandon the mission.',
  );

export function surveyBlocker(files: readonly string[]): Blocker | false {
  return (
    files.length > 0 &&
    blocker(
      'read-only-survey',
      `A survey may not change files: ${some(files)}.`,
      'Revert them, and plan a build for the change.',
      files,
    )
  );
}

const changedNothing: Gate = ({ branch }) => branch && surveyBlocker(branch.changedFiles);

export function scopeBlocker(mission: Mission, files: readonly string[], config: Config): Blocker | false {
  const strays = outsideScope(files, mission.scope, config['scope.shared']);
  return (
    strays.length > 0 &&
    blocker(
      'out-of-scope',
      `Outside the scope: ${some(strays)}.`,
      'Revert these files, or widen the scope with tower_mission.',
      strays,
    )
  );
}

const inScope: Gate = ({ mission, branch, config }) =>
  branch && scopeBlocker(mission, branch.changedFiles, config);

type CheckoutGate = Gate<Pick<GitFacts, 'base' | 'checkout'>>;

const onBase: CheckoutGate = ({ base, checkout }) =>
  checkout.branch !== base &&
  blocker(
    'base-wrong-branch',
    `${checkout.path} is on ${checkout.branch ?? 'a detached HEAD'}, not on ${base}` +
      (checkout.baseIsAt ? `, which is checked out in ${checkout.baseIsAt}.` : '.'),
    `Switch ${checkout.path} to ${base} when you are ready.`,
  );

const checkoutSafe: CheckoutGate = ({ checkout: { path, underWay, staged, inTheWay } }) => {
  const troubles = [
    underWay && `a ${underWay} is under way`,
    staged.length > 0 && `staged: ${some(staged)}`,
    inTheWay.length > 0 && `would be overwritten: ${some(inTheWay)}`,
  ].filter(Boolean);
  const remedy = underWay
    ? `Finish or abort your ${underWay}.`
    : 'Commit these files, or unstage and move them.';
  return (
    troubles.length > 0 &&
    blocker('base-dirty', `In ${path}, ${troubles.join('; ')}.`, remedy, [
      ...new Set([...staged, ...inTheWay]),
    ])
  );
};

const depsClosed: Gate = ({ openDeps }) =>
  openDeps.length > 0 &&
  blocker('deps-unmerged', `Waiting for ${some(openDeps)}.`, 'Merge or abandon those first.');

const NEW_REVIEW = 'Spawn a reviewer with tower_spawn, or review it in the editor.';

const reviewGates: Gate[] = [
  ({ reviews }) => reviews.length === 0 && blocker('no-review', 'A review is required.', NEW_REVIEW),
  ({ reviews }) => {
    const latest = reviews.at(-1);
    return (
      latest &&
      latest.status !== 'clean' &&
      blocker(
        'not-clean',
        `The latest review is ${latest.status}.`,
        'Fix its findings, complete again and get a new review.',
      )
    );
  },
  ({ reviews }) => {
    const latest = reviews.at(-1);
    return (
      latest &&
      latest.merge !== 'merge' &&
      blocker('review-not-approved', `The latest review says ${latest.merge}.`, NEW_REVIEW)
    );
  },
  ({ mission, reviews, branch }) => {
    const latest = reviews.at(-1);
    return (
      latest &&
      branch &&
      !covers(mission, latest.commit, branch.tip) &&
      blocker(
        'tip-moved',
        `The branch has changed since the review of ${latest.commit.slice(0, 8)}.`,
        NEW_REVIEW,
      )
    );
  },
];

export function checksFailed(summary: string): Blocker {
  return blocker('checks-failed', summary, 'Fix the cause, commit, and call tower_check again.');
}

const checked: Gate = ({ checks }) =>
  checks
    ? !checks.passed && checksFailed(checks.summary)
    : blocker('checks-missing', 'The checks have not run on this commit.', 'Call tower_check.');

const approved: Gate = ({ mission, reviews, branch }) => {
  const verdict = reviews.findLast(({ byPerson }) => byPerson);
  const stands =
    verdict?.status === 'clean' &&
    verdict.merge === 'merge' &&
    branch &&
    covers(mission, verdict.commit, branch.tip);
  return (
    !stands &&
    blocker('approval-required', 'No person has approved this commit.', 'Approve it in the editor.')
  );
};

const agentsIdle: Gate = ({ runningAgents }) =>
  runningAgents.length > 0 &&
  blocker(
    'worker-busy',
    `${some(runningAgents)} is running.`,
    'Wait with tower_wait, or stop it with tower_interrupt.',
  );

function run<F>(gates: Gate<F>[], facts: F): Blocker[] {
  return gates.flatMap((gate) => gate(facts) || []);
}

/** Every gate that fails. A survey is closed without a commit, so the gates that guard the base pass it by. */
export function judge(facts: Facts): Blocker[] {
  const { config, mission } = facts;
  const isBuild = mission.kind === 'build';
  return run(
    [
      ...[completed, tasksClosed, unblocked, hasWorktree, hasBranch, worktreeClean],
      ...(isBuild ? [upToDate, hasCommits, inScope, onBase, checkoutSafe] : [changedNothing]),
      depsClosed,
      ...(config['review.requireReview'] ? reviewGates : []),
      ...(isBuild && config['checks.commands'].length > 0 ? [checked] : []),
      ...(config['merge.requireApproval'] ? [approved] : []),
      agentsIdle,
    ],
    facts,
  );
}

/** The gates for any write to the user's checkout. */
export function judgeCheckout(facts: Pick<GitFacts, 'base' | 'checkout'>): Blocker[] {
  return run([onBase, checkoutSafe], facts);
}

/** The gates for work on the worktree as committed: it is there, on its branch, and clean. */
export function judgeWorktree(facts: Facts): Blocker[] {
  return run([hasWorktree, hasBranch, worktreeClean], facts);
}

/** The gates that a worker can meet by itself, before it may call its work complete. */
export function judgeCompletion(facts: Facts): Blocker[] {
  const asCompleted: Facts = { ...facts, mission: { ...facts.mission, status: 'completed' } };
  const own = facts.mission.kind === 'build' ? [hasCommits] : [];
  return [...run([tasksClosed, unblocked], facts), ...judgeWorktree(facts), ...run(own, asCompleted)];
}

export function judgeRebase(facts: Facts): Blocker[] {
  return [...judgeWorktree(facts), ...run([agentsIdle], facts)];
}

/** Landing rebases and checks before it merges, so these stop nothing yet. */
export function isMetByLanding({ code }: Blocker): boolean {
  return code === 'stale-base' || code === 'checks-missing' || code === 'checks-failed';
}

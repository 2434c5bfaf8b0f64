import { firstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Subject } from '../checks/check-commit';
import type { Config } from '../config/schema';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import type { Facts } from '../gates/facts';
import { leftItsScope, sendBack } from '../gates/objections';
import type { Change } from '../git/changes';
import type { Git } from '../git/git';
import { askPreRebase } from '../git/hooks';
import { withHooksFrom } from '../git/settings';
import { pathsOf } from '../git/status';
import { namesAround } from '../git/trees';
import type { Mission, Worktree } from '../model/records';
import { settingStep } from '../model/steps';
import { caseCollisions } from '../rules/case';
import type { Context } from '../runtime/context';
import { forkOf } from '../worktrees/start';
import { gitIn } from '../worktrees/location';
import { keepSubmoduleWork } from '../worktrees/submodules';
import { asUser, type Committed, type Habits, makeCommit, withMergeDeadline } from './commit';
import { conflict, hookRefused } from './failures';
import { mergeMessage, squashMessage } from './messages';
import { type Combined, combineWork, firstMessageOf, rebuildWork, replayWork, type Work } from './work';

/** The commit that the base would be at with one mission landed on `onto`. */
export interface Candidate extends Subject {
  ok: true;
  /** The mission's own last commit. */
  tip: string;
  /** The base's tip, or the candidate before this one. */
  onto: string;
  changes: Change[];
  /** The lockfiles that conflicted, and that Tower made again. */
  regenerated: string[];
  /** The settings that it was built by. */
  settings: string;
  wasInstant: boolean;
}

/** The facts of a mission that has a branch and a worktree. */
export type Buildable = Facts & { branch: NonNullable<Facts['branch']>; mission: { worktree: Worktree } };

export function isBuildable(facts: Facts): facts is Buildable {
  return facts.branch !== undefined && facts.mission.worktree !== null;
}

export interface Order {
  onto: string;
  habits: Habits;
  message?: string;
}

/** Builds a candidate by the configured strategy. No branch, and no file of the user's or the mission's, changes. */
export async function buildCandidate(
  context: Context,
  facts: Buildable,
  order: Order,
): Promise<Candidate | Refusal> {
  const { mission, base, baseTip, branch } = facts;
  const { id, worktree } = mission;
  const { onto } = order;
  const { tip } = branch;
  const fork = onto === baseTip ? branch.fork : await forkOf(context, base, worktree, { baseTip: onto, tip });
  const work = { fork, tip, onto };
  await keepSubmoduleWork(context, worktree, id);
  const isUpToDate = fork.commit === onto;
  const combined: Combined | Refusal = isUpToDate
    ? { ok: true, tree: branch.tree, clean: true, conflicts: [], regenerated: [] }
    : await combineWork(context, id, work);
  if (!combined.ok) return combined;
  if (!combined.clean) return refuse(conflict(id, base, combined.conflicts));

  const { tree, regenerated } = combined;
  const changes = await context.history.changes(onto, isUpToDate ? tip : tree);
  const blockers = await judgeChanges(context, mission, { onto, tree }, changes);
  if (blockers.length > 0) return refuse(...blockers);

  const workedIn = [gitIn(context, worktree)];
  const made = await commitByStrategy(context, { facts, order, work, combined, workedIn });
  const settings = shapingSettings(context.config);
  return made.ok ? { ...made, id, tree, workedIn, tip, onto, changes, regenerated, settings } : made;
}

export function shapingSettings(config: Config): string {
  const keys = ['merge.strategy', 'merge.message', 'merge.regenerate', 'merge.allowCaseCollisions'] as const;
  return JSON.stringify(keys.map((key) => config[key]));
}

/** Git follows renames, so a merge can write where the branch did not. */
export async function judgeChanges(
  { config, git }: Context,
  mission: Mission,
  { onto, tree }: { onto: string; tree: string },
  changes: readonly Change[],
): Promise<Blocker[]> {
  const strays = leftItsScope(mission, pathsOf(changes), config);
  if (strays) return [{ code: 'out-of-scope', ...strays }];
  const added = pathsOf(changes.filter(({ status }) => status === 'added'));
  if (added.length === 0 || config['merge.allowCaseCollisions']) return [];
  const twins = caseCollisions(await namesAround(git, tree, added), []);
  const files = twins.length > 0 ? caseCollisions(twins, await namesAround(git, onto, added)) : [];
  if (files.length === 0) return [];
  const detail = phrase(
    'These names differ only in case, so macOS and Windows cannot keep them apart: {0}.',
    firstFew(files),
  );
  const allow = settingStep(phrase('If that is meant, allow such names.'), 'merge.allowCaseCollisions', true);
  return [
    {
      code: 'case-collision',
      detail,
      remedy: [step('Rename the new one, and commit.'), ...sendBack(mission), allow],
      files,
    },
  ];
}

interface Build {
  facts: Buildable;
  order: Order;
  work: Work;
  combined: Combined;
  workedIn: Git[];
}

async function commitByStrategy(context: Context, build: Build): Promise<Committed | Refusal> {
  const { facts, order, work, combined, workedIn } = build;
  const { mission, base } = facts;
  const { habits } = order;
  const wording = { mission, base, template: order.message ?? context.config['merge.message'] };
  const draft = { id: mission.id, tree: combined.tree, parent: work.onto, workedIn };
  const strategy = context.config['merge.strategy'];

  if (strategy === 'merge') {
    // As a parent, the branch would bring back the commits that the base has dropped.
    const merging = work.fork.isInBase
      ? work.tip
      : await asUser(context, habits, (git) =>
          rebuildWork(context, git, work, combined, { mission, base, sign: habits.sign }),
        );
    if (typeof merging !== 'string') return merging;
    return makeCommit(context, habits, { ...draft, merging, message: mergeMessage(wording) });
  }
  if (strategy === 'rebase') {
    if (await isInLine(context, work)) return { ok: true, commit: work.tip, wasInstant: true };
    const inWorktree = withMergeDeadline(context, gitIn(context, mission.worktree));
    const veto = await askPreRebase(withHooksFrom(inWorktree, habits.hooks), base, mission.worktree.branch);
    if (veto) return refuse(hookRefused(veto));
    const replayed = await asUser(context, habits, (git) =>
      replayWork(context, git, work, combined, habits.sign),
    );
    if (typeof replayed === 'object') return replayed;
    if (replayed !== undefined) return { ok: true, commit: replayed, wasInstant: false };
  }
  // Commits that cannot be replayed land as one, which keeps the history linear.
  const message = squashMessage(wording, await firstMessageOf(context, work));
  return makeCommit(context, habits, { ...draft, message });
}

async function isInLine({ history }: Context, { fork, tip, onto }: Work): Promise<boolean> {
  if (fork.commit !== onto) return false;
  return (await history.commits({ tip, excluding: onto })).every(({ parents }) => parents.length === 1);
}

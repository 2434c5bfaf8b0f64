import { firstFew, phrase, type Text } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { setUp } from '../checks/setup';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { type Facts, gatherFacts, recordFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { filesInTheWay } from '../git/collisions';
import { rebasedByTower } from '../git/reflog';
import { ANY_VALUE, branchRef, moveRef } from '../git/refs';
import { signsCommits } from '../git/settings';
import { pathsOf } from '../git/status';
import { checkOutDetached } from '../git/switch';
import type { IntentOf } from '../model/records';
import { assertNoIntent, assertOpen, covers } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { blockOnConflict } from '../store/transitions';
import { gitIn, withCheckoutHooks } from '../worktrees/location';
import { keepSubmoduleWork } from '../worktrees/submodules';
import { type Buildable, isBuildable } from './candidate';
import { conflict } from './failures';
import { reconcile } from './reconcile';
import { handOverConflict } from './resolution';
import { settleRebase } from './settle-rebase';
import { combineWork, rebuildWork } from './work';

export interface Rebased {
  ok: true;
  oldTip: string;
  newTip: string;
  reviewWaived: boolean;
  /** The base held the work already, so the mission is now merged. */
  reconciled?: true;
  /** The conflicts that were left in the worktree for the worker. */
  resolving?: string[];
  regenerated?: string[];
  warnings?: Text[];
}

export function rebaseMission(context: Context, id: string, resolve = false): Promise<Rebased | Refusal> {
  return underLock(context, id, async (locked) => {
    const ledger = await locked.store.read();
    const mission = ledger.mission(id);
    assertOpen(mission);
    assertNoIntent(mission);
    const facts = await gatherFacts(locked, ledger, id);
    const blockers = judge(facts, 'rebase');
    if (blockers.length > 0 || !isBuildable(facts)) return refuse(...blockers);

    const { tip, fork } = facts.branch;
    const unchanged: Rebased = { ok: true, oldTip: tip, newTip: tip, reviewWaived: false };
    if (await reconcile(locked, mission, facts.baseTip, tip)) return { ...unchanged, reconciled: true };
    if (fork.commit === facts.baseTip) return unchanged;
    const result = await moveOntoBase(locked, facts, resolve);
    return result.ok ? { ...unchanged, ...result } : result;
  });
}

/** The new commits are made in the object store, so the worktree changes once, and only to the expected tree. */
async function moveOntoBase(
  context: Context,
  facts: Buildable,
  resolve: boolean,
): Promise<(Partial<Rebased> & { ok: true }) | Refusal> {
  const { mission, base, baseTip, branch } = facts;
  const { id, worktree } = mission;
  const { tip } = branch;
  const work = { fork: branch.fork, tip, onto: baseTip };
  await keepSubmoduleWork(context, worktree, id);
  const combined = await combineWork(context, id, work);
  if (!combined.ok) return combined;
  const { tree, clean, conflicts, regenerated } = combined;
  const changes = await context.history.changes(tip, tree);
  const inTheWay = await filesInTheWay(worktree.path, changes);
  if (inTheWay.length > 0) return refuse(ignoredFilesInTheWay(base, inTheWay));
  if (!clean && !resolve) {
    await update(context, (ledger) => blockOnConflict(ledger, ledger.mission(id), conflicts));
    return refuse(conflict(id, base, conflicts));
  }

  const late = await claim(context, facts, { kind: 'rebase', baseTip, tip, tree });
  if (late.length > 0) return refuse(...late);
  context.progress(`${id}: rebasing`);
  let newTip: string;
  try {
    await moveRef(context.git, `refs/tower/before-rebase/${id}/${tip}`, { from: ANY_VALUE, to: tip });
    const git = await withCheckoutHooks(context, gitIn(context, worktree));
    if (!clean) {
      await handOverConflict(context, git, facts, conflicts);
      return { ok: true, resolving: conflicts };
    }
    const rebuilt = await rebuildWork(context, git, work, combined, {
      mission,
      base,
      sign: await signsCommits(git),
    });
    await checkOutDetached(git, rebuilt, pathsOf(changes));
    await moveRef(git, branchRef(worktree.branch), {
      from: tip,
      to: rebuilt,
      reflogMessage: rebasedByTower(baseTip),
    });
  } finally {
    newTip = await settleRebase(context, id, worktree);
  }

  const review = facts.reviews.at(-1);
  const setup = await setUp(context, id, worktree);
  const warnings = setup.ok ? setup.warnings : setup.blockers.map(({ detail }) => detail);
  return {
    ok: true,
    newTip,
    reviewWaived: !!review && covers(mission, review.commit, tip),
    ...(regenerated.length > 0 && { regenerated }),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Judges the records once more under the state lock, and records the intent if they still pass. */
function claim(context: Context, facts: Facts, intent: IntentOf<'rebase'>): Promise<Blocker[]> {
  return update(context, (ledger) => {
    const records = recordFacts(ledger, facts.mission.id);
    assertOpen(records.mission);
    assertNoIntent(records.mission);
    const blockers = judge({ ...facts, ...records }, 'rebase');
    if (blockers.length === 0) records.mission.intent = intent;
    return blockers;
  });
}

function ignoredFilesInTheWay(base: string, files: string[]): Blocker {
  const detail = phrase('{0} now tracks what is ignored in the worktree: {1}.', base, firstFew(files));
  return { code: 'worktree-dirty', detail, remedy: [step('Move these files out of the worktree.')], files };
}

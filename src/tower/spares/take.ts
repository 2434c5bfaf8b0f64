import { type Phrase, render } from '../../platform/phrase';
import { setUp } from '../checks/setup';
import type { Refusal } from '../gates/blockers';
import { hasSparsePatterns } from '../git/sparse';
import { switchToNewBranch } from '../git/switch';
import type { Mission, Worktree } from '../model/records';
import { type Context, update } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { forgetSpare, hasSpare, readSpare, type Spare } from '../store/spare-records';
import { carryOut, createWorktree, planBranch } from '../worktrees/create';
import { gitDirOf } from '../worktrees/location';
import { underSpareLock } from './lock';
import { moveSpare, openIfUsable } from './move';
import { removeSpare } from './remove';

export interface Provided {
  worktree: Worktree;
  setup: { ok: true; warnings: Phrase[] } | Refusal;
}

/** Gives a mission its first worktree, set up: its spare where that is of use. The caller holds the mission's lock. */
export async function provideWorktree(context: Context, ledger: Ledger, mission: Mission): Promise<Provided> {
  const { id } = mission;
  const taken = (await hasSpare(context.repository, id))
    ? await takeSpare(context, ledger, mission)
    : undefined;
  const worktree = taken?.worktree ?? (await createWorktree(context, ledger, mission));
  if (taken?.spare.stage !== 'ready') return { worktree, setup: await setUp(context, id, worktree) };

  const { warnings } = taken.spare;
  if (warnings.length > 0) {
    await update(context, (current) => {
      for (const warning of warnings) current.log(current.mission(id), render(warning));
    });
  }
  return { worktree, setup: { ok: true, warnings } };
}

/** Waits for a set-up that is under way there, since starting again would take longer. */
async function takeSpare(
  context: Context,
  ledger: Ledger,
  mission: Mission,
): Promise<{ worktree: Worktree; spare: Spare } | undefined> {
  const { id } = mission;
  if ((await readSpare(context.repository, id))?.stage === 'pending') {
    context.progress(`${id}: its spare worktree is still being set up`);
  }
  return underSpareLock(context, id, async (locked) => {
    const found = await readSpare(locked.repository, id);
    const [usable, branching] = await Promise.all([
      found && openIfUsable(locked, found),
      planBranch(locked, ledger, mission),
    ]);
    const moved = usable && (await moveSpare(locked, usable, branching.start));
    if (!moved) {
      await removeSpare(locked, id);
      return undefined;
    }
    // The mission's scope will be added to a sparse spare, and the set-up has not seen those files.
    const spare: Spare = (await hasSparsePatterns(gitDirOf(locked, moved)))
      ? { ...moved, stage: 'pending' }
      : moved;
    const { path, gitName, port, stage, setupKey } = spare;
    const worktree = await carryOut(locked, mission, { path, ...branching }, async ({ branch }) => {
      // From the intent on, the folder is the mission's, also after a crash.
      await forgetSpare(locked.repository, id);
      await switchToNewBranch(usable.git, branch);
      return { path, gitName, port, ...(stage === 'ready' && { setup: 'done', setupKey }) };
    });
    return { spare, worktree };
  });
}

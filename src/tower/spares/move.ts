import { messageOf } from '../../platform/errors';
import { changesSetupKey } from '../checks/setup-key';
import { pathsOf } from '../git/status';
import { checkOutDetached } from '../git/switch';
import type { Context } from '../runtime/context';
import { type Spare, writeSpare } from '../store/spare-records';
import { copiesAreCurrent } from '../worktrees/copies';
import { gitIn, withCheckoutHooks } from '../worktrees/location';
import { initSubmodules } from '../worktrees/submodules';
import { fits, isUntouched } from './condition';

/**
 * Brings a spare to a commit, and makes its set-up due if that changes the key. Undefined where the result would
 * not be as good as a new worktree. The caller holds the spare's lock, and records what is returned.
 */
export async function moveIfUsable(context: Context, spare: Spare, to: string): Promise<Spare | undefined> {
  try {
    if (!(await fits(context, spare))) return undefined;
    const moves = spare.head !== to;
    const [isClean, needsSetup] = await Promise.all([
      isUntouched(context, spare),
      moves && changesSetupKey(context, spare.head, to),
    ]);
    if (!isClean) return undefined;
    if (moves) await move(context, spare, to);
    // Only now, because the commit decides which files are ignored.
    if (!(await copiesAreCurrent(context, spare, spare.id))) return undefined;
    return { ...spare, head: to, stage: needsSetup ? 'pending' : spare.stage };
  } catch (error) {
    context.log(`The spare worktree ${spare.path} cannot be used: ${messageOf(error)}`);
    return undefined;
  }
}

async function move(context: Context, spare: Spare, to: string): Promise<void> {
  const [git, changes] = await Promise.all([
    withCheckoutHooks(context, gitIn(context, spare)),
    context.history.changes(spare.head, to),
    writeSpare(context.repository, { ...spare, movingTo: to }),
  ]);
  await checkOutDetached(git, to, pathsOf(changes));
  await initSubmodules(context, spare.path);
}

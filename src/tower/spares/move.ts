import { messageOf } from '../../platform/errors';
import { inputTest } from '../checks/setup-key';
import { pathsOf } from '../git/status';
import { checkOutDetached } from '../git/switch';
import type { Context } from '../runtime/context';
import { type Spare, writeSpare } from '../store/spare-records';
import { copiesAreCurrent } from '../worktrees/copies';
import { gitIn, withCheckoutHooks } from '../worktrees/location';
import { initSubmodules } from '../worktrees/submodules';
import { fits, isUntouched } from './condition';

/** After a change to one of these, a checkout leaves files as they are that a new worktree would not have so. */
const GIT_RULES = /(^|\/)\.git(ignore|attributes|modules)$/;

/**
 * Brings a spare to a commit, and makes its set-up due if that changes the key. Undefined where the result would
 * not be as good as a new worktree. The caller holds the spare's lock, and records what is returned.
 */
export async function moveIfUsable(context: Context, spare: Spare, to: string): Promise<Spare | undefined> {
  const { repository, history, config } = context;
  try {
    if (!(await fits(context, spare))) return undefined;
    const [isClean, hasCurrentCopies, changed] = await Promise.all([
      isUntouched(context, spare),
      copiesAreCurrent(context, spare, spare.id),
      spare.head === to ? [] : history.changes(spare.head, to).then(pathsOf),
    ]);
    if (!isClean || !hasCurrentCopies || changed.some((path) => GIT_RULES.test(path))) return undefined;
    if (spare.head === to) return spare;

    const [git] = await Promise.all([
      withCheckoutHooks(context, gitIn(context, spare)),
      writeSpare(repository, { ...spare, movingTo: to }),
    ]);
    await checkOutDetached(git, to, changed);
    await initSubmodules(context, spare.path);
    const needsSetup = config['worktrees.setup'].length > 0 && changed.some(inputTest(config));
    return { ...spare, head: to, stage: needsSetup ? 'pending' : spare.stage };
  } catch (error) {
    context.log(`The spare worktree ${spare.path} cannot be used: ${messageOf(error)}`);
    return undefined;
  }
}

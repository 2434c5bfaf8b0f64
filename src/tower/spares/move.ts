import { messageOf } from '../../platform/errors';
import { inputTest } from '../checks/setup-key';
import type { Git } from '../git/git';
import { pathsOf } from '../git/status';
import { checkOutDetached } from '../git/switch';
import type { Context } from '../runtime/context';
import { type Spare, writeSpare } from '../store/spare-records';
import { copiesAreCurrent } from '../worktrees/copies';
import { gitIn, withCheckoutHooks } from '../worktrees/location';
import { initSubmodules } from '../worktrees/submodules';
import { fits, isUntouched } from './condition';

/** After a change to one of these, a checkout leaves some files otherwise than a new worktree would have them. */
const GIT_RULES = /(^|\/)\.git(ignore|attributes|modules)$/;

/** A spare that is as good as a new worktree, and the git that runs in it with the user's hooks. */
export interface Usable {
  spare: Spare;
  git: Git;
}

/** The caller holds the spare's lock. */
export function openIfUsable(context: Context, spare: Spare): Promise<Usable | undefined> {
  return unlessItFails(context, spare, async () => {
    if (!(await fits(context, spare))) return undefined;
    const [isClean, hasCurrentCopies, git] = await Promise.all([
      isUntouched(context, spare),
      copiesAreCurrent(context, spare, spare.id),
      withCheckoutHooks(context, gitIn(context, spare)),
    ]);
    return isClean && hasCurrentCopies ? { spare, git } : undefined;
  });
}

/**
 * Brings a spare to a commit, and makes its set-up due if that changes the key. Undefined where the result would
 * not be as good as a new worktree. The caller records what is returned.
 */
export function moveSpare(context: Context, { spare, git }: Usable, to: string): Promise<Spare | undefined> {
  const { repository, history, config } = context;
  return unlessItFails(context, spare, async () => {
    if (spare.head === to) return spare;
    const [changed] = await Promise.all([
      history.changes(spare.head, to).then(pathsOf),
      writeSpare(repository, { ...spare, movingTo: to }),
    ]);
    if (changed.some((path) => GIT_RULES.test(path))) return undefined;
    await checkOutDetached(git, to, changed);
    await initSubmodules(context, spare.path);
    const needsSetup = config['worktrees.setup'].length > 0 && changed.some(inputTest(config));
    return { ...spare, head: to, stage: needsSetup ? 'pending' : spare.stage };
  });
}

/** A spare that gives trouble is replaced, and must not fail a spawn. */
function unlessItFails<T>(context: Context, { path }: Spare, work: () => Promise<T>): Promise<T | undefined> {
  return work().catch((error: unknown) => {
    context.log(`The spare worktree ${path} cannot be used: ${messageOf(error)}`);
    return undefined;
  });
}

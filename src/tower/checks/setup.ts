import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Blocker } from '../gates/blockers';
import { pathsOf } from '../git/status';
import type { Worktree } from '../model/records';
import { scopeTest } from '../rules/scope';
import { type Context, logFile, update } from '../runtime/context';
import { copyIgnoredFiles } from '../worktrees/copies';
import { runCommands } from './commands';

/** Runs the set-up commands, unless they have passed here before. */
export async function setUp(context: Context, id: string, worktree: Worktree): Promise<Blocker | undefined> {
  if (worktree.setup === 'done') return undefined;
  // A failed set-up may have wanted a file that the user has listed since.
  await copyIgnoredFiles(context, worktree, id);
  const outcome = await runCommands(context, id, worktree, 'setup');
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    if (mission.worktree) mission.worktree.setup = outcome.ended === 'passed' ? 'done' : 'failed';
    ledger.log(mission, `set-up ${outcome.ended}`);
  });
  if (outcome.ended === 'passed') return undefined;
  return {
    code: outcome.ended === 'cancelled' ? 'cancelled' : 'setup-failed',
    detail: outcome.summary,
    remedy: [step(phrase('Read {0}, fix the cause, and try again.', logFile(context, id, 'setup')))],
  };
}

/** Whether the change between two commits touches a lockfile, so that what the set-up installed is out of date. */
export async function outdatesSetup(
  { history, config }: Context,
  from: string,
  to: string,
): Promise<boolean> {
  return pathsOf(await history.changes(from, to)).some(scopeTest(config['scope.shared']));
}

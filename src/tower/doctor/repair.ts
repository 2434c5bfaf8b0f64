import { toCodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { type Attempt, clearDeadLocks, settleInterrupted } from '../landing/recovery';
import { type Context, waiterOf } from '../runtime/context';
import { startAgain } from '../store/start-again';
import { diagnose } from './diagnosis';
import type { Diagnosis, Problem } from './problem';

interface Request {
  fix?: boolean;
  restore?: 'last-good' | 'fresh';
}

/** Makes the repairs that lose nothing, and returns what it did and what is still wrong. */
export async function repair(
  context: Context,
  { fix, restore }: Request,
): Promise<{ fixed: string[]; problems: Problem[] }> {
  const { store, git } = context;
  const fixed = await clearDeadLocks(context);
  if (restore) {
    const kept = await startAgain(store, git, restore, waiterOf(context));
    fixed.push(`Replaced the state (${restore}).${kept ? ` The old file is ${kept}.` : ''}`);
  }
  if (!fix || !(await store.read().catch(() => undefined))) {
    return { fixed, problems: await diagnose(context) };
  }

  const failures = new Set<string>();
  const attempt: Attempt = async (work) => {
    const done = await work().catch((error: unknown) => void failures.add(toCodedError(error).message));
    if (done) fixed.push(done);
  };
  const repairEach = async (problems: readonly Diagnosis[]): Promise<void> => {
    for (const problem of problems) if (problem.repair) await attempt(problem.repair);
  };
  const repairAll = async (): Promise<Problem[]> => {
    const found = await diagnose(context);
    if (found.length === 0) return [];
    // Settling a crashed operation needs its worktree in reach, and may bring a merge to light.
    await repairEach(found);
    await settleInterrupted(context, attempt);
    const rest = await diagnose(context);
    if (!rest.some((problem) => problem.repair)) return rest;
    await repairEach(rest);
    return diagnose(context);
  };
  let left = await repairAll();
  // A git that outlived its Tower process has ended during the repairs, so its locks can now be cleared.
  if (left.some(({ code }) => code === 'stale-lock')) {
    fixed.push(...(await clearDeadLocks(context)));
    left = await repairAll();
  }
  const remedy = [step('Fix that, then repair again.', 'doctor', { fix: true })];
  return {
    fixed,
    problems: [...[...failures].map((detail) => ({ code: 'repair-failed', detail, remedy })), ...left],
  };
}

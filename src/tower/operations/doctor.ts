import * as z from 'zod';
import { CodedError, messageOf } from '../../platform/errors';
import { isPerson, THE_TOWER } from '../callers';
import { diagnose, type Problem } from '../diagnosis';
import { operation } from '../operation';
import { oneOf } from '../parameters';
import { clearDeadLocks, recoverFromCrash } from '../recovery';
import { startAgain } from '../store/start-again';
import { diskUse } from '../worktrees/disk-use';

export const doctor = operation({
  description:
    'Find what is wrong after a crash, a move or a deletion, and report disk use. fix makes the repairs that lose nothing.',
  roles: THE_TOWER,
  writes: true,
  survivesBadConfig: true,
  input: {
    fix: z.boolean().optional().describe('Repair what can be repaired'),
    restore: oneOf(['last-good', 'fresh'])
      .optional()
      .describe('People only. Replace an unreadable state, keeping the old file'),
  },
  async run(context, { fix, restore }) {
    const { store, git, caller } = context;
    if (restore && !isPerson(caller))
      throw new CodedError('not-authorized', 'Only a person may replace the state. Tell the user.');
    const fixed = fix || restore ? await clearDeadLocks(context) : [];
    if (restore) {
      const kept = await startAgain(store, git, restore);
      fixed.push(`Replaced the state (${restore}).${kept ? ` The old file is ${kept}.` : ''}`);
    }

    const failures: Problem[] = [];
    const attempt = async (repair: () => Promise<string | string[]>): Promise<void> => {
      try {
        fixed.push(...[await repair()].flat());
      } catch (error) {
        failures.push({
          code: 'repair-failed',
          detail: messageOf(error),
          remedy: 'Fix that, then run `tower doctor --fix` again.',
        });
      }
    };
    const ledger = await store.read().catch(() => undefined);
    if (fix && ledger) {
      // Links first: settling a crashed operation needs its worktree in reach.
      for (const { repair } of await diagnose(context)) if (repair) await attempt(repair);
      await attempt(() => recoverFromCrash(context));
    }
    const problems = (await diagnose(context)).map(({ repair, ...problem }) => problem);
    return {
      ok: true as const,
      problems: [...failures, ...problems],
      fixed,
      worktrees: ledger ? await diskUse(await store.read()) : [],
    };
  },
});

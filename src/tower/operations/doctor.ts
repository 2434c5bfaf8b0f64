import * as z from 'zod';
import { CodedError, messageOf } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { oneOf } from '../calls/parameters';
import { diagnose } from '../doctor/diagnosis';
import { checkDiskUse, diskUse } from '../doctor/disk-use';
import type { Diagnosis, Problem } from '../doctor/problem';
import { type Attempt, clearDeadLocks, settleInterrupted } from '../landing/recovery';
import { isPerson, PEOPLE, THE_TOWER } from '../model/callers';
import { missionStatus, remedyFields, stringField, stringsField } from '../queries/results';
import { startAgain } from '../store/start-again';

export const doctor = operation({
  description:
    'Find what is wrong after a crash, a move or a deletion, and report disk use. fix makes the repairs that lose nothing.',
  roles: THE_TOWER,
  writes: true,
  restricted: { restore: PEOPLE },
  survivesBadConfig: true,
  input: {
    fix: z.boolean().optional().describe('Repair what can be repaired'),
    restore: oneOf(['last-good', 'fresh'])
      .optional()
      .describe('People only. Replace an unreadable state, keeping the old file'),
  },
  output: success({
    problems: z
      .array(
        z.object({
          code: stringField('Its kind'),
          detail: stringField('What is wrong'),
          ...remedyFields,
          missionId: stringField('The mission concerned').optional(),
        }),
      )
      .describe('What is still wrong'),
    fixed: stringsField('What was repaired'),
    worktrees: z
      .array(
        z.object({
          missionId: stringField('Its mission'),
          status: missionStatus,
          path: stringField('Its folder'),
          bytes: z.int().describe('Its size'),
        }),
      )
      .describe('Disk use'),
    checkWorktrees: z
      .array(z.object({ path: stringField('Its folder'), bytes: z.int().describe('Its size') }))
      .describe('Disk use of the worktrees in which checks run'),
  }),
  async run(context, { fix, restore }) {
    const { store, git, caller } = context;
    if (restore && !isPerson(caller)) {
      throw new CodedError('not-authorized', 'Only a person may replace the state. Tell the user.');
    }
    const fixed = fix || restore ? await clearDeadLocks(context) : [];
    if (restore) {
      const kept = await startAgain(store, git, restore);
      fixed.push(`Replaced the state (${restore}).${kept ? ` The old file is ${kept}.` : ''}`);
    }

    const isReadable = await store.read().then(
      () => true,
      () => false,
    );
    const failures = new Set<string>();
    const attempt: Attempt = async (repair) => {
      const done = await repair().catch((error: unknown) => void failures.add(messageOf(error)));
      if (done) fixed.push(done);
    };
    const repairDiagnosed = async (): Promise<void> => {
      for (const { repair } of await diagnose(context)) if (repair) await attempt(repair);
    };
    const repairAll = async (): Promise<Diagnosis[]> => {
      // Settling a crashed operation needs its worktree in reach, and may bring a merge to light.
      await repairDiagnosed();
      await settleInterrupted(context, attempt);
      await repairDiagnosed();
      return diagnose(context);
    };
    const repairs = fix && isReadable;
    let left = await (repairs ? repairAll() : diagnose(context));
    // A git that outlived its Tower process has ended during the repairs, so its locks can now be cleared.
    if (repairs && left.some(({ code }) => code === 'stale-lock')) {
      fixed.push(...(await clearDeadLocks(context)));
      left = await repairAll();
    }
    const remedy = [step('Fix that, then repair again.', 'doctor', { fix: true })];
    const failed = [...failures].map((detail): Problem => ({ code: 'repair-failed', detail, remedy }));
    const problems = left.map(({ repair, ...problem }) => problem);
    return {
      ok: true,
      problems: [...failed, ...problems],
      fixed,
      worktrees: isReadable ? await diskUse(await store.read()) : [],
      checkWorktrees: await checkDiskUse(context.repository),
    };
  },
});

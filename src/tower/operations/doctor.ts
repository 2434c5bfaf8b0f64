import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { oneOf } from '../calls/parameters';
import { configNotes } from '../doctor/config-notes';
import { diagnose } from '../doctor/diagnosis';
import { diskUse } from '../doctor/disk-use';
import { repair } from '../doctor/repair';
import { spareNotes } from '../doctor/spare-notes';
import { isPerson, PEOPLE, THE_TOWER } from '../model/callers';
import { notesResult } from '../queries/notes';
import { missionStatus, remedyFields, stringField, stringsField } from '../queries/results';
import { onlyLooking } from '../runtime/looking';
import { usingReserve } from '../store/reserve';
import { SPARE_STAGES } from '../store/spare-records';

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
    notes: notesResult,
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
      .describe('Disk use. A file with several hard links counts once, for the first worktree that has it'),
    checkWorktrees: z
      .array(z.object({ path: stringField('Its folder'), bytes: z.int().describe('Its size') }))
      .describe('Disk use of the worktrees in which checks run'),
    spares: z
      .array(
        z.object({
          missionId: stringField('The mission that will get it, which may not be planned yet'),
          stage: z
            .enum(SPARE_STAGES)
            .describe(
              'How far it is: being checked out, being set up, ready, failed in its set-up, or being removed',
            ),
          path: stringField('Its folder'),
          bytes: z.int().describe('Its size'),
        }),
      )
      .describe('The worktrees that the host has prepared ahead'),
  }),
  async run(context, { fix, restore }) {
    if (restore && !isPerson(context.caller)) {
      throw new CodedError('not-authorized', 'Only a person may replace the state. Tell the user.');
    }
    const repaired =
      fix || restore ? await usingReserve(context, () => repair(context, { fix, restore })) : undefined;
    // A repair can move a worktree, so the sizes are measured after it. A diagnosis mostly waits for git.
    const [problems, sizes] = await Promise.all([
      repaired?.problems ?? diagnose(onlyLooking(context)),
      diskUse(context),
    ]);
    const notes = [...(await configNotes(context)), ...(await spareNotes(context))];
    return {
      ok: true,
      problems: problems.map(({ code, detail, remedy, missionId }) => ({
        code,
        detail,
        remedy,
        ...(missionId && { missionId }),
      })),
      ...(notes.length > 0 && { notes }),
      fixed: repaired?.fixed ?? [],
      ...sizes,
    };
  },
});

import * as z from 'zod';
import type { Unworded } from '../../platform/remedy';
import { gatherFacts } from '../gates/facts';
import type { Mission } from '../model/records';
import { approvalOf } from '../rules/approval';
import { covers, isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { reviewResult, stringField } from './results';

const isCurrent = z.boolean().describe('It still counts for the last commit of the branch');

const clearance = z.object({
  approval: z
    .object({ commit: stringField('The commit approved'), isCurrent })
    .describe("A person's approval of an open mission")
    .optional(),
  review: reviewResult
    .extend({ isCurrent: isCurrent.optional() })
    .describe('With `missionId`: its latest review')
    .optional(),
  checks: z
    .object({
      state: z.enum(['passed', 'failed', 'not-run']).describe('On its last commit'),
      summary: stringField('A summary of their result').optional(),
    })
    .describe('With `missionId`, where it is open and checks are configured')
    .optional(),
});

export const clearanceFields = clearance.shape;
type Clearance = Unworded<z.infer<typeof clearance>>;

/** How missions stand with the person and, `inFull`, with their reviewers and checks. */
export async function clearancesOf(
  context: Context,
  ledger: Ledger,
  missions: readonly Mission[],
  { inFull }: { inFull: boolean },
): Promise<Map<string, Clearance>> {
  // Most lists have no verdict of a person's, and then git is not asked.
  const branches = missions
    .filter(isOpen)
    .filter(({ id }) => ledger.reviewsOf(id).some(({ byPerson }) => byPerson || inFull))
    .flatMap(({ worktree }) => worktree?.branch ?? []);
  const tips = branches.length > 0 ? await context.history.tips(branches) : undefined;

  const clearanceOf = async (mission: Mission): Promise<[string, Clearance]> => {
    const { reviews } = ledger.record(mission.id);
    const tip = tips?.get(mission.worktree?.branch ?? '')?.commit;
    const approval = approvalOf(mission, reviews, tip);
    if (!inFull) return [mission.id, { approval }];
    const latest = reviews.at(-1);
    const review = latest && {
      ...reviewResult.parse(latest),
      isCurrent: tip === undefined ? undefined : covers(mission, latest.commit, tip),
    };
    return [mission.id, { approval, review, checks: await checksOf(context, ledger, mission) }];
  };
  return new Map(await Promise.all(missions.map(clearanceOf)));
}

async function checksOf(
  context: Context,
  ledger: Ledger,
  mission: Mission,
): Promise<Unworded<z.infer<typeof clearance>['checks']>> {
  const isChecked = mission.kind === 'build' && context.config['checks.commands'].length > 0;
  if (!isChecked || !isOpen(mission) || !mission.worktree) return undefined;
  // A mission whose base or worktree is broken must still be shown. Its gates name the fault.
  const facts = await gatherFacts(context, ledger, mission.id).catch(() => undefined);
  if (!facts?.checks) return facts && { state: 'not-run' };
  return { state: facts.checks.passed ? 'passed' : 'failed', summary: facts.checks.summary };
}

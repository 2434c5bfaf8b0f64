import * as z from 'zod';
import type { Unworded } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { anyMissionId, list, patchBytes } from '../calls/parameters';
import { forecast, forecastResult } from '../crew/forecast';
import { changedPaths, readPatch } from '../git/diffs';
import { THE_TOWER } from '../model/callers';
import { invalidArguments } from '../model/errors';
import type { Agent, Landed, Mission } from '../model/records';
import { between } from '../queries/between';
import { type Found, summariesOf } from '../queries/overview';
import { previewMission } from '../queries/presentation';
import {
  blockersResult,
  conflictResult,
  missionResult,
  reviewResult,
  spendingResult,
  stringField,
  stringsField,
} from '../queries/results';
import { hasSpent, spendingOf } from '../queries/spending';
import { covers, isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { attemptsAt } from '../store/attempts';
import type { Ledger } from '../store/ledger';

const MOST_COMPARED = 20;

const comparedResult = missionResult.extend({
  tip: stringField('Its last commit').optional(),
  gate: z
    .object({ ok: z.boolean().describe('It can merge'), blockers: blockersResult })
    .describe('While it is open')
    .optional(),
  conflicts: z.array(conflictResult).describe('Predicted conflicts'),
  checks: z
    .object({ passed: z.boolean().describe('All passed'), summary: stringField('What failed') })
    .describe('The checks of its last commit, while it is open')
    .optional(),
  review: reviewResult.describe('Its latest review').optional(),
  isReviewOutdated: z.boolean().describe('The branch has changed since that review').optional(),
  changes: z
    .object({
      files: z.int().describe('Files changed'),
      added: z.int().describe('Lines added'),
      removed: z.int().describe('Lines removed'),
      uncommitted: z.int().describe('Files with changes that are not committed, and not counted'),
    })
    .describe('Its committed work'),
  spending: spendingResult.optional(),
});

const differenceResult = z.object({
  from: stringField('The mission on the old side'),
  to: stringField('The mission on the new side'),
  files: stringsField('The files that differ'),
  patch: stringField('The diff from `from` to `to`'),
  truncated: z.boolean().describe('The patch was cut at `maxBytes`'),
  includesBase: z
    .boolean()
    .describe('The missions started from different commits, so the patch also has changes of the base'),
});

export const compare = operation({
  description: 'Set missions side by side: gates, checks, review, size, cost and time. Two also get a diff.',
  next: ['choose'],
  roles: THE_TOWER,
  writes: false,
  input: {
    missionIds: list(anyMissionId, MOST_COMPARED).describe('A single id means all attempts at that mission'),
    maxBytes: patchBytes,
  },
  output: success({
    missions: z.array(comparedResult).describe('In the order given. Long texts are cut'),
    difference: differenceResult.describe('Between exactly two missions that have started').optional(),
    forecast: forecastResult.optional(),
  }),
  async run(context, { missionIds, maxBytes }) {
    const ledger = await context.store.read();
    const missions = missionsMeant(ledger, [...new Set(missionIds)]);
    const summaries = await summariesOf(context, ledger, missions);
    const [from, to, third] = summaries;
    const cost = forecast(ledger, context.config, missions);
    return {
      ok: true,
      missions: summaries.map((summary) => figuresOf(ledger, summary)),
      ...(from?.range &&
        to?.range &&
        !third && {
          difference: {
            from: from.mission.id,
            to: to.mission.id,
            ...(await patchBetween(context, from.range, to.range, maxBytes)),
          },
        }),
      ...(cost && { forecast: cost }),
    };
  },
});

function missionsMeant(ledger: Ledger, ids: readonly string[]): Mission[] {
  const named = ids.map((id) => ledger.mission(id));
  const [only, second] = named;
  // An attempt that was undone lives on in another.
  const missions = only && !second ? attemptsAt(ledger, only).filter(({ undoneBy }) => !undoneBy) : named;
  if (missions.length > 1) return missions;
  throw invalidArguments(['missionIds: name two missions, or one that has other attempts']);
}

function figuresOf(ledger: Ledger, summary: Found): Unworded<z.infer<typeof comparedResult>> {
  const { blockers, conflicts, checks, range, files, uncommitted } = summary;
  const { mission, reviews } = ledger.record(summary.mission.id);
  const review = reviews.at(-1);
  const lines = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return {
    ...previewMission(mission, ledger),
    tip: range?.after,
    ...(isOpen(mission) && { gate: { ok: blockers.length === 0, blockers } }),
    conflicts,
    checks,
    review: review && reviewResult.parse(review),
    isReviewOutdated:
      review && range && isOpen(mission) ? !covers(mission, review.commit, range.after) : undefined,
    changes: {
      files: files.length,
      added: lines('added'),
      removed: lines('removed'),
      uncommitted: uncommitted.length,
    },
    spending: [spendingOf(everyAgentOf(ledger, mission.id))].find(hasSpent),
  };
}

/** Work that Undo brought back has cost what it cost before. */
function everyAgentOf(ledger: Ledger, id: string): Agent[] {
  const { mission, roster } = ledger.record(id);
  return [
    ...(mission.undoes && ledger.findMission(mission.undoes) ? everyAgentOf(ledger, mission.undoes) : []),
    ...roster,
  ];
}

async function patchBetween(
  { git, history }: Context,
  from: Landed,
  to: Landed,
  maxBytes: number,
): Promise<Omit<z.infer<typeof differenceResult>, 'from' | 'to'>> {
  const { before, after, includesBase } = await between(history, from, to);
  const comparison = { from: before, to: after, paths: [] };
  const [files, patch] = await Promise.all([
    changedPaths(git, comparison),
    readPatch(git, comparison, maxBytes),
  ]);
  return { files, patch: patch.text, truncated: patch.truncated, includesBase };
}

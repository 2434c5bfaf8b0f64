import * as z from 'zod';
import { operation } from '../calls/operation';
import { verdict } from '../calls/output';
import { missionId } from '../calls/parameters';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { EVERYONE } from '../model/callers';
import { stringField, stringsField } from '../queries/results';
import { shortened } from '../rules/short-lists';

export const preflight = operation({
  description: 'List every gate that stops a mission from merging, each with its remedy. Changes nothing.',
  roles: EVERYONE,
  writes: false,
  input: { missionId },
  output: verdict({
    changedFiles: stringsField('Files that the branch changes. In a refusal, the first few of a long list'),
    moreFiles: z.int().describe('How many `changedFiles` leaves out').optional(),
    fileCount: z
      .int()
      .describe('Where every gate passes: how many files change, a renamed one counted once')
      .optional(),
    baseTip: stringField("The base's commit"),
    branchTip: stringField("The branch's commit").nullable(),
  }),
  async run(context, { missionId: id }) {
    const facts = await gatherFacts(context, await context.store.read(), id);
    const blockers = judge(facts);
    const { baseTip, branch } = facts;
    const changed = branch?.changedFiles ?? [];
    const { shown, more } = blockers.length > 0 ? shortened(changed) : { shown: changed };
    const edits =
      blockers.length === 0 && branch && (await context.history.edits(branch.fork.commit, branch.tip));
    return {
      ok: blockers.length === 0,
      blockers,
      changedFiles: shown,
      ...(more && { moreFiles: more }),
      ...(edits && { fileCount: edits.length }),
      baseTip,
      branchTip: branch?.tip ?? null,
    };
  },
});

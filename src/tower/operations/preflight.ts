import * as z from 'zod';
import { operation } from '../calls/operation';
import { verdict } from '../calls/output';
import { missionId } from '../calls/parameters';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import type { History } from '../git/history';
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
    const fileCount =
      blockers.length === 0 && branch
        ? await countFiles(context.history, branch.fork.commit, branch.tip)
        : undefined;
    return {
      ok: blockers.length === 0,
      blockers,
      changedFiles: shown,
      ...(more && { moreFiles: more }),
      ...(fileCount !== undefined && { fileCount }),
      baseTip,
      branchTip: branch?.tip ?? null,
    };
  },
});

/** A renamed file counts once. Git is asked about renames only where a file has gone, since that takes a process. */
async function countFiles(history: History, from: string, to: string): Promise<number> {
  const changes = await history.changes(from, to);
  return (changes.some(({ status }) => status === 'deleted') ? await history.edits(from, to) : changes)
    .length;
}

import { join } from 'node:path';
import { readTextIfPresent } from '../../platform/files';
import { classify, gitError, type GitOutcome } from '../git/git';
import type { Commit } from '../git/history';
import { rescueRef } from '../git/snapshot';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import { type Blocker, some } from '../model/blockers';
import type { IntentOf, Mission } from '../model/records';
import { type Context, update } from '../runtime/context';
import { blockOnConflict, closeAsMerged } from '../store/transitions';
import { restoreCheckout } from './checkout';

type MergeIntent = IntentOf<'merge'>;

export type Settlement = { merged: string } | { merged?: undefined; blockers: Blocker[] };

export function mergeMessage({ id, title }: Mission): string {
  return `Merge ${id}: ${title.replace(/\s+/g, ' ')}\n\n${trailer(id)}`;
}

function trailer(id: string): string {
  return `Tower-Mission: ${id}`;
}

/**
 * Lets the repository, and not git's exit status, say what became of a merge. Either the mission is
 * recorded as merged, or the merge is taken out of the checkout. Recovery after a crash is the same call.
 */
export async function settleMerge(
  context: Context,
  id: string,
  base: string,
  intent: MergeIntent,
  outcome?: GitOutcome,
): Promise<Settlement> {
  const { baseTip, tip, tree } = intent;
  const since = await context.history.commits(['--first-parent', `${baseTip}..refs/heads/${base}`]);
  const merge = since.find(
    (commit) => commit.tree === tree && commit.parents.join() === [baseTip, tip].join(),
  );
  if (merge) {
    // Git leaves this behind when it is stopped in the post-merge hook.
    if ((await mergeHead(context)) === tip) await context.git.run(['merge', '--quit']);
    await update(context, (ledger) => {
      const mission = ledger.mission(id);
      mission.ownTip = tip;
      closeAsMerged(ledger, mission, merge.commit, { before: baseTip, after: merge.commit });
    });
    return { merged: merge.commit };
  }

  const { blockers, conflicts } = await undoMerge(context, id, base, intent, outcome);
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    delete mission.intent;
    ledger.log(mission, 'the merge did not go through');
    if (conflicts.length > 0) blockOnConflict(ledger, mission, conflicts);
  });
  return { blockers };
}

async function mergeHead({ repository }: Context): Promise<string | undefined> {
  return (await readTextIfPresent(join(repository.commonDir, 'MERGE_HEAD')))?.trim();
}

async function undoMerge(
  context: Context,
  id: string,
  base: string,
  intent: MergeIntent,
  outcome?: GitOutcome,
): Promise<{ blockers: Blocker[]; conflicts: string[] }> {
  const { git, history } = context;
  const { baseTip, tip } = intent;
  const merging = await mergeHead(context);
  const underWay = await operationUnderWay(context.repository.commonDir);
  if (underWay !== undefined && merging !== tip) {
    const detail = `A ${underWay} of your own is under way in ${git.folder}. It was left alone.`;
    return {
      blockers: [{ code: 'base-dirty', detail, remedy: 'Finish it, then merge again.' }],
      conflicts: [],
    };
  }

  // Unless our own git has just succeeded, a merge commit at HEAD is one that the user concluded.
  const withdrawn = outcome?.exitCode === 0 ? await withdrawUngatedMerge(context, id, tip) : undefined;
  const { head, branch, entries } = await readStatus(git, 'tracked');
  const paths = new Set(pathsOf(await history.changes(baseTip, tip)));
  const unmerged = pathsOf(entries.filter(({ index }) => index === 'U'));
  const conflicts = merging === tip ? unmerged : [];
  for (const path of unmerged) paths.delete(path);
  const result =
    withdrawn?.tree ?? (head === baseTip ? intent.tree : (await history.trialMerge('HEAD', tip)).tree);
  await restoreCheckout(context, id, result, new Set([...paths, ...conflicts]));
  if (merging !== undefined) await git.run(['merge', '--quit']);

  const blockers: Blocker[] = [];
  if (withdrawn || head !== baseTip || branch !== base) {
    const gitDid = withdrawn
      ? `Git made the merge ${withdrawn.commit.slice(0, 8)}, which no gate had seen, so it was taken back.`
      : 'Git made no merge commit.';
    const detail = `The checkout moved to ${branch ?? 'a detached HEAD'} at ${head?.slice(0, 8) ?? 'no commit'} during the merge. ${gitDid}`;
    blockers.push({ code: 'base-moved', detail, remedy: 'Call tower_land, which rebases and merges again.' });
  }
  if (conflicts.length > 0) {
    const remedy = 'Call tower_rebase with resolve.';
    blockers.push({
      code: 'merge-conflict',
      detail: `Conflicts in ${some(conflicts)}.`,
      remedy,
      files: conflicts,
    });
  }
  return { blockers, conflicts };
}

/** Steps HEAD back over our own merge where git made it on a commit that was not gated. Nobody else's commit moves. */
async function withdrawUngatedMerge(
  { git, history }: Context,
  id: string,
  tip: string,
): Promise<Commit | undefined> {
  const [head] = await history.commits(['--max-count=1', 'HEAD']);
  const [before, merged] = head?.parents ?? [];
  if (!head || !before || merged !== tip || !head.message.includes(trailer(id))) return undefined;
  await git.run(['update-ref', rescueRef(`${id}-ungated`), head.commit]);
  await git.run([
    'update-ref',
    '-m',
    `tower: take back the ungated merge of ${id}`,
    'HEAD',
    before,
    head.commit,
  ]);
  return head;
}

/** Why git made no commit, where the repository itself shows no reason. */
export function explainFailure(outcome: GitOutcome): Blocker {
  const said = outcome.output || 'Git printed nothing.';
  switch (classify(outcome)) {
    case 'timeout':
      return {
        code: 'merge-timeout',
        detail: `The merge passed its deadline and was stopped. ${said}`,
        remedy: 'Fix the hook or unlock the signing key that it waited for, or raise timeoutMs.',
      };
    case 'signing':
      return {
        code: 'merge-signing-failed',
        detail: said,
        remedy: 'Make `git commit -S` work, then merge again.',
      };
    case 'overwrite':
      return { code: 'base-dirty', detail: said, remedy: 'Commit or move these files, then merge again.' };
    case 'locked':
    case 'identity':
      throw gitError(['merge'], outcome);
    case 'other':
      return {
        code: 'merge-hook-failed',
        detail: said,
        remedy: 'Fix what the hook reports, then merge again.',
      };
  }
}

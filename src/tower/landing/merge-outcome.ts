import { firstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Blocker } from '../gates/blockers';
import { branchOrDetached } from '../gates/objections';
import { classify, type GitOutcome } from '../git/git';
import type { Commit } from '../git/history';
import { commitBeingMerged, mergeError, quitMerge } from '../git/merge';
import { ANY_VALUE, branchRef, moveRef } from '../git/refs';
import { rescueRef } from '../git/snapshot';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import type { IntentOf, Mission } from '../model/records';
import { landStep, resolveStep } from '../model/steps';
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
 * Finds out what became of a merge from the repository, since git's exit status can mislead. Either the mission
 * is recorded as merged, or the merge is taken out of the checkout. Recovery after a crash calls this too.
 */
export async function settleMerge(
  context: Context,
  id: string,
  base: string,
  intent: MergeIntent,
  outcome?: GitOutcome,
): Promise<Settlement> {
  const { baseTip, tip, tree } = intent;
  const since = await context.history.commits({
    tip: branchRef(base),
    excluding: baseTip,
    firstParent: true,
  });
  const merge = since.find(
    (commit) => commit.tree === tree && commit.parents.join() === [baseTip, tip].join(),
  );
  if (merge) {
    // A git that is stopped in the post-merge hook has made the commit, but still counts the merge as unfinished.
    if ((await commitBeingMerged(context.repository.commonDir)) === tip) await quitMerge(context.git);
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

async function undoMerge(
  context: Context,
  id: string,
  base: string,
  intent: MergeIntent,
  outcome?: GitOutcome,
): Promise<{ blockers: Blocker[]; conflicts: string[] }> {
  const { git, history } = context;
  const { baseTip, tip } = intent;
  const merging = await commitBeingMerged(context.repository.commonDir);
  const underWay = await operationUnderWay(context.repository.commonDir);
  if (underWay !== undefined && merging !== tip) {
    const detail = phrase('A {0} of your own is under way in {1}. It was left alone.', underWay, git.folder);
    return {
      blockers: [{ code: 'base-dirty', detail, remedy: [step('Finish it, then merge again.')] }],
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
  if (merging !== undefined) await quitMerge(git);

  const blockers: Blocker[] = [];
  if (withdrawn || head !== baseTip || branch !== base) {
    const gitDid = withdrawn
      ? phrase(
          'Git made the merge {0}, which no gate had seen, so it was taken back.',
          withdrawn.commit.slice(0, 8),
        )
      : phrase('Git made no merge commit.');
    const at = head?.slice(0, 8) ?? phrase('no commit');
    const detail = phrase(
      'The checkout moved to {0} at {1} during the merge. {2}',
      branchOrDetached(branch),
      at,
      gitDid,
    );
    blockers.push({ code: 'base-moved', detail, remedy: [landStep(id)] });
  }
  if (conflicts.length > 0) {
    blockers.push({
      code: 'merge-conflict',
      detail: phrase('Conflicts in {0}.', firstFew(conflicts)),
      remedy: [resolveStep(id)],
      files: conflicts,
    });
  }
  return { blockers, conflicts };
}

/** If the checkout moved after the gates ran, git merged onto a commit that they never saw. This takes back only that merge. */
async function withdrawUngatedMerge(
  { git, history }: Context,
  id: string,
  tip: string,
): Promise<Commit | undefined> {
  const head = await history.commitAt('HEAD');
  const [before, merged] = head?.parents ?? [];
  if (!head || !before || merged !== tip || !head.message.includes(trailer(id))) return undefined;
  await moveRef(git, rescueRef(`${id}-ungated`), { from: ANY_VALUE, to: head.commit });
  const reflogMessage = `tower: take back the ungated merge of ${id}`;
  await moveRef(git, 'HEAD', { from: head.commit, to: before, reflogMessage });
  return head;
}

/** Why git made no commit, where the repository itself shows no reason. */
export function explainFailure(outcome: GitOutcome): Blocker {
  const said = outcome.output || phrase('Git printed nothing.');
  switch (classify(outcome)) {
    case 'timeout':
      return {
        code: 'merge-timeout',
        detail: phrase('The merge passed its deadline and was stopped. {0}', said),
        remedy: [
          step('Fix the hook or unlock the signing key that it waited for, or raise merge.timeoutMs.'),
        ],
      };
    case 'signing':
      return {
        code: 'merge-signing-failed',
        detail: said,
        remedy: [step('Make `git commit -S` work, then merge again.')],
      };
    case 'overwrite':
      return {
        code: 'base-dirty',
        detail: said,
        remedy: [step('Commit or move these files, then merge again.')],
      };
    case 'locked':
    case 'identity':
      throw mergeError(outcome);
    case 'other':
      return {
        code: 'merge-hook-failed',
        detail: said,
        remedy: [step('Fix what the hook reports, then merge again.')],
      };
  }
}

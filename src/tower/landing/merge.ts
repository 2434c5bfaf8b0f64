import { join } from 'node:path';
import { sleep, systemClock } from '../../platform/clock';
import { exists } from '../../platform/files';
import { type Refusal, refuse } from '../gates/blockers';
import { type Facts, gatherFacts, recordFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { classify, indexLocked, LOCK_RETRY_DELAYS_MS } from '../git/git';
import { mergeAndCommit } from '../git/merge';
import type { IntentOf } from '../model/records';
import { assertNoIntent, isOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underGitLock } from '../runtime/locks';
import { close } from '../store/transitions';
import { keepSubmoduleWork } from '../worktrees/submodules';
import { explainFailure, mergeMessage, settleMerge } from './merge-outcome';
import { reconcile } from './reconcile';

export interface Merged {
  ok: true;
  /** Null for a survey, which closes without a commit. */
  mergedCommit: string | null;
  reconciled?: true;
  recoveredFromFailure?: true;
  alreadyMerged?: true;
}

export function mergeMission(
  context: Context,
  id: string,
  timeoutMs: number = context.config['merge.timeoutMs'],
): Promise<Merged | Refusal> {
  return underGitLock(context, async (locked) => {
    for (const delay of LOCK_RETRY_DELAYS_MS) {
      const result = await tryMerge(locked, id, timeoutMs);
      if (result !== 'index-locked') return result;
      await sleep(systemClock, delay);
    }
    throw indexLocked(indexLock(context));
  });
}

function indexLock({ repository }: Context): string {
  return join(repository.commonDir, 'index.lock');
}

async function tryMerge(
  context: Context,
  id: string,
  timeoutMs: number,
): Promise<Merged | Refusal | 'index-locked'> {
  const ledger = await context.store.read();
  const mission = ledger.mission(id);
  if (mission.status === 'merged') {
    return { ok: true, mergedCommit: mission.mergedCommit, alreadyMerged: true };
  }
  assertNoIntent(mission);

  const facts = await gatherFacts(context, ledger, id);
  const { base, baseTip, branch } = facts;
  const reconciled = branch && isOpen(mission) && (await reconcile(context, mission, baseTip, branch.tip));
  if (reconciled) return { ok: true, mergedCommit: reconciled, reconciled: true };
  const blockers = judge(facts);
  if (blockers.length > 0 || !branch || !mission.worktree) return refuse(...blockers);
  if (mission.kind === 'survey') {
    return (await recheckAndRecord(context, facts)) ?? { ok: true, mergedCommit: null };
  }
  if (await exists(indexLock(context))) return 'index-locked';

  await keepSubmoduleWork(context, mission.worktree, id);
  const intent: IntentOf<'merge'> = { kind: 'merge', baseTip, tip: branch.tip, tree: branch.tree };
  const refusal = await recheckAndRecord(context, facts, intent);
  if (refusal) return refusal;

  context.progress(`${id}: merging`);
  const git = context.git.with({ timeoutMs });
  const outcome = await mergeAndCommit(git, { into: base, commit: branch.tip }, mergeMessage(mission));
  const settlement = await settleMerge(context, id, base, intent, outcome);
  if (settlement.merged !== undefined) {
    return {
      ok: true,
      mergedCommit: settlement.merged,
      ...(outcome.exitCode === 0 ? {} : { recoveredFromFailure: true }),
    };
  }
  if (settlement.blockers.length > 0) return refuse(...settlement.blockers);
  return classify(outcome) === 'locked' ? 'index-locked' : refuse(explainFailure(outcome));
}

/** Judges the records once more under the state lock, then records the intent, or closes a survey. */
function recheckAndRecord(
  context: Context,
  facts: Facts,
  intent?: IntentOf<'merge'>,
): Promise<Refusal | undefined> {
  return update(context, (ledger) => {
    const records = recordFacts(ledger, facts.mission.id);
    const blockers = judge({ ...facts, ...records });
    if (blockers.length > 0) return refuse(...blockers);
    assertNoIntent(records.mission);
    if (intent) records.mission.intent = intent;
    else close(ledger, records.mission, 'merged');
    return undefined;
  });
}

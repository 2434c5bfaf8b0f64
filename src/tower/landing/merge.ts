import { type Refusal, refuse } from '../gates/blockers';
import { type Facts, gatherFacts, recordFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { assertNoIntent } from '../rules/lifecycle';
import { type Context, update, withCurrentConfig } from '../runtime/context';
import { underGitLock } from '../runtime/locks';
import { close } from '../store/transitions';
import { advance } from './advance';
import { buildCandidate, isBuildable } from './candidate';
import { readHabits } from './commit';
import { tipMoved } from './failures';
import { reconcile } from './reconcile';

export interface Merged {
  ok: true;
  /** Null for a survey, which closes without a commit. */
  mergedCommit: string | null;
  reconciled?: true;
  recoveredFromFailure?: true;
  alreadyMerged?: true;
}

export interface MergeRequest {
  /** The commit that the caller was shown, or its first characters. */
  expectedTip?: string;
  message?: string;
  timeoutMs?: number;
}

/** Merges a mission that passes every gate as it is: it holds the base, and its checks have passed. */
export function mergeMission(
  context: Context,
  id: string,
  request: MergeRequest = {},
): Promise<Merged | Refusal> {
  return underGitLock(context, async (guarded) => {
    const current = await withCurrentConfig(guarded);
    const { timeoutMs = current.config['merge.timeoutMs'], message } = request;
    const locked = { ...current, config: { ...current.config, 'merge.timeoutMs': timeoutMs } };
    const ledger = await locked.store.read();
    const mission = ledger.mission(id);
    if (mission.status === 'merged') {
      return { ok: true, mergedCommit: mission.mergedCommit, alreadyMerged: true };
    }
    assertNoIntent(mission);

    const [facts, habits] = await Promise.all([gatherFacts(locked, ledger, id), readHabits(locked)]);
    const unexpected = refuseUnexpected(facts, request.expectedTip);
    if (unexpected) return unexpected;
    const reconciled = facts.branch && (await reconcile(locked, mission, facts.baseTip, facts.branch.tip));
    if (reconciled) return { ok: true, mergedCommit: reconciled, reconciled: true };
    const blockers = judge(facts);
    if (blockers.length > 0 || !isBuildable(facts)) return refuse(...blockers);
    if (mission.kind === 'survey') {
      return (await closeSurvey(locked, facts)) ?? { ok: true, mergedCommit: null };
    }

    const candidate = await buildCandidate(locked, facts, { onto: facts.baseTip, habits, message });
    if (!candidate.ok) return candidate;
    const advanced = await advance(locked, facts.base, [candidate], candidate.wasInstant ? facts : undefined);
    if (!advanced.ok) return refuse(...advanced.blockers);
    return {
      ok: true,
      mergedCommit: candidate.commit,
      ...(advanced.gitFailed && { recoveredFromFailure: true }),
    };
  });
}

export function refuseUnexpected({ mission, branch }: Facts, expectedTip?: string): Refusal | undefined {
  if (expectedTip === undefined || !branch || branch.tip.startsWith(expectedTip)) return undefined;
  return refuse(tipMoved(mission.id, expectedTip, branch.tip));
}

/** Judges the records once more under the state lock, and closes the survey if they still pass. */
export function closeSurvey(context: Context, facts: Facts): Promise<Refusal | undefined> {
  return update(context, (ledger) => {
    const records = recordFacts(ledger, facts.mission.id);
    const blockers = judge({ ...facts, ...records });
    if (blockers.length > 0) return refuse(...blockers);
    assertNoIntent(records.mission);
    close(ledger, records.mission, 'merged');
    return undefined;
  });
}

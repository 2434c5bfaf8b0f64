import { messageOf } from '../../platform/errors';
import { checkMission } from '../checks/checks';
import { gatherFacts } from '../gates/facts';
import { isMetByLanding, judge } from '../gates/gates';
import { asBlocker, type Blocker, type BlockerCode, describeBlockers } from '../model/blockers';
import { inDependencyOrder } from '../rules/dependencies';
import { isOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { waitUntil } from '../runtime/waiting';
import { isRunning } from '../store/ledger';
import { notifyAgent } from '../store/mail';
import { setStatus } from '../store/transitions';
import { dropLandingWorktree, landBatch, LANDING } from './batch';
import { mergeMission } from './merge';
import { rebaseMission } from './rebase';
import { reconcile } from './reconcile';
import { clearDeadLocks, settleInterrupted, waitForOrphanedGit } from './recovery';

export interface Landing {
  landed: string[];
  failed: { missionId: string; blockers: Blocker[] }[];
}

/** A worker says its last words after `tower_complete`, which is no reason to set its mission aside. */
const LAST_WORDS_MS = 60_000;

const FOR_THE_WORKER: readonly BlockerCode[] = [
  'checks-failed',
  'out-of-scope',
  'read-only-survey',
  'tasks-open',
];
const WORTH_TELLING: readonly BlockerCode[] = [
  ...FOR_THE_WORKER,
  'rebase-conflict',
  'merge-conflict',
  'merge-hook-failed',
];

export async function landMissions(context: Context, ids?: readonly string[]): Promise<Landing> {
  const before = await context.store.read();
  const named = ids?.map((id) => before.mission(id));
  const chosen = named ?? before.openMissions.filter(({ status }) => status === 'completed');
  await waitForOrphanedGit(context);
  await clearDeadLocks(context);
  await settleInterrupted(context, (repair) =>
    repair().catch((error: unknown) => context.log(messageOf(error))),
  );

  return underLock(context, LANDING, async (locked) => {
    await dropLandingWorktree(locked);
    const queue = inDependencyOrder(chosen);
    await waitUntil(locked, LAST_WORDS_MS, (ledger) =>
      queue.every(
        ({ id }) => ledger.mission(id).status !== 'completed' || !ledger.agentsOf(id).some(isRunning),
      ),
    );
    const { config } = locked;
    const isBatched = config['checks.batch'] && config['checks.commands'].length > 0 && queue.length > 1;
    const landed = isBatched ? await landBatch(locked, queue) : [];
    const failed: Landing['failed'] = [];
    for (const { id } of queue.filter((mission) => !landed.includes(mission.id))) {
      const blockers = await landOne(locked, id).catch((error: unknown) => [asBlocker(error)]);
      if (blockers.length === 0) landed.push(id);
      else failed.push({ missionId: id, blockers });
      await tellWorker(locked, id, blockers);
    }
    return { landed, failed };
  });
}

async function landOne(context: Context, id: string): Promise<Blocker[]> {
  const ledger = await context.store.read();
  const mission = ledger.mission(id);
  if (mission.status === 'merged') return [];
  if (context.signal.aborted) return [CANCELLED];

  const facts = await gatherFacts(context, ledger, id);
  if (
    facts.branch &&
    isOpen(mission) &&
    (await reconcile(context, mission, facts.baseTip, facts.branch.tip))
  ) {
    return [];
  }
  const blockers = judge(facts);
  const lasting = blockers.filter((blocker) => !isMetByLanding(blocker));
  // Nothing is rebased or checked for a mission that could not merge anyway.
  if (lasting.length > 0) return lasting;

  const isStale = blockers.some(({ code }) => code === 'stale-base');
  const needsChecks = mission.kind === 'build' && context.config['checks.commands'].length > 0;
  for (const step of [
    ...(isStale ? [rebaseMission] : []),
    ...(needsChecks ? [checkMission] : []),
    mergeMission,
  ]) {
    const result = isCancelled(context) ? { ok: false, blockers: [CANCELLED] } : await step(context, id);
    if (!result.ok) return result.blockers;
  }
  return [];
}

function isCancelled({ signal }: Context): boolean {
  return signal.aborted;
}

const CANCELLED: Blocker = {
  code: 'cancelled',
  detail: 'The landing was cancelled.',
  remedy: 'Call tower_land again.',
};

/** A mission goes back to its worker only for what a worker can put right. */
async function tellWorker(context: Context, id: string, blockers: readonly Blocker[]): Promise<void> {
  const has = (codes: readonly BlockerCode[]): boolean => blockers.some(({ code }) => codes.includes(code));
  if (!has(WORTH_TELLING) || has(['mission-not-completed'])) return;
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    if (!isOpen(mission)) return;
    const goesBack = mission.status === 'completed' && has(FOR_THE_WORKER);
    if (goesBack) setStatus(ledger, mission, 'active');
    ledger.log(mission, `did not land: ${blockers.map(({ code }) => code).join(', ')}`);
    notifyAgent(ledger, mission, 'worker', {
      subject: `${id} did not land`,
      body:
        describeBlockers(blockers) + (goesBack ? '\n\nPut this right, then call tower_complete again.' : ''),
      wake: goesBack ? 'automatic' : undefined,
    });
  });
}

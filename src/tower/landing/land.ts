import { messageOf } from '../../platform/errors';
import { phrase, render } from '../../platform/phrase';
import { PLAIN_VOICE, wordRemedy } from '../../platform/remedy';
import { checkMission } from '../checks/checks';
import { asBlocker, type Blocker } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { isMetByLanding, judge } from '../gates/judge';
import { isSendBack } from '../gates/objections';
import { BLOCKERS } from '../gates/table/index';
import { landStep } from '../model/steps';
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
      else failed.push({ missionId: id, blockers: await tellWorker(locked, id, blockers) });
    }
    return { landed, failed };
  });
}

async function landOne(context: Context, id: string): Promise<Blocker[]> {
  const ledger = await context.store.read();
  const mission = ledger.mission(id);
  if (mission.status === 'merged') return [];
  if (context.signal.aborted) return [cancelled(id)];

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
  for (const stage of [
    ...(isStale ? [rebaseMission] : []),
    ...(needsChecks ? [checkMission] : []),
    mergeMission,
  ]) {
    const result = isCancelled(context) ? { ok: false, blockers: [cancelled(id)] } : await stage(context, id);
    if (!result.ok) return result.blockers;
  }
  return [];
}

function isCancelled({ signal }: Context): boolean {
  return signal.aborted;
}

function cancelled(id: string): Blocker {
  return { code: 'cancelled', detail: phrase('The landing was cancelled.'), remedy: [landStep(id)] };
}

/** A mission goes back to its worker only for what a worker can put right. Returns the blockers as they then stand. */
async function tellWorker(context: Context, id: string, blockers: Blocker[]): Promise<Blocker[]> {
  const outcomes = blockers.flatMap(({ code }) => BLOCKERS[code].workerIs ?? []);
  if (outcomes.length === 0 || blockers.some(({ code }) => code === 'mission-not-completed')) return blockers;
  return update(context, (ledger) => {
    const mission = ledger.mission(id);
    if (!isOpen(mission)) return blockers;
    const goesBack = mission.status === 'completed' && outcomes.includes('sent-back');
    if (goesBack) setStatus(ledger, mission, 'active');
    ledger.log(mission, `did not land: ${blockers.map(({ code }) => code).join(', ')}`);
    const standing = goesBack ? blockers.map(withoutSendBack) : blockers;
    notifyAgent(ledger, mission, 'worker', {
      subject: `${id} did not land`,
      body: [
        ...standing.map(describeToWorker),
        ...(goesBack ? ['Put this right, then complete the mission again.'] : []),
      ].join('\n\n'),
      wake: goesBack ? 'automatic' : undefined,
    });
    return standing;
  });
}

function withoutSendBack(blocker: Blocker): Blocker {
  return { ...blocker, remedy: blocker.remedy.filter((each) => !isSendBack(each)) };
}

function describeToWorker({ code, detail, remedy }: Blocker): string {
  const advice = BLOCKERS[code].workerIs === 'sent-back' ? `\n${wordRemedy(remedy, PLAIN_VOICE).remedy}` : '';
  return `${code}: ${render(detail)}${advice}`;
}

import { messageOf } from '../../platform/errors';
import { phrase, render } from '../../platform/phrase';
import { PLAIN_VOICE, step, wordRemedy } from '../../platform/remedy';
import { breaksSetup } from '../checks/blame';
import type { Blocker } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { checksFailed, isSendBack, withSendBack } from '../gates/objections';
import { BLOCKERS } from '../gates/table/index';
import { isOpen } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { notifyAgent } from '../store/mail';
import { blockOnConflict, setStatus } from '../store/transitions';
import { rebaseMission } from './rebase';

/** Deals with a mission that did not land, and returns its blockers as they then stand. */
export async function setAside(context: Context, id: string, given: Blocker[]): Promise<Blocker[]> {
  const blockers = [...given, ...(await blameForSetup(context, id, given))];
  // The failure may show only on top of the base, and that is the tree which its receipt speaks of.
  if (blockers.some(({ code }) => code === 'checks-failed' || code === 'case-collision')) {
    await rebaseMission(context, id).catch((error: unknown) => context.log(messageOf(error)));
  }
  return returnToWorker(context, id, blockers, 'did not land');
}

/** Tells the worker of these blockers, and gives it the mission back if it can put them right. */
export async function returnToWorker(
  context: Context,
  id: string,
  blockers: Blocker[],
  what: string,
): Promise<Blocker[]> {
  const outcomes = blockers.flatMap(({ code }) => BLOCKERS[code].workerIs ?? []);
  if (outcomes.length === 0 || blockers.some(({ code }) => code === 'mission-not-completed')) return blockers;
  return update(context, (ledger) => {
    const mission = ledger.mission(id);
    if (!isOpen(mission)) return blockers;
    ledger.log(mission, `${what}: ${blockers.map(({ code }) => code).join(', ')}`);
    // A mission goes back to its worker only for what a worker can put right.
    if (outcomes.includes('spared')) {
      return blockers.map((blocker) =>
        blocker.code === 'checks-failed' ? withSendBack(mission, blocker) : blocker,
      );
    }
    const conflict = blockers.find(({ code }) => code === 'rebase-conflict');
    if (conflict) blockOnConflict(ledger, mission, conflict.files ?? []);
    const goesBack = mission.status === 'completed' && outcomes.includes('sent-back');
    if (goesBack) setStatus(ledger, mission, 'active');
    const standing = goesBack ? blockers.map(withoutSendBack) : blockers;
    notifyAgent(ledger, mission, 'worker', {
      subject: `${id} ${what}`,
      body: [
        ...standing.map(describeToWorker),
        ...(goesBack ? ['Put this right, then complete the mission again.'] : []),
      ].join('\n\n'),
      wake: goesBack ? 'automatic' : undefined,
    });
    return goesBack ? withCompleteAgain(id, standing) : standing;
  });
}

/** A manifest that no longer fits its lockfile is the worker's to put right, like any failed check. */
async function blameForSetup(context: Context, id: string, blockers: readonly Blocker[]): Promise<Blocker[]> {
  if (blockers.map(({ code }) => code).join() !== 'setup-failed') return [];
  if (!(await breaksSetup(context, await gatherFacts(context, await context.store.read(), id)))) return [];
  const detail = phrase('The set-up passes on the base, and fails with this mission.');
  return [{ code: 'checks-failed', ...checksFailed(id, detail) }];
}

/** The caller must learn that the mission is no longer completed. Its worker has that in the message. */
function withCompleteAgain(id: string, blockers: Blocker[]): Blocker[] {
  const again = step(phrase('{0} is active again. Once this is put right, it must be completed again.', id));
  const last = blockers.findLast(({ code }) => BLOCKERS[code].workerIs === 'sent-back');
  return blockers.map((each) => (each === last ? { ...each, remedy: [...each.remedy, again] } : each));
}

function withoutSendBack(blocker: Blocker): Blocker {
  return { ...blocker, remedy: blocker.remedy.filter((each) => !isSendBack(each)) };
}

function describeToWorker({ code, detail, remedy }: Blocker): string {
  const advice = BLOCKERS[code].workerIs === 'sent-back' ? `\n${wordRemedy(remedy, PLAIN_VOICE).remedy}` : '';
  return `${code}: ${render(detail)}${advice}`;
}

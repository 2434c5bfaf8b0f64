import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { asBlocker, type Blocker } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { BLOCKERS } from '../gates/table/index';
import { cancelled } from '../landing/failures';
import type { Mission } from '../model/records';
import { landStep } from '../model/steps';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';

/** What an open mission really waits for, without the gates that only follow from that or that landing would meet. */
export async function waitsFor(
  context: Context,
  ledger: Ledger,
  { id, status }: Mission,
  isLeftToForge: boolean,
): Promise<Blocker[]> {
  const all = await gatherFacts(context, ledger, id).then(judge, (error: unknown) => [asBlocker(error)]);
  const causes = all.filter(({ code }) => {
    const { matters, landing } = BLOCKERS[code];
    if (status === 'completed') return landing !== 'fixes';
    if (status === 'planned') return matters === 'while-planned' || matters === 'always';
    return matters === 'always' || matters === 'once-started' || code === 'worker-busy';
  });
  if (causes.length > 0) return causes;
  const unfinished = all.filter(({ code }) => code === 'mission-not-completed');
  if (unfinished.length > 0) return unfinished;
  return [isLeftToForge ? alreadyPushed(id) : cancelled(id)];
}

function alreadyPushed(id: string): Blocker {
  return {
    code: 'already-pushed',
    detail: phrase('{0} was pushed, and closes once the base holds its work.', id),
    remedy: [step('If it was merged on the remote, bring the base up to date.', 'sync'), landStep(id)],
  };
}

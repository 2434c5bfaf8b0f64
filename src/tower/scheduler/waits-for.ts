import { asBlocker, type Blocker } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { BLOCKERS } from '../gates/table/index';
import { cancelled } from '../landing/failures';
import type { Mission } from '../model/records';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';

/** What an open mission really waits for, without the gates that only follow from that or that landing would meet. */
export async function waitsFor(
  context: Context,
  ledger: Ledger,
  { id, status }: Mission,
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
  return unfinished.length > 0 ? unfinished : [cancelled(id)];
}

import type { Landed, Mission } from '../model/records';
import type { Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';

/** The commits between which a mission's work lies, open or closed. Undefined where it has none. */
export async function workRange(
  { history }: Project,
  ledger: Ledger,
  mission: Mission,
): Promise<Landed | undefined> {
  if (mission.landed) return mission.landed;
  const branch = mission.worktree?.branch;
  const tips = await history.tips([ledger.base, ...(branch ? [branch] : [])]);
  const baseTip = tips.get(ledger.base)?.commit;
  const after = tips.get(branch ?? '')?.commit ?? mission.rescue?.commit;
  return baseTip && after ? { before: await history.mergeBase(baseTip, after), after } : undefined;
}

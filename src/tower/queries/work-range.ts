import { findFork } from '../git/fork';
import type { Landed, Mission } from '../model/records';
import type { Project } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import { forkOf } from '../worktrees/start';

/** The commits between which a mission's work lies, open or closed. Undefined where it has none. */
export async function workRange(
  project: Project,
  ledger: Ledger,
  mission: Mission,
): Promise<Landed | undefined> {
  if (mission.landed) return mission.landed;
  const { worktree } = mission;
  const saved = mission.rescue ?? (worktree ? undefined : mission.origin);
  const tips = await project.history.tips(ledger.branchesOf([mission]));
  const baseTip = tips.get(ledger.baseOf(mission))?.commit;
  const tip = tips.get(worktree?.branch ?? '')?.commit ?? saved?.commit;
  if (!baseTip || !tip) return undefined;
  const fork = worktree
    ? await forkOf(project, ledger.baseOf(mission), worktree, { baseTip, tip })
    : await findFork(project, { baseTip, tip, start: saved?.start });
  return { before: fork.commit, after: tip };
}

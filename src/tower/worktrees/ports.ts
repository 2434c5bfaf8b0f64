import { portRow } from '../../platform/ports';
import type { Worktree } from '../model/records';
import type { Project } from '../runtime/context';
import { readCheckRecords } from '../store/check-records';
import { readSpares } from '../store/spare-records';

export function portsOf(holders: readonly (Pick<Worktree, 'port' | 'ports'> | null)[]): Set<number> {
  return new Set(holders.flatMap((holder) => (holder ? portRow(holder.port, holder.ports) : [])));
}

/** The ports of every worktree: the missions', the spares and those for checks. */
export async function portsInUse(project: Project): Promise<Set<number>> {
  const { missions } = (await project.store.read()).state;
  return portsOf([
    ...missions.map(({ worktree }) => worktree),
    ...(await readCheckRecords(project.repository)),
    ...(await readSpares(project.repository)),
  ]);
}

import { isPerson } from '../tower/model/callers';
import type { Act, Given } from './operation-command';
import type { Client } from './perform';
import type { Listed } from './terminal/missions';
import { Screen } from './terminal/screen';
import { shortCommit } from './terminal/wording';

/**
 * Before missions land or go out for review, warns of those that have changed since the person approved them.
 * It asks nothing, since a script may be running it. `isMeant` picks the missions where the command names none.
 */
export async function mindingApprovals(
  client: Client,
  { missionId, missionIds = missionId }: Given,
  act: Act,
  isMeant: (mission: Listed) => boolean = () => true,
): Promise<number> {
  const named = (missionIds as string[] | undefined)?.map((id) => id.toUpperCase());
  const pick = named ? ({ id }: Listed): boolean => named.includes(id) : isMeant;
  // Whatever keeps the missions from being read is for the operation itself to report.
  const outdated = isPerson(client.caller) ? await outgrown(client, pick).catch(() => []) : [];
  const screen = new Screen(process.stderr, client.options);
  for (const { id, approval } of outdated) {
    screen.warn(
      `${id} has changed since you approved ${shortCommit(approval?.commit ?? '')}. ${screen.command('approve', id)} shows it as it is now.`,
    );
  }
  return act();
}

async function outgrown(client: Client, pick: (mission: Listed) => boolean): Promise<Listed[]> {
  const { openMissions } = await import('./open-missions');
  const found: Listed[] = [];
  for (const mission of (await openMissions(client)).filter(pick)) {
    if (mission.approval?.isCurrent !== false) continue;
    const { missions } = await client.run('status', {
      missionId: mission.id,
      includeGate: true,
      brief: true,
    });
    // Where a gate waits for the new approval, its refusal says so.
    const isGated = missions[0]?.gate?.blockers.some(
      ({ code }) => code === 'approval-required' || code === 'config-unapproved',
    );
    if (!isGated) found.push(mission);
  }
  return found;
}

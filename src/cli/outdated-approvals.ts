import { isPerson } from '../tower/model/callers';
import type { Act, Given } from './operation-command';
import type { Client } from './perform';
import { EXIT } from './session';
import type { Listed } from './terminal/missions';
import { askInEarnest, isAttended } from './terminal/question';
import { Screen } from './terminal/screen';
import { shortCommit } from './terminal/wording';

/**
 * Before missions land or go out for review, warns of those that have changed since the person approved them.
 * At a terminal it also asks, as the editor does. `isMeant` picks the missions where the command names none.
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
  if (outdated.length === 0 || client.options.json || !(await isAttended())) return act();
  if (await askInEarnest('Go on, with changes made since your approval?', client.stopped)) return act();
  screen.line('Nothing was done.');
  return EXIT.refused;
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
    // Where a gate waits for the new approval, that refuses, and no answer here could overrule it.
    const isGated = missions[0]?.gate?.blockers.some(
      ({ code }) => code === 'approval-required' || code === 'config-unapproved',
    );
    if (!isGated) found.push(mission);
  }
  return found;
}

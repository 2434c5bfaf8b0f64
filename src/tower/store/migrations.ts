import { isRecord } from '../../platform/records';
import { type StoredData, StoredFormat } from '../../platform/stored-format';

/**
 * The migrations of the state and of an archived mission, in order. To change the format, add one to the
 * end. Raise `oldestWriter` in it if older code would do harm by ignoring the change.
 */
export const TOWER_FORMAT = new StoredFormat(1, [recordWhoSetBlockers]);

/** Version 1 stored blockers as bare sentences, so Tower's own can be told only by their exact wording. */
function recordWhoSetBlockers(data: StoredData): StoredData {
  const conflictPrefix = `Conflicts with ${String(data.base)} in `;
  const limitWording = /^Reached the limit \S+ \(\d+\)\. A person must set the mission active to go on\.$/;

  const migrateMission = (mission: unknown): unknown => {
    if (!isRecord(mission) || !Array.isArray(mission.blockers)) return mission;
    const blockers = mission.blockers.map((text: unknown) => {
      if (typeof text !== 'string') return text;
      if (text.startsWith(conflictPrefix) && text.endsWith('.')) {
        return { setBy: 'tower', text, endsWithRebase: true };
      }
      return { setBy: mission.limitReached && limitWording.test(text) ? 'limit' : 'person', text };
    });
    return { ...mission, blockers };
  };
  return {
    ...data,
    format: 'tower-scout/2',
    oldestWriter: 2,
    ...(Array.isArray(data.missions) && { missions: data.missions.map(migrateMission) }),
    ...('mission' in data && { mission: migrateMission(data.mission) }),
  };
}

import { parse } from 'jsonc-parser';
import { nestsTooDeep } from '../../platform/limits';
import { isRecord } from '../../platform/records';

/** The keys that some release of dsh-tower has and Tower has not, by section. */
const SECTIONS = {
  '': 'section allowAgentControl',
  activity: 'maxBytes retention',
  archive: 'enabled afterDays maxMissions',
  dev: 'reloadDelayMs reloadRequiredIds',
  docs: 'board boardLocation',
  gates: 'requireChecks requireTests requireFreshSurvey allowReviewExemption maxReportBytes',
  git: 'timeoutMs',
  init: 'autoGitInit autoExclude snapshotDirty',
  leases: 'ttlMs',
  merge: 'maxBufferBytes',
  mode:
    'promptSection sectionAppend autoPauseGoal requireResumeAuthorization requireHumanAckOnFirstEntry ' +
    'workspaceLockScope workspaceStaleMs planModePolicy heartbeatMs storePath maxEntries lockTimeoutMs',
  review: 'mode maxRoundsPerReviewer',
  send: 'interruptDefault',
  spawn: 'workerPreset reviewerPreset surveyModel provider maxDepth staleMs maxWaitMs requireLease',
  survey: 'sandbox',
  tests: 'enabled admission autoChecks allowPackageDiscovery timeoutMs maxBytes',
  tools: 'exposeOperational exposeBatch exposeImport exposeLeases exposeTests exposeRecovery exposeDoctor',
};

const THEIR_KEYS = new Set(
  Object.entries(SECTIONS).flatMap(([section, names]) =>
    names.split(' ').map((name) => (section ? `${section}.${name}` : name)),
  ),
);

/** In dsh-tower a model is an object, which is one setting and not a section. */
const MODEL_KEY = /^spawn\.\w+Model$/;

/** Each setting of a parsed configuration, by its dotted key. Null counts as not set. */
export function settingsIn(section: Record<string, unknown>, prefix = ''): [key: string, value: unknown][] {
  return Object.entries(section).flatMap(([name, value]): [string, unknown][] => {
    const key = prefix + name;
    if (value === null) return [];
    return isRecord(value) && !MODEL_KEY.test(key) ? settingsIn(value, `${key}.`) : [[key, value]];
  });
}

/** Whether a configuration has a setting that only dsh-tower accepts. A mere mistake in ours has none. */
export function isDshTowerConfig(text: string): boolean {
  let data: unknown;
  try {
    data = parse(text);
  } catch {
    // It nests deeply enough to overflow the stack.
    return false;
  }
  if (!isRecord(data) || nestsTooDeep(data)) return false;
  return settingsIn(data).some(
    ([key, value]) =>
      THEIR_KEYS.has(key) ||
      (MODEL_KEY.test(key) && isRecord(value)) ||
      (key === 'send.maxPerMinute' && value === 0),
  );
}

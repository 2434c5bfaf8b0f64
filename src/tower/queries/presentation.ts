import { render } from '../../platform/phrase';
import { type Agent, type Mission, MISSION_STATUSES, type MissionStatus } from '../model/records';
import { Ledger, stateOf } from '../store/ledger';

export type MissionView = Omit<
  Mission,
  'spent' | 'rebases' | 'ownTip' | 'landed' | 'rescue' | 'origin' | 'intent' | 'blockers'
> & {
  blockers: string[];
  /** The git operation that is under way on it. */
  busy?: string;
};

export type AgentView = Omit<Agent, 'tokenHash' | 'host' | 'instructions' | 'interruptRequested'>;

/** A mission without Tower's bookkeeping. */
export function presentMission(mission: Mission): MissionView {
  const { spent, rebases, ownTip, landed, rescue, origin, intent, ...rest } = mission;
  const shown = { ...rest, blockers: mission.blockers.map(({ text }) => render(text)) };
  return intent ? { ...shown, busy: intent.kind } : shown;
}

const PREVIEW_CHARS = 1000;

/** For lists, where long texts would crowd out the rest. */
export function previewMission(mission: Mission): MissionView {
  const clip = (text: string): string =>
    text.length > PREVIEW_CHARS
      ? `${text.slice(0, PREVIEW_CHARS)}… (tower_status with missionId has the rest)`
      : text;
  const { context, report, notes } = mission;
  return {
    ...presentMission(mission),
    context: clip(context),
    report: report && clip(report),
    notes: notes.map(clip),
  };
}

export function presentAgent(agent: Agent): AgentView {
  const { tokenHash, host, instructions, interruptRequested, ...shown } = agent;
  return { ...shown, state: stateOf(agent) };
}

export function countMissions({ state }: Ledger): Record<MissionStatus, number> {
  const none = Object.fromEntries(MISSION_STATUSES.map((name) => [name, 0])) as Record<MissionStatus, number>;
  const counts = { ...none, ...state.archived };
  for (const mission of state.missions) counts[mission.status]++;
  return counts;
}

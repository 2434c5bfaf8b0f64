import type { Unworded } from '../../platform/remedy';
import { type Agent, type Mission, MISSION_STATUSES, type MissionStatus } from '../model/records';
import { siblingsOf } from '../rules/attempts';
import { intentName, isOpen } from '../rules/lifecycle';
import { isStoppedWithHost, Ledger, stateOf } from '../store/ledger';
import { pendingOf } from '../store/requests';
import { workTime } from '../store/work-time';
import { summaryOf } from './requests';
import { agentResult, type AgentView, missionResult, type MissionView } from './results';

/** What a mission's view needs to know of the others. */
type Surroundings = Pick<Ledger, 'base' | 'now' | 'openDepsOf'>;

/** Parsing with the result's schema leaves out Tower's bookkeeping. */
export function presentMission(mission: Mission, around: Surroundings): Unworded<MissionView> {
  const { blockers, intent, base = around.base, deps } = mission;
  const blockersSetBy = blockers.map(({ setBy }) => setBy);
  const siblings = siblingsOf(mission);
  const shown = missionResult.parse({
    ...mission,
    base,
    blockers: [],
    blockersSetBy,
    // An earlier release leaves this in place when it completes the mission.
    ...(mission.sentBack && mission.status !== 'active' && { sentBack: undefined }),
    ...(deps.length > 0 && { awaited: isOpen(mission) ? around.openDepsOf(mission) : [] }),
    ...(siblings.length > 0 && {
      siblings,
      rivals: around.openDepsOf({ deps: siblings }),
      chosen: mission.chosen ?? false,
    }),
    ...(mission.workingSince && { workMs: workTime(mission, around.now) }),
    ...(intent && { busy: intentName(intent) }),
  });
  return { ...shown, blockers: blockers.map(({ text }) => text) };
}

const PREVIEW_CHARS = 1000;

/** For lists, where long texts would crowd out the rest. */
export function previewMission(mission: Mission, around: Surroundings): Unworded<MissionView> {
  const clip = (text: string): string =>
    text.length > PREVIEW_CHARS
      ? `${text.slice(0, PREVIEW_CHARS)}… (the status of ${mission.id} alone has the rest)`
      : text;
  const { context, report, notes } = mission;
  return {
    ...presentMission(mission, around),
    context: clip(context),
    report: report && clip(report),
    notes: notes.map(clip),
  };
}

export function presentAgent(agent: Agent): AgentView {
  const stoppedWithHost = isStoppedWithHost(agent) || undefined;
  return agentResult.parse({
    ...agent,
    stoppedWithHost,
    state: stateOf(agent),
    requests: waitingRequests([agent]),
  });
}

export function waitingRequests(agents: readonly Agent[]): AgentView['requests'] {
  const requests = agents.flatMap((agent) =>
    pendingOf(agent).map((request) => ({ id: request.id, agent: agent.name, summary: summaryOf(request) })),
  );
  return requests.length > 0 ? requests : undefined;
}

export function countMissions({ state }: Ledger): Record<MissionStatus, number> {
  const archived: Partial<Record<MissionStatus, number>> = state.archived;
  const counts = Object.fromEntries(MISSION_STATUSES.map((name) => [name, archived[name] ?? 0])) as Record<
    MissionStatus,
    number
  >;
  for (const mission of state.missions) counts[mission.status]++;
  return counts;
}

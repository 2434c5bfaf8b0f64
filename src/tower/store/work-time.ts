import type { Agent, Mission, State } from '../model/records';

// A mission is worked on while one of its agents runs, or while it is active and a person has it.

/** Starts and stops each mission's clock. It runs after every change of the state. */
export function timeWork({ missions, roster }: State, now: string): void {
  const crews = new Map<string, Agent[]>(missions.map(({ id }) => [id, []]));
  for (const agent of roster) crews.get(agent.missionId)?.push(agent);
  for (const mission of missions) {
    const crew = crews.get(mission.id) ?? [];
    if (crew.some((agent) => isWorking(agent, mission))) mission.workingSince ??= now;
    else if (mission.workingSince) {
      mission.workMs = workTime(mission, endOfWork(crew, mission.workingSince, now));
      delete mission.workingSince;
    }
  }
}

/** In milliseconds. Undefined where none were recorded. */
export function workTime(
  { workMs, workingSince }: Pick<Mission, 'workMs' | 'workingSince'>,
  now: string,
): number | undefined {
  if (workingSince === undefined) return workMs;
  // The clock may have been set back.
  return (workMs ?? 0) + Math.max(Date.parse(now) - Date.parse(workingSince) || 0, 0);
}

function isWorking({ state, role }: Agent, { status }: Mission): boolean {
  return (
    state === 'starting' ||
    state === 'running' ||
    (state === 'manual' && role === 'worker' && status === 'active')
  );
}

/** It may be days before anyone notices that a host has died, so an agent's work ends with its last sign of life. */
function endOfWork(crew: readonly Agent[], start: string, now: string): string {
  const lost = crew
    .filter(({ stoppedWithHost, lastActivity }) => stoppedWithHost && lastActivity >= start)
    .map(({ lastActivity }) => lastActivity);
  return lost.sort().at(-1) ?? now;
}

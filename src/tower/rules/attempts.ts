import type { Mission } from '../model/records';
import { isOpen } from './lifecycle';

// Attempts are missions that do the same work side by side. One of them lands, once it has been chosen.

export type Crew = Pick<Mission, 'agent' | 'model'>;

/** The other attempts at this mission's work, open or closed. */
export function siblingsOf({ id, attempts = [] }: Pick<Mission, 'id' | 'attempts'>): string[] {
  return attempts.filter((other) => other !== id);
}

export function awaitsChoice(mission: Pick<Mission, 'status' | 'attempts' | 'chosen'>): boolean {
  return isOpen(mission) && mission.attempts !== undefined && !mission.chosen;
}

/** Who works on one attempt. The mission's model is left out for another agent, which would refuse it. */
export function crewOfAttempt(mission: Crew, own: Crew): Crew {
  const agent = own.agent ?? mission.agent;
  return { agent, model: own.model ?? (agent === mission.agent ? mission.model : undefined) };
}

export function crewsOf(draft: Crew & { attempts?: number | readonly Crew[] }): Crew[] {
  const { attempts = 1 } = draft;
  const crews = typeof attempts === 'number' ? Array.from({ length: attempts }, () => ({})) : attempts;
  return crews.map((own) => crewOfAttempt(draft, own));
}

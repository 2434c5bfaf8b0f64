/**
 * The first three are the tower: a person in the editor, a person at the command line, and an agent that
 * coordinates. A planner is a tower agent that may only propose.
 */
export const ROLES = ['editor', 'terminal', 'tower', 'planner', 'worker', 'reviewer'] as const;
export type Role = (typeof ROLES)[number];

export interface Caller {
  role: Role;
  name: string;
  /** The mission of a worker or reviewer. */
  missionId?: string;
}

export const TOWER_NAME = 'tower';
export const EDITOR: Caller = { role: 'editor', name: TOWER_NAME };
export const TERMINAL: Caller = { role: 'terminal', name: TOWER_NAME };
export const TOWER: Caller = { role: 'tower', name: TOWER_NAME };

export const PEOPLE: readonly Role[] = ['editor', 'terminal'];
export const THE_TOWER: readonly Role[] = [...PEOPLE, 'tower'];
export const EVERYONE: readonly Role[] = [...THE_TOWER, 'worker', 'reviewer'];

export function isPerson({ role }: Caller): boolean {
  return PEOPLE.includes(role);
}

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
  /**
   * The commit that a person at a terminal was shown, and said yes to. Only `tower approve` sets it, in its own
   * process. No argument and no route of the bridge carries it.
   */
  confirmedCommit?: string;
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

/** Says whose shell this is, where its variables show that it is an agent's. */
export function agentOfShell({
  TOWER_MISSION,
  DSH_SHELL,
}: Record<string, string | undefined>): string | undefined {
  if (TOWER_MISSION) return "a mission's, since TOWER_MISSION is set";
  // DSH sets it for every command that its model runs, as in Tower mode.
  return DSH_SHELL ? "a DSH agent's, since DSH_SHELL is set" : undefined;
}

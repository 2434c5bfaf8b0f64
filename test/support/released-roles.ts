/** Who may call each released operation, written out apart from the registry so that a slip there shows here. */
const TOWER_ONLY = 'init plan spawn run adopt interrupt rebase merge land undo teardown doctor';
const ANYONE = 'status roster send inbox wait diff finding findings preflight';
export const ALLOWED = {
  tower: `${TOWER_ONLY} ${ANYONE} mission discard check`,
  terminal: `${TOWER_ONLY} ${ANYONE} mission discard check complete propose push import review`,
  editor: `${TOWER_ONLY} ${ANYONE} mission discard check complete propose push import review`,
  worker: `${ANYONE} mission discard check complete commit`,
  reviewer: `${ANYONE} review`,
  planner: 'plan status',
};

export const RELEASED_OPERATIONS = [...new Set(Object.values(ALLOWED).join(' ').split(' '))];

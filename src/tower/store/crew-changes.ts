import type { Mission } from '../model/records';
import type { CREW_FIELDS } from '../rules/lifecycle';
import type { Ledger } from './ledger';

const PAIRS = [
  ['agent', 'model'],
  ['reviewerAgent', 'reviewerModel'],
] as const;

/** Changes who is spawned next, and leaves running agents alone. `default` hands a choice back to the settings. */
export function changeCrew(
  ledger: Ledger,
  mission: Mission,
  edit: Pick<Mission, (typeof CREW_FIELDS)[number]>,
): void {
  const set = (field: keyof typeof edit, given: string | undefined): void => {
    const value = given === 'default' ? undefined : given;
    if (given === undefined || value === mission[field]) return;
    mission[field] = value;
    ledger.log(mission, `${field} set to ${given}`);
  };
  for (const [agent, model] of PAIRS) {
    const before = mission[agent];
    set(agent, edit[agent]);
    // The old model belongs to the old agent.
    set(model, edit[model] ?? (mission[agent] === before ? undefined : 'default'));
  }
}

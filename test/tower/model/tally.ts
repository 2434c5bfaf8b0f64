import { type Outcome, refusalsIn } from './outcome';
import type { World } from './world';

type Group = 'succeeded' | 'blockers' | 'actions' | 'landed';

/** How often each thing happened, to show how deep a run went. */
export class Tally {
  /** The calls that steps made. The `status` with which the test looks after each is not counted. */
  operations = 0;
  refused = 0;
  readonly succeeded: Record<string, number> = {};
  readonly blockers: Record<string, number> = {};
  readonly actions: Record<string, number> = {};
  readonly landed: Record<string, number> = {};

  add(group: Group, name: string) {
    this[group][name] = (this[group][name] ?? 0) + 1;
  }

  addCall(outcome: Outcome, world: World) {
    const { operation, result, landings, reconciled, reverts } = outcome;
    this.operations++;
    if (result?.ok) this.add('succeeded', operation);
    else this.refused++;
    for (const code of refusalsIn(outcome).flatMap(({ codes }) => codes)) this.add('blockers', code);
    for (const { base, mission, branch } of landings) {
      const { strategy } = world.settings.merge;
      this.add('landed', 'in all');
      this.add('landed', `by ${strategy}`);
      this.add('landed', `on ${base.name}`);
      if (world.standsOnDropped(mission, branch)) this.add('landed', 'from a dropped commit');
      if (branch.hasMerged) this.add('landed', 'after a conflict');
      if (landings.length > 1) this.add('landed', 'with others');
    }
    reconciled.forEach(() => this.add('landed', 'reconciled'));
    reverts.forEach(() => this.add('landed', 'reverted'));
  }
}

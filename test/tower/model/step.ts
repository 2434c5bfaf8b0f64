// What a row of the table in steps.ts holds.
import type { Caller } from '../../../src/tower/model/callers';
import type { OperationName } from '../../../src/tower/registry';
import type { Arguments, Success } from '../../support/operation-types';
import type { Dice } from './dice';
import type { Mission, Phase, World } from './world';

/** The mission that was picked for a step, and what a row needs beside it. */
export interface Turn {
  id: string;
  mission: Mission;
  world: World;
  dice: Dice;
}

interface Choice {
  /** How often it is picked in each phase of the mission. `any` is added in all. */
  weight: Partial<Record<Phase | 'any', number>>;
  /** A further condition, where the phase does not tell. */
  when?(turn: Turn): boolean;
}

export interface Call<Name extends OperationName> extends Choice {
  operation: Name;
  args(turn: Turn): Arguments<Name>;
  /** Who calls, if not the tower. Now and then anyone calls in their place. */
  by?: 'worker' | 'reviewer' | 'editor';
  /** The test's own account of who may make this call. Anyone else must be refused. */
  allowed(caller: Caller, id: string, args?: Arguments<Name>): boolean;
  /** Notes in the world what a success means for later steps and for the invariants. */
  after?(result: Success<Name>, turn: Turn, args: Arguments<Name>): unknown;
}

/** Something that happens without Tower, with plain files and git. */
interface Action extends Choice {
  /** Says what it did, for the trail. */
  act(turn: Turn): string;
}

export type Step = { [Name in OperationName]: Call<Name> }[OperationName] | Action;

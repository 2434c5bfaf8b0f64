import { type Clock, systemClock } from '../platform/clock';
import { Scout, type ScoutOptions } from './scout';

/** Builds Scout, with the catches of its folder as cards. It starts no DSH and writes nothing. */
export async function createScout(options: Omit<ScoutOptions, 'clock'> & { clock?: Clock }): Promise<Scout> {
  const scout = new Scout({ ...options, clock: options.clock ?? systemClock });
  await scout.followSettings();
  return scout;
}

import type { ConsoleApi, ConsoleEvent } from '../../src/views/scout/wire';
import { Host } from '../shared/host';

/** The fields that the user has changed and no run has saved yet, as typed. */
export type Draft = Record<string, string | boolean>;

interface Saved {
  form?: Draft;
  /** What was typed to each probe and not sent. */
  unsent?: Record<string, string>;
}

export const host = new Host<ConsoleApi, ConsoleEvent, Saved>();

/** The editor unloads the page whenever it is hidden. */
export function remember(change: Saved): void {
  host.save({ ...host.saved, ...change });
}

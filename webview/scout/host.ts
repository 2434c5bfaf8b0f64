import type { ConsoleApi, ConsoleEvent } from '../../src/views/scout/wire';
import { Host } from '../shared/host';

/** The fields that the user has changed and no run has saved yet, as typed. */
export type Draft = Record<string, string | boolean>;

export const host = new Host<ConsoleApi, ConsoleEvent, Draft>();

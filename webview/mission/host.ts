import type { MissionApi, PageEvent, Target } from '../../src/views/pages/wire';
import { Host } from '../shared/host';

interface Saved {
  target?: Target;
  /** Unsent messages, by repository and agent. */
  drafts?: Record<string, string>;
}

export const host = new Host<MissionApi, PageEvent, Saved>();

export function remember(change: Saved): void {
  host.save({ ...host.saved, ...change });
}

/** Runs a Tower command on the mission, or on the task, file or agent that `within` names. */
export type Run = (name: string, within?: Target) => void;

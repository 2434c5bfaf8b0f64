import type { MissionApi, PageEvent, Target } from '../../src/views/pages/wire';
import { Host } from '../shared/host';
import type { Scroll } from '../shared/use-kept-scroll';
import type { ReadingPlace } from './use-following';

export type Pane = 'details' | 'conversation';

/** Where the person was on a mission's page. The editor unloads a page whenever another tab hides it. */
interface Kept {
  scroll?: Scroll;
  pane?: Pane;
  /** In the transcript of this agent: the items that are open, and the one that is being read. */
  reading?: { agent: string; open: string[]; place?: ReadingPlace };
}

export const host = new Host<MissionApi, PageEvent, Kept & { target: Target }>();

/** Runs a Tower command on the mission, or on the task, file or agent that `within` names. */
export type Run = (name: string, within?: Target) => void;

export function keptFor({ checkout, missionId }: Target): Kept & { target?: Target } {
  const { saved } = host;
  return saved && saved.target.checkout === checkout && saved.target.missionId === missionId ? saved : {};
}

export function keep(target: Target, change: Kept & { target?: Target }): void {
  const kept = keptFor(target);
  const next = { target, ...kept, ...change };
  if (JSON.stringify(next) !== JSON.stringify(kept)) host.save(next);
}

export function readingOf(target: Target, agent?: string): Kept['reading'] {
  const { reading } = keptFor(target);
  return reading?.agent === agent ? reading : undefined;
}

import type { MissionApi, PageEvent, Target } from '../../src/views/pages/wire';
import { Host } from '../shared/host';
import type { Scroll } from '../shared/use-kept-scroll';

export const host = new Host<MissionApi, PageEvent, { target: Target; scroll?: Scroll }>();

/** Runs a Tower command on the mission, or on the task, file or agent that `within` names. */
export type Run = (name: string, within?: Target) => void;

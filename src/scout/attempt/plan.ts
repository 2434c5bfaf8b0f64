import type { AgentRuntime } from '../../agents/runtime';
import type { Clock } from '../../platform/clock';
import type { Log } from '../../platform/events';
import type { Detector } from '../detector';
import type { BaselineFolder } from '../folder/baseline-folder';
import type { ProbeFolder } from '../folder/probe-folder';
import type { Samples } from '../folder/samples';
import type { ModelChoice } from '../settings';
import type { Ending } from './turn';

export interface Ports {
  runtime: AgentRuntime;
  clock: Clock;
  log: Log;
}

/** What the probes of a run are launched with. A later run changes none of it. */
export interface RunPlan {
  folder: ProbeFolder;
  model: ModelChoice;
  /** Absent where the probes are only recorded. */
  detector?: Detector;
  /** The baseline that they are judged against or recorded for. It takes their labels. */
  baseline?: BaselineFolder;
  autoDelete: boolean;
}

export interface AttemptPlan extends RunPlan {
  id: string;
  number: number;
}

/** A label sharpens the probe's baseline. Without one, it is a sample for the self-check. */
export function labelsOf({ baseline, folder }: Pick<RunPlan, 'baseline' | 'folder'>): Samples {
  return baseline?.labels ?? folder.samples;
}

/** How a probe reports to the run that launched it. */
export interface Launcher {
  onSpend(tokens: number): void;
  /** The verdict has become `rollout`, or has ceased to be. */
  onMatch(isMatch: boolean): void;
  /** Given where the run wants the start of this probe's reasoning, whatever the verdict. Called once at most. */
  onSample?: (text: string) => void;
  onEnd(ending: Ending, isEmpty: boolean): void;
}

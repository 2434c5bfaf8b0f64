/** Everything that crosses from Scout to a console, the bridge or an agent. Types only. */

import type { ErrorCode } from '../platform/errors';

export interface ScoutConfig {
  prompt: string;
  /** Blank for DSH's default, as is `model`. */
  provider: string;
  model: string;
  reasoningEffort: string;
  concurrency: number;
  maxProbes: number;
  maxTokens: number | null;
  folder: string;
  detector: 'phrases' | 'baseline';
  sensitivity: Sensitivity;
  discardBelow: number;
  keepAbove: number;
  minOpenings: number;
  paragraphWindow: number;
  discardChinese: boolean;
  chineseShare: number;
  discardAboveTps: boolean;
  maxTps: number;
  discardBelowTtft: boolean;
  /** In seconds. */
  minTtft: number;
  autoPauseOnMatch: boolean;
  autoDelete: boolean;
  allowAgentControl: boolean;
}

export interface Problem {
  field: string;
  message: string;
}

export type Label = 'old' | 'rollout';

/** How far from the baseline a probe must lie to be kept. `loose` catches more, and is wrong more often. */
export type Sensitivity = 'strict' | 'loose';

/** How often a probe of the old model is kept, found by judging each baseline probe against the others. */
export interface FalseAlarms {
  /** The `z` from which a probe is kept. */
  threshold: number;
  flagged: number;
  of: number;
  /** The best estimate of the rate. It is above 0 even where none was flagged, since the probes are few. */
  rate: number;
  /** The rate's upper bound, at 95% confidence. */
  atMost: number;
}

export type Judgement =
  | { verdict: 'old'; reason: 'chinese' | 'ttft_fast' | 'tps' | 'decisive' | 'score' | 'window' | 'ended' }
  | { verdict: 'rollout'; reason: 'decisive' | 'score' | 'shape' }
  | { verdict: 'unknown'; reason: 'empty' | 'stopped' | 'failed' };

/** A phrase of the profile and in how many openings it stood, or a word that the baseline does not lead one to expect. */
export interface Hit {
  phrase: string;
  side: Label;
  count: number;
}

export type Classification = Judgement & {
  score: number;
  positive: number;
  negative: number;
  paragraphs: number;
};

/** A labelled text. */
export interface SampleView {
  /** For a person: the start of the text where Scout named the file, and otherwise the file's name. */
  name: string;
  label: Label;
  /** The file's name without `.txt`, which for a labelled probe is its id. A built-in sample has none. */
  id?: string;
}

export interface SelfCheck {
  /** Out of date once `Forecast.stamp` differs from it. */
  stamp: string;
  total: number;
  agreed: number;
  rolloutTotal: number;
  rolloutKept: number;
  results: (Classification & SampleView & { source: 'shipped' | 'user'; agreed: boolean })[];
}

export type Status =
  | 'starting'
  | 'streaming'
  | 'kept-streaming'
  | 'pending-discard'
  | 'discarding'
  | 'stopping'
  | 'kept'
  | 'pinned'
  | 'discarded'
  | 'recorded'
  | 'stopped'
  | 'finished'
  | 'error';

export interface AttemptView {
  id: string;
  number: number;
  title: string | null;
  status: Status;
  verdict: Judgement['verdict'] | null;
  reason: Judgement['reason'] | null;
  score: number | null;
  /** The name of the baseline that it is judged against or recorded for. */
  baseline: string | null;
  /** How many deviations it lies from the baseline. Null where phrases judge it. */
  z: number | null;
  hits: Hit[];
  preview: string;
  discardAt: number | null;
  /** The share of the fade that is left, from 0 to 1. A hold stops it. */
  graceLeft: number | null;
  held: boolean;
  protected: boolean;
  /** Its Keep could not be written, for the reason in `error`. It holds in this window meanwhile. */
  unsaved: boolean;
  /** Its Keep is the classifier's, which may still take it back. */
  provisional: boolean;
  /** Whether a turn is under way, and so spending tokens. */
  live: boolean;
  /** When the live turn last heard from the model, or began. */
  silentSince: number | null;
  /** How often DSH had to ask the model again. */
  retries: number;
  /** Why DSH is asking again, until the next try streams. */
  retrying: string | null;
  /** Its answer to the prompt never came to an end. */
  cutOff: boolean;
  /** It lost its Keep, and not by a verdict. `autoDelete` spares it, and the console asks before deleting it. */
  formerlyKept: boolean;
  /** The last follow-up, if that failed. The probe itself is as it was. */
  failedFollowUp: { text: string; error: string; needsSetUp: boolean } | null;
  label: Label | null;
  tokens: number;
  error: string | null;
  /** Whether Set Up DSH can mend `error`. */
  needsSetUp: boolean;
}

/** What became of a probe. Each has exactly one, so a run's outcomes add up to `launched`. */
export type Outcome = 'pending' | 'kept' | 'discarded' | 'recorded' | 'failed' | 'empty' | 'stopped';

/** Totals of the latest run. They outlive its cards. Before any run, `kept` counts the earlier catches. */
export interface Tally extends Record<Outcome, number> {
  tokens: number;
  bestScore: number | null;
  /** How many ended probes scored in each twentieth of the range. */
  histogram: number[];
}

/** How the latest run compares with its baseline. */
export interface Comparison {
  /** The `z` of each baseline probe, judged against the others. */
  spread: number[];
  falseAlarms: FalseAlarms;
  /** The run's probes that have a card and a verdict. */
  probes: { id: string; z: number; verdict: Label }[];
  judged: number;
  caught: number;
  /** How many of the judged probes would be caught if the model had not changed. */
  byChance: { expected: number; atMost: number };
  /** Whether a sample of the run differs from the baseline as a whole. Null while it runs, or has too few. */
  mix: { sample: number; pValue: number; hasChanged: boolean } | null;
}

/** What a baseline is recorded under. A run uses only one that agrees with it in all of these. */
export interface BaselineKey {
  provider: string;
  model: string;
  reasoningEffort: string;
  prompt: string;
  /** Of DSH, whose system prompt changes with it. */
  release: string;
  /** A digest of the instruction files that DSH adds to a probe. Blank where there are none. */
  instructions: string;
}

export interface BaselineView {
  path: string;
  recordedAt: string;
  probes: number;
  labels: (SampleView & { id: string })[];
  spread: number[];
  falseAlarms: Record<Sensitivity, FalseAlarms>;
}

/** What `start` and `record-baseline` would do with these settings. */
export interface Forecast {
  /** The real path of the folder. */
  folder: string;
  /** `isMeasured` where the tokens follow from the latest run. A catch runs on, and costs more. */
  run: { probes: number; tokens: number; isMeasured: boolean };
  /** Failed and empty probes are replaced, up to `mostProbes` in all. */
  recording: { probes: number; mostProbes: number; tokens: number };
  warning: string | null;
  /** Null where there is none, and until `refresh` has asked DSH for its models. */
  baseline: BaselineView | null;
  /** Why the baseline cannot be read. */
  baselineError: string | null;
  /** Where there is no baseline: what sets the nearest recorded one apart. */
  otherBaseline: (keyof BaselineKey)[];
  /** Changes with the profile and the samples. */
  stamp: string;
}

export type Purpose = 'search' | 'baseline';

export type PauseCause = 'user' | 'cap' | 'match' | 'failures';

export interface ModelCatalog {
  models: { provider: string; model: string; name: string; efforts: string[] }[];
  defaultModel?: { provider: string; model: string; reasoningEffort?: string };
  canDelete: boolean;
  release: string;
}

export interface ScoutState extends Tally {
  /** Grows with every change, so that a late answer can be told from a new one. */
  revision: number;
  now: number;
  /** Whether probes are being launched. Some may still be `active` when they are not. */
  running: boolean;
  paused: boolean;
  pausedBy: PauseCause | null;
  config: ScoutConfig;
  /** The run is paused, and Resume would go on under other settings than the user has now. */
  settingsChanged: boolean;
  /** The real path of the folder that `orphans`, `reap` and `delete-all` are about. */
  folder: string | null;
  /** Whether the latest run looks for a rollout or records a baseline. */
  purpose: Purpose;
  /** How many probes it is to launch or record, and the tokens that were expected for them. */
  planned: { probes: number; tokens: number } | null;
  launched: number;
  active: number;
  lastError: string | null;
  /** Whether Set Up DSH can mend `lastError`. */
  needsSetUp: boolean;
  /** Something about the latest run that is no error. */
  warning: string | null;
  comparison: Comparison | null;
  orphans: number;
  /** Whether another window or `tower serve` is using the folder. */
  busyElsewhere: boolean;
  /** Null until `refresh` or `start` has asked DSH. */
  catalog: ModelCatalog | null;
  attempts: AttemptView[];
}

export interface Passage {
  text: string;
  /** Set where the passage is a phrase that counted as evidence. */
  side?: Label;
}

export interface ConversationView {
  id: string;
  entries: {
    kind: 'prompt' | 'reasoning' | 'text';
    passages: Passage[];
    shortened: boolean;
    /** Why DSH gave this try up and asked again. It is not judged. */
    dropped?: string;
    /** The turn was stopped here. */
    cutOff?: boolean;
  }[];
}

export type HoldAction =
  | {
      action: 'hold';
      id: string;
      lease: string;
      mode: 'claim';
      enteredAt: number;
      observedDiscardAt: number | null;
    }
  | { action: 'hold'; id: string; lease: string; mode: 'heartbeat' }
  | { action: 'release'; id: string; lease: string };

/** Settings for one call, in place of the user's. */
export type Overrides = Record<string, unknown>;

/** Without `folder`, they are about the folder in the state. */
export type DeleteAction = { action: 'clear' } | { action: 'delete-all' | 'reap'; folder?: string };

export type Action =
  | HoldAction
  | DeleteAction
  | { action: 'start' | 'record-baseline' | 'forecast' | 'self-check'; config?: Overrides }
  | { action: 'remove-label'; id: string; config?: Overrides }
  | { action: 'resume' | 'pause' | 'force-stop' | 'refresh' }
  | { action: 'protect' | 'unprotect' | 'conversation'; id: string }
  | { action: 'rename'; id: string; title: string }
  | { action: 'follow-up'; id: string; text: string }
  | { action: 'label'; id: string; label: Label | null };

export type HoldRefusal = 'unknown-probe' | 'lease-closed' | 'too-late' | 'stale-deadline';

export interface Review {
  action: 'hold' | 'release';
  id: string;
  lease: string;
  accepted: boolean;
  reason: HoldRefusal | null;
}

/** What an action adds to the state in its answer. */
export interface Extras {
  review?: Review;
  selfCheck?: SelfCheck;
  forecast?: Forecast;
  conversation?: ConversationView;
}

export interface Refusal {
  error: string;
  code: ErrorCode;
  problems: Problem[];
  /** Whether Set Up DSH can mend `error`. */
  needsSetUp: boolean;
  state: ScoutState;
}

export type Reply = (ScoutState & Extras) | Refusal;

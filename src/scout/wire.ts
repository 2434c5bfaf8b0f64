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

/** A phrase of the profile, and in how many openings it stood. */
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

export interface SelfCheck {
  total: number;
  agreed: number;
  rolloutTotal: number;
  rolloutKept: number;
  results: (Classification & { name: string; label: Label; source: 'shipped' | 'user'; agreed: boolean })[];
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
  label: Label | null;
  tokens: number;
  error: string | null;
  /** Whether Set Up DSH can mend `error`. */
  needsSetUp: boolean;
}

/** Totals of the latest run. They outlive its cards. */
export interface Tally {
  kept: number;
  discarded: number;
  tokens: number;
  bestScore: number | null;
  /** How many ended probes scored in each twentieth of the range. */
  histogram: number[];
}

export type PauseCause = 'user' | 'cap' | 'match' | 'failures';

export interface ModelCatalog {
  models: { provider: string; model: string; name: string; efforts: string[] }[];
  defaultModel?: { provider: string; model: string };
  canDelete: boolean;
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
  launched: number;
  active: number;
  lastError: string | null;
  /** Whether Set Up DSH can mend `lastError`. */
  needsSetUp: boolean;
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
  entries: { kind: 'prompt' | 'reasoning' | 'text'; passages: Passage[]; shortened: boolean }[];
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

export type Action =
  | HoldAction
  | { action: 'start' | 'self-check'; config?: Record<string, unknown> }
  | { action: 'resume' | 'pause' | 'force-stop' | 'clear' | 'delete-all' | 'reap' | 'refresh' }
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

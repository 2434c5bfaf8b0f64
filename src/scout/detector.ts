import type { Hit, Judgement, Passage } from './wire';

/** A way to tell a new model's reasoning from the old one's. The probes of a run share one. */
export interface Detector {
  /** Begins on one try of a probe. The timing rules apply only where `promptedAt` is given. */
  read(promptedAt?: number): Reading;
  /** Cuts a text into passages, so that those which are evidence can be highlighted. */
  highlight(text: string): Passage[];
}

/** The judging of one stream. It gets reasoning alone, with no signature and no leading space. */
export interface Reading {
  /** Absent until there is a verdict. `old` is final, and only `old` overturns `rollout`. */
  readonly judgement?: Judgement;
  readonly findings: Findings;
  push(text: string, now: number): void;
  /** The model has gone on from its reasoning to its answer. */
  answerBegins(): void;
  /** Gives the verdict of a stream that ended normally. */
  finish(): Judgement;
}

export interface Findings {
  /** From 0, surely old, to 1. Null until there is something to score. */
  score: number | null;
  hits: Hit[];
  /** Against a baseline: how many deviations the probe lies from it. */
  z?: number;
  /** Against a baseline: the characters that were read before the verdict. */
  read?: number;
}
